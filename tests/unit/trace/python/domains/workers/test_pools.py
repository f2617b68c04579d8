import pytest
import support
from programs import LIMIT, POOL_WORK, THREADED_WORK, code, demands, program
from support import cpu_demands

CLIENT = "from dask.distributed import Client; c = Client(n_workers=8, threads_per_worker=1"


# `$` stands for the faulty text and then for the corrected one.
CURES = [
    ("p = mp.Pool(8); p.map($, range(8), 1); p.map(work, range(99))", "str", "limit"),
    ("import pathos; pathos.pools.ProcessPool(8$).map(work, range(99))", "", ", initializer=limit"),
    ("import mpire; mpire.WorkerPool(8).map(work, range(99)$)", "", ", worker_init=limit"),
    ("mp.Pool(8).map(work, np.array_split(np.load('x'), $))", "8", "1"),
    (
        "import joblib as j; $; j.Parallel(-1, 'threading')(j.delayed(work)(i) for i in range(99))",
        "0",
        "os.environ['LOKY_MAX_CPU_COUNT'] = '1'",
    ),
    ("import dask.array as da; x = da.ones(9); $; (x @ x.T).compute()", "0", "limit()"),
    ("import dask.array as da; u, s = da.linalg.qr(0); s.compute($)", "", "num_workers=1"),
    (
        "import dask\nwith dask.config.set(scheduler='sync'):$dask.delayed(work)().compute()",
        " pass\n",
        " ",
    ),
    (
        CLIENT + ", env={'OPENBLAS_NUM_THREADS': '8'}); $; c.map(work, range(99))",
        "0",
        "c.run(limit)",
    ),
]


WORK = "import numpy as np\ndef work(i):\n    return np.linalg.inv(np.eye(900))\n"


@pytest.mark.parametrize(
    ("pool", "expected"),
    [("ProcessPoolExecutor(4, spawn)", []), ("spawn.Pool(4)", [4 * 8])],
)
def test_an_executor_s_workers_start_with_their_first_task(pool, expected):
    body = """
        spawn = mp.get_context("spawn")
        pool = GAP
        os.environ["OMP_NUM_THREADS"] = "2"
        list(pool.map(work, range(500)))
    """
    assert demands(program(THREADED_WORK, body, pool)) == expected


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        ("emcee.EnsembleSampler(64, 3, work, pool=mp.Pool(4)).run_mcmc(x, 900)", [4 * 8]),
        ("emcee.EnsembleSampler(64, 3, work).run_mcmc(x, 900)", []),
        ("pymc.sample(cores=32)", [32]),
        ("pymc.sample(cores=32, chains=4)", []),
        ("keras.Sequential().fit(x, workers=20, use_multiprocessing=True)", [1 + 20]),
        ("keras.Sequential().fit(x, workers=20)", []),
    ],
)
def test_a_library_s_workers(call, expected):
    assert demands(f"{THREADED_WORK}import emcee, keras, pymc\n{call}", gpus=1) == expected


@pytest.mark.parametrize(
    ("stage", "expected"),
    [
        ("futures.wait([pool.submit(len, name) for name in os.listdir()])", []),
        ("pandas.concat(pool.map(len, os.listdir()))", []),
        ("dict(pool.map(len, os.listdir()))", []),
        ("for size in pool.map(len, os.listdir()):\n    work()", [6 + 8]),
        ("for i in range(500):\n    pool.submit(len, i)\n    work()", [6 + 8]),
    ],
)
def test_the_stage_after_a_pool_s_tasks_waits_for_them(stage, expected):
    body = """
        import pandas
        from concurrent import futures
        with ProcessPoolExecutor(6) as pool:
            GAP
            work()
    """
    assert demands(program(THREADED_WORK, body, stage)) == expected


@pytest.mark.parametrize(
    ("pool", "task", "expected"),
    [
        ("Process", "subprocess.run(['wget', i])", []),
        ("Process", "os.system(f'aws s3 cp {i} .')", []),
        ("Process", "huggingface_hub.hf_hub_download('set', i)", []),
        ("Process", "subprocess.run(['./simulate', i])", [32]),
        ("Thread", "pandas.read_csv(requests.get(i).content)", []),
        ("Thread", "work(requests.get(i))", [32 * 8]),
    ],
)
def test_workers_that_mostly_wait_for_the_network(pool, task, expected):
    line = f"list({pool}PoolExecutor(32).map(lambda i: {task}, os.listdir()))"
    assert demands(f"{THREADED_WORK}import huggingface_hub, pandas, requests\n{line}") == expected


@pytest.mark.parametrize(("tasks", "expected"), [(4, []), (40, ["GC006"])])
def test_a_worker_with_one_task_rebuilds_nothing(tasks, expected):
    script = f"""
        import keras, multiprocessing
        multiprocessing.Pool(4).map(lambda fold: keras.Sequential().fit(fold), range({tasks}))
    """
    found = support.check({"main.py": script}, support.machine(gpus=1))
    assert [finding.code for finding in found] == expected


@pytest.mark.parametrize(
    ("setup", "task", "expected"),
    [
        ("from google.cloud import storage; b = storage.Client().bucket('b')", "b.blob(n)", []),
        ("import fsspec; remote = fsspec.filesystem('s3')", "remote.get(n, n)", []),
        ("import shutil", "shutil.move(n, 'done')", []),
        ("import hashlib", "hashlib.md5(n)", [32]),
    ],
)
def test_workers_that_only_wait(setup, task, expected):
    source = f"{POOL_WORK}{setup}\ndef task(n): {task}\nmp.Pool(32).map(task, open('names'))"
    assert cpu_demands(source) == expected


@pytest.mark.parametrize(("top", "expected"), [("", []), ("import numpy", [64])])
def test_a_spawned_worker_imports_afresh_what_the_parent_imported_in_a_function(top, expected):
    source = f"""
        import os, multiprocessing as mp
        {top}
        def work(i):
            os.environ["OMP_NUM_THREADS"] = "1"
            import numpy as np
            np.linalg.inv(np.eye(900))
        if __name__ == "__main__":
            import numpy
            mp.get_context("spawn").Pool(8).map(work, range(100))
    """
    assert cpu_demands(source) == expected


@pytest.mark.parametrize(("word", "expected"), [("await", []), ("future =", [64])])
def test_tasks_that_are_awaited_in_turn(word, expected):
    source = f"""
        import asyncio, concurrent.futures
        async def main(pool):
            for i in range(100):
                {word} asyncio.get_running_loop().run_in_executor(pool, work, i)
        asyncio.run(main(concurrent.futures.ProcessPoolExecutor(8)))
    """
    assert cpu_demands(code(POOL_WORK, source)) == expected


@pytest.mark.parametrize(("source", "faulty", "fixed"), CURES)
def test_cures(source, faulty, fixed):
    source = source.replace("; ", "\n")
    assert cpu_demands(POOL_WORK + LIMIT + source.replace("$", faulty)) == [64]
    assert cpu_demands(POOL_WORK + LIMIT + source.replace("$", fixed)) == []


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("import mpire\nmpire.WorkerPool(0).map(work, range(99))", [64]),
        ("import p_tqdm\np_tqdm.p_map(work, range(99), num_cpus=0.5)", [32]),
        ("import p_tqdm\np_tqdm.p_map(work, range(99), num_cpus=1)", []),
    ],
)
def test_special_pool_sizes(line, expected):
    assert demands({"main.py": WORK + line}) == expected
