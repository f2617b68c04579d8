"""Limits that reach a worker indirectly, and the launchers of tests and servers, on 8 CPUs."""

import pytest
from support import cpu_demands as demands

IMPORTS = "import os, multiprocessing as mp\n"
WORK = "import numpy as np\ndef work(i):\n    return np.linalg.inv(np.eye(900))\n"
POOL = "mp.Pool().map(work, range(100))\n"
SPAWNED = "if __name__ == '__main__':\n    mp.get_context('spawn').Pool().map(work, range(100))\n"
LIMIT = "os.environ['OMP_NUM_THREADS'] = '1'\n"


def test_the_environment_in_bytes():
    assert demands(IMPORTS + "os.environb[b'OMP_NUM_THREADS'] = b'1'\n" + WORK + POOL) == []


@pytest.mark.parametrize(("count", "expected"), [("1", []), ("2", [16]), ("$(./count)", [])])
def test_pythons_own_count_is_overridden(count, expected):
    launch = f"PYTHON_CPU_COUNT={count} python main.py"
    assert demands(IMPORTS + WORK + POOL, launch) == expected
    assert demands(IMPORTS + WORK + POOL.replace("()", "(os.cpu_count())"), launch) == expected


@pytest.mark.parametrize(
    ("head", "expected"),
    [("#!/bin/sh", []), ("#!/bin/bash\nshopt -s expand_aliases", []), ("#!/bin/bash", [64])],
)
def test_an_alias_carries_the_limit(head, expected):
    launch = f"{head}\nalias python='OMP_NUM_THREADS=1 python'\npython main.py"
    assert demands(IMPORTS + WORK + POOL, launch) == expected


def test_an_alias_starts_the_program():
    assert demands(IMPORTS + WORK + POOL, "alias py='OMP_NUM_THREADS=2 python'\npy main.py") == [16]


@pytest.mark.parametrize("test", ["__name__ == '__mp_main__'", "__name__ != '__main__'"])
def test_a_spawned_child_takes_its_own_arm(test):
    assert demands(f"{IMPORTS}if {test}:\n    {LIMIT}{WORK}{SPAWNED}") == []
    assert demands(f"{IMPORTS}{WORK}if {test}:\n    {LIMIT}{SPAWNED}") == [64]


@pytest.mark.parametrize("task", ["Fit()", "Fit().__call__"])
@pytest.mark.parametrize(("count", "expected"), [(1, []), (2, [16])])
def test_an_object_limits_the_worker_that_unpickles_it(task, count, expected):
    source = f"""{IMPORTS}{WORK}import threadpoolctl
class Fit:
    def __setstate__(self, state):
        self.__dict__.update(state)
        threadpoolctl.threadpool_limits({count})
    def __call__(self, i):
        work(i)
mp.Pool().map({task}, range(100))"""
    assert demands(source) == expected


@pytest.mark.parametrize(("count", "expected"), [(1, []), (2, [16])])
def test_a_celery_task_limits_itself_before_it_starts(count, expected):
    source = f"""{WORK}import celery, threadpoolctl
app = celery.Celery()
class Limited(celery.Task):
    def before_start(self, task_id, args, kwargs):
        threadpoolctl.threadpool_limits({count})
@app.task(base=Limited)
def fit(i):
    work(i)"""
    assert demands(source, "celery -A main worker -c 8") == expected


@pytest.mark.parametrize(("size", "expected"), [("100", []), ("40", [24]), ("int(input())", [64])])
def test_a_worker_takes_a_whole_chunk(size, expected):
    assert demands(f"{IMPORTS}{WORK}mp.Pool().map(work, range(100), chunksize={size})") == expected


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ("np.random.randint(0, 9, (900, 900))", []),
        ("np.load('a.npy').astype(np.int32)", []),
        ("np.ones((900, 900), dtype=int)", []),
        ("np.ones((900, 900), dtype=int).astype(float)", [64]),
        ("np.load('a.npy')", [64]),
    ],
)
@pytest.mark.parametrize("product", ["a @ a.T", "np.dot(a, a)"])
def test_integers_are_multiplied_without_blas(matrix, product, expected):
    work = f"import numpy as np\ndef work(i):\n    a = {matrix}\n    return {product}\n"
    assert demands(IMPORTS + work + POOL) == expected


@pytest.mark.parametrize(("pin", "expected"), [("1.30.0", []), ("1.42.0", [8])])
def test_polars_reads_its_variable_on_import_from_1_42(pin, expected):
    source = "import os, polars as pl\nos.environ['POLARS_MAX_THREADS'] = '1'\n"
    source += "pl.scan_csv('a.csv').collect()"
    assert demands(source, "python main.py", {"requirements.txt": f"polars=={pin}"}) == expected


