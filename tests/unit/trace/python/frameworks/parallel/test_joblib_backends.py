import pytest
from programs import TORCH_WORK, demands, program


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("-m hydra/launcher=joblib seed=1,2,3", [3 * 4]),
        ("-m hydra/launcher=joblib seed=1,2,3 'rate=range(0,4,2)'", [6 * 4]),
        ("-m hydra/launcher=joblib 'seed=range(100)'", [8 * 4]),
        ("-m hydra/launcher=joblib hydra.launcher.n_jobs=2 seed=1,2,3", []),
        ("-m hydra/launcher=joblib 'seed=[1,2,3]'", []),
        ("-m seed=1,2,3", []),
    ],
)
def test_hydra_s_joblib_launcher_runs_a_sweep_at_once(words, expected):
    body = """
        import hydra
        @hydra.main(config_path=".", config_name="run")
        def main(config):
            torch.set_num_threads(4)
            work()
        main()
    """
    files = {"main.py": program(TORCH_WORK, body), "run.yaml": "seed: 0\nrate: 0"}
    assert demands({**files, "run.sh": f"python main.py {words}"}) == expected
