import pytest
from programs import demands
from support import cpu_demands


@pytest.mark.parametrize(
    ("change", "expected"),
    [("m__depth=3", [4 * 8]), ("m__thread_count=2", []), ("**unknown", [])],
)
def test_set_params_reaches_a_pipeline_s_step(change, expected):
    script = f"""
        import catboost, sklearn.model_selection, sklearn.pipeline
        steps = sklearn.pipeline.Pipeline([("m", catboost.CatBoostClassifier())])
        steps.set_params({change})
        sklearn.model_selection.cross_val_score(steps, x, y, n_jobs=4)
    """
    assert demands(script) == expected


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ("model.named_steps['m'].set_params(n_jobs=1)", []),
        ("model[-1].n_jobs = 2", [5 * 2]),
        ("model['m'].n_jobs = n()", []),
        ("clone(model['m']).set_params(n_jobs=1)", [5 * 8]),
    ],
)
def test_a_step_of_a_pipeline(change, expected):
    source = f"""
        import lightgbm, sklearn
        from sklearn.base import clone
        model = sklearn.pipeline.Pipeline([("m", lightgbm.LGBMRegressor(n_jobs=8))])
        {change}
        sklearn.model_selection.cross_val_score(model, 0, 0, n_jobs=5)
    """
    assert cpu_demands(source) == expected


@pytest.mark.parametrize(
    ("points", "expected"),
    [
        ("ParameterGrid({'max_depth': [2, 3, 4], 'eta': [1, 2]})", [32]),
        ("ParameterGrid({'max_depth': [2, 3, 4]})", [24]),
        ("ParameterSampler({'max_depth': spread}, n_iter=50)", [32]),
        ("ParameterGrid({'max_depth': [2, 3, 4], 'n_jobs': [2]})", []),
        ("ParameterGrid(unknown())", []),
    ],
)
def test_the_points_of_a_grid(points, expected):
    program = f"""import multiprocessing, xgboost
from sklearn.model_selection import ParameterGrid, ParameterSampler
def fit(point):
    xgboost.XGBRegressor(**point).fit(x, y)
multiprocessing.Pool(4).map(fit, {points})
"""
    assert demands({"main.py": program}) == expected