PIN = "os.sched_setaffinity(0, {0, 1})\n"
MULTIPLY = "for _ in range(900):\n    torch.mm(torch.rand(900, 900), torch.rand(900, 900))\n"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("import torch\n" + PIN + MULTIPLY, [8]),
        (PIN + "import torch\n" + MULTIPLY, []),
        ("import torch\n" + PIN + "torch.set_num_threads(2)\n" + MULTIPLY, []),
        ("import torch\n" + MULTIPLY + PIN, []),
        (WORK + PIN + "work(0)", []),
    ],
)
def test_a_program_pins_itself(lines, expected):
    assert demands(IMPORTS + lines, "python main.py") == expected


TESTS = """import pytest, torch
@pytest.fixture
def model():
    yield torch.jit.load("m.ts")
@pytest.mark.parametrize("seed", range(50))
def test_output(model, seed):
    torch.mm(torch.rand(900, 900), torch.rand(900, 900))
"""
AUTOMATIC = "import pytest, torch\n@pytest.fixture(autouse=True)\ndef one():\n"


@pytest.mark.parametrize(
    ("launch", "others", "expected"),
    [
        ("pytest -n 4 -q main.py", {}, [32]),
        ("python -m pytest main.py -n auto", {}, [64]),
        ("pytest main.py", {}, []),
        ("pytest -n $N main.py", {}, []),
        ("pytest -n 4 --dist loadfile main.py", {}, []),
        ("OMP_NUM_THREADS=2 pytest -n 4 main.py", {}, []),
        ("pytest -n 4 main.py", {"conftest.py": IMPORTS + LIMIT}, []),
        ("pytest -n 4 main.py", {"conftest.py": AUTOMATIC + "    torch.set_num_threads(1)"}, []),
        ("pytest -n 4 main.py", {"pytest.ini": "[pytest]\nenv =\n  OMP_NUM_THREADS=1"}, []),
    ],
)
def test_xdist_workers(launch, others, expected):
    assert demands(TESTS, launch, others) == expected


def test_granian_workers():
    source = WORK + "import fastapi\napp = fastapi.FastAPI()\n@app.get('/')\ndef f():\n    work(0)"
    assert demands(source, "granian --interface asgi --workers 4 main:app") == [32]
    assert demands(source, "granian --interface asgi main:app") == []


def test_pythons_own_count_is_an_option():
    assert demands(IMPORTS + WORK + POOL, "python -X cpu_count=2 main.py") == [16]


@pytest.mark.parametrize(
    ("options", "read", "variables", "expected"),
    [
        ("", "s.WORKERS", "", [24]),
        ("", "s.get('fit.jobs')", "", [40]),
        ("", "s.fit.jobs", "DYNACONF_FIT__JOBS=2", [16]),
        ("envvar_prefix='APP'", "s['workers']", "APP_WORKERS=1", []),
        ("environments=True", "s.workers", "", [32]),
        ("environments=True", "s.workers", "ENV_FOR_DYNACONF=small", []),
        ("load_dotenv=True", "s.workers", "", []),
    ],
)
def test_a_count_from_dynaconf(options, read, variables, expected):
    settings = "workers = 3\n[fit]\njobs = 5\n[default]\nworkers = 4\n[small]\nworkers = 1"
    source = f"import dynaconf\ns = dynaconf.Dynaconf(settings_files=['s.toml'], {options})\n"
    source += IMPORTS + WORK + POOL.replace("()", f"({read})")
    assert demands(source, f"{variables} python main.py", {"s.toml": settings}) == expected


@pytest.mark.parametrize(
    ("slots", "body", "expected"),
    [
        (99, "await asyncio.gather(*(fit(i) for i in range(3)))", [24]),
        (99, "await asyncio.gather(*[fit(i) for i in range(40)])", [320]),
        (2, "await asyncio.gather(*(fit(i) for i in range(3)))", [16]),
        (2, "await asyncio.gather(*(fit(i) for i in range(40)))", [16]),
        (1, "await asyncio.gather(*(fit(i) for i in range(3)))", []),
        (99, "for i in range(40): await fit(i)", []),
        (99, "for i in range(3): await asyncio.gather(*(fit(j) for j in range(2)))", [16]),
    ],
)
def test_gathered_subprocesses(slots, body, expected):
    source = f"""import asyncio
gate = asyncio.Semaphore({slots})
async def fit(i):
    async with gate:
        child = await asyncio.create_subprocess_exec("python", "fit.py", str(i))
        await child.wait()
async def main():
    {body}
asyncio.run(main())"""
    assert demands(source, "python main.py", {"fit.py": WORK + "work(0)"}) == expected
