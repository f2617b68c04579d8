import pytest
from programs import POOL_WORK, THREADED_WORK, code, demands
from support import cpu_demands


@pytest.mark.parametrize(
    "stage",
    [
        "actors = [ray.remote(Stage).remote() for _ in range(8)]\n"
        "ray.get([each.run.remote() for each in actors])",
        "distributed.wait(distributed.Client(n_workers=8).map(work, range(500)))",
    ],
)
def test_a_cluster_s_workers_are_idle_in_the_next_stage(stage):
    header = THREADED_WORK + "import distributed, ray\nclass Stage:\n    run = work\n"
    assert demands(f"{header}{stage}\nwork()") == []


@pytest.mark.parametrize(("more", "expected"), [("", [64]), ("scheduler='synchronous'", [])])
def test_xarray_computes_on_dask(more, expected):
    source = f"""
        import xarray
        data = xarray.open_dataset("a.nc", chunks={{"time": 1}})
        xarray.apply_ufunc(work, data.t, dask="parallelized").compute({more})
    """
    assert cpu_demands(code(POOL_WORK, source)) == expected
