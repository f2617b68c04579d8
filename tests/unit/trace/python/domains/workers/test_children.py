"""How many processes and threads run at once. Every demand is worked out for 8 CPUs."""

import textwrap

import pytest
import support

HEADER = """\
import os, subprocess, sys, threading
import multiprocessing as mp
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, as_completed
import numpy as np
import torch
from torch.utils.data import DataLoader
from elsewhere import mystery

def blas(x=None):
    return np.linalg.svd(np.load(mystery.path, mmap_mode="r"))

def plain(x=None):
    return 1

def loader(n):
    return DataLoader(mystery.data, num_workers=n)
"""


def demand(code, gpus=0, others=None, **settings):
    files = {"main.py": HEADER + textwrap.dedent(code), **(others or {})}
    plans = support.plans(files, support.machine(cores=8, gpus=gpus), **settings)
    return max(plan.cpu.now.demand for plan in plans)


DEMANDS = {
    "pool of plain work": ("mp.Pool(5).map(plain, mystery.xs)", 5),
    "pool over BLAS": ("mp.Pool(5).map(blas, mystery.xs)", 40),
    "default pool": ("ProcessPoolExecutor().map(blas, mystery.xs)", 64),
    "fewer tasks than workers": ("mp.Pool(50).map(plain, [1, 2, 3])", 3),
    "pool whose tasks are not seen": ("mystery.run(mp.Pool(20))", 20),
    "submit in a comprehension": (
        "with ProcessPoolExecutor(6) as p:\n fs = [p.submit(blas, x) for x in mystery.xs]\n"
        " for f in as_completed(fs):\n  f.result()",
        48,
    ),
    "submit and wait": (
        "with ProcessPoolExecutor(6) as p:\n for x in mystery.xs:\n  p.submit(blas, x).result()",
        8,
    ),
    "pools in sequence": ("with mp.Pool(6) as p:\n p.map(plain, mystery.xs)\n" * 2, 6),
    "parent computes afterwards": ("p = mp.Pool(8)\np.map(plain, mystery.xs)\nblas()", 8),
    "threads over BLAS": ("ThreadPoolExecutor(4).map(blas, mystery.xs)", 32),
    "threads that do not compute": ("ThreadPoolExecutor(64).map(plain, mystery.xs)", 1),
    "started, then joined": (
        "ps = [mp.Process(target=blas) for _ in range(3)]\n"
        "for p in ps: p.start()\nfor p in ps: p.join()",
        24,
    ),
    "joined at once": (
        "for i in range(30):\n p = mp.Process(target=blas)\n p.start()\n p.join()",
        8,
    ),
    "nested loops": (
        "for i in range(3):\n for j in range(4):\n  mp.Process(target=plain).start()",
        12,
    ),
    "rounds of processes": (
        "for r in range(50):\n ps = []\n for j in range(4):\n"
        "  ps.append(mp.Process(target=plain))\n"
        "  ps[-1].start()\n for p in ps:\n  p.join()",
        4,
    ),
    "one for each listed item": ("for x in 'a b c'.split():\n mp.Process(target=blas).start()", 24),
    "two kinds in one list": (
        "ps = [mp.Process(target=plain) for _ in range(5)] + [mp.Process(target=blas)]\n"
        "for p in ps: p.start()",
        13,
    ),
    "subclass": (
        "class W(mp.Process):\n def __init__(self, i):\n  super().__init__()\n"
        " def run(self):\n  blas()\nws = [W(i) for i in range(4)]\nfor w in ws: w.start()",
        32,
    ),
    "old-style subclass": (
        "class W(mp.Process):\n def __init__(self):\n  mp.Process.__init__(self)\n"
        " def run(self):\n  blas()\nfor i in range(2): W().start()",
        16,
    ),
    "pool of infinite size": ("mp.Pool(1e400).map(plain, mystery.xs)", 1),
    "a limit set after each fork": (
        "import threadpoolctl\n"
        "os.register_at_fork(after_in_child=lambda: threadpoolctl.threadpool_limits(1))\n"
        "mp.Pool(5).map(blas, mystery.xs)",
        5,
    ),
    "a limit set through ctypes": (
        "import ctypes\nctypes.CDLL('lib.so').openblas_set_num_threads(1)\n"
        "mp.Pool(5).map(blas, mystery.xs)",
        5,
    ),
    "unknown number of processes": ("for x in mystery.xs:\n mp.Process(target=blas).start()", 8),
    "exclusive branches": (
        "if mystery.x:\n mp.Pool(6).map_async(plain, mystery.xs)\n"
        "else:\n mp.Pool(7).map_async(plain, mystery.xs)",
        7,
    ),
    "spawn": (
        "def f(rank):\n torch.set_num_threads(3)\n"
        " for i in range(9): torch.mm(mystery.a, mystery.b)\n"
        "torch.multiprocessing.spawn(f, nprocs=4)",
        12,
    ),
    "a limit set in the parent is lost by spawning": (
        "def f(rank):\n for i in range(9): torch.mm(mystery.a, mystery.b)\n"
        "if __name__ == '__main__':\n torch.set_num_threads(1)\n"
        " torch.multiprocessing.spawn(f, nprocs=4)",
        32,
    ),
    "a limit at the top level is set again": (
        "torch.set_num_threads(1)\n"
        "def f(rank):\n for i in range(9): torch.mm(mystery.a, mystery.b)\n"
        "if __name__ == '__main__':\n torch.multiprocessing.spawn(f, nprocs=4)",
        4,
    ),
    "a fork inherits the limit": (
        "def f(x): torch.mm(mystery.a, mystery.b)\nif __name__ == '__main__':\n"
        " torch.set_num_threads(2)\n mp.Pool(3).map(f, mystery.xs)",
        6,
    ),
    "a doubtful limit": (
        "def f(x):\n if mystery.x: torch.set_num_threads(1)\n torch.mm(mystery.a, mystery.b)\n"
        "mp.Pool(3).map(f, mystery.xs)",
        3,
    ),
    "small matrices use one thread": (
        "def f(x): return np.eye(3) @ np.array([[1, 0, 0], [0, 1, 0], [0, 0, x]])\n"
        "mp.Pool(4).map(f, mystery.xs)",
        4,
    ),
    "loaders in step": ("for a, b in zip(loader(4), loader(5)): pass", 10),
    "loaders in turn": ("for a in loader(4): pass\nfor b in loader(5): pass", 6),
    "validation inside training": ("for a in loader(4):\n for b in loader(5): pass", 6),
    "either of two wrapped loaders inside training": (
        "def g(l):\n for b in l: yield b\n"
        "class W:\n def __init__(s, l): s.l = l\n def __iter__(s): return g(s.l)\n"
        "v = W(loader(5)) if mystery.x else W(loader(3))\n"
        "for a in W(loader(4)):\n for b in v: pass",
        6,
    ),
    "loaders drawn with next": (
        "a, b = iter(loader(4)), iter(loader(5))\nfor i in range(999):\n next(a)\n next(b)",
        10,
    ),
    "loader behind a generator": (
        "def g(l):\n while True:\n  yield from l\nfor a, b in zip(g(loader(4)), loader(5)): pass",
        10,
    ),
    "loader handed to an unknown trainer": ("mystery.fit(loader(11), loader(3))", 12),
    "children of a loop of Popen": (
        "ps = [subprocess.Popen([sys.executable, 'child.py']) for _ in range(3)]\n"
        "for p in ps: p.wait()",
        24,
    ),
    "children with an environment": (
        "env = dict(os.environ, OMP_NUM_THREADS='2')\n"
        "for i in range(3): subprocess.Popen(['python', 'child.py'], env=env)",
        6,
    ),
    "commands from threads": (
        "ThreadPoolExecutor(3).map(lambda x: os.system(f'python child.py {x}'), mystery.xs)",
        24,
    ),
}
CHILD = {"child.py": "import numpy as np\nnp.linalg.svd(np.load('x.npy', mmap_mode='r'))"}


@pytest.mark.parametrize(("code", "expected"), DEMANDS.values(), ids=DEMANDS)
def test_demand(code, expected):
    assert demand(code, others=CHILD if "child.py" in code else None) == expected


TRAINER = """
def train(rank):
    model = torch.nn.Linear(9, 9).to("cuda" if torch.cuda.is_available() else "cpu")
    for step in range(1000):
        model(mystery.x).backward()
torch.multiprocessing.spawn(train, nprocs=4)
"""


@pytest.mark.parametrize(("gpus", "expected"), [(0, 32), (4, 4)])
def test_a_model_on_the_gpu_needs_one_thread(gpus, expected):
    assert demand(TRAINER, gpus) == expected


def test_code_written_for_a_launcher_is_also_judged_on_every_gpu():
    code = "torch.cuda.set_device(int(os.environ['LOCAL_RANK']))\nfor a in loader(5): pass"
    assert demand(code, gpus=4) == 24


@pytest.mark.parametrize(
    ("flag", "count"),
    [("default='0'", "len(args.on.split(','))"), ("type=int, default=1", "args.on")],
)
def test_fan_out_behind_a_flag_is_also_judged_on_every_gpu(flag, count):
    code = f"""
    import argparse
    def run(rank):
        torch.cuda.set_device(rank)
        torch.distributed.init_process_group("nccl", rank=rank, world_size=n)
        for a in loader(5): pass
    parser = argparse.ArgumentParser()
    parser.add_argument("--on", {flag})
    args = parser.parse_args()
    n = {count}
    if n == 1:
        run(0)
    else:
        torch.multiprocessing.spawn(run, nprocs=n)
    """
    assert demand(code, gpus=4) == 24


def test_lightning_runs_the_script_again_for_each_device():
    code = "import lightning as L\nL.Trainer(devices=3).fit(mystery.model, loader(4), loader(2))"
    assert demand(code, gpus=4) == 15


def test_lightning_starts_no_more_ranks_under_a_launcher():
    code = "import lightning as L\nL.Trainer(devices=2).fit(mystery.model, loader(4))"
    assert demand(code, gpus=4, jobs=["torchrun --nproc-per-node 2 main.py"]) == 10


def test_ray_runs_a_task_for_each_cpu():
    code = """
    import ray
    ray.init(runtime_env={"env_vars": {"OMP_NUM_THREADS": "4"}})
    task = ray.remote(num_cpus=2)(blas)
    ray.get([task.remote(x) for x in mystery.xs])
    """
    assert demand(code) == 16


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [("", 8), ("n_workers=4, threads_per_worker=6", 24), ("processes=False", 64)],
)
def test_dask_clusters(arguments, expected):
    code = f"from dask.distributed import Client\nClient({arguments}).map(blas, mystery.xs)"
    assert demand(code) == expected


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [("4", 8), ("-1", 8), ("-2", 7), ("4, backend='multiprocessing'", 32), ("1", 8)],
)
def test_joblib_limits_only_its_default_backend(arguments, expected):
    code = (
        f"import joblib\njoblib.Parallel({arguments})(joblib.delayed(blas)(x) for x in mystery.xs)"
    )
    assert demand(code) == expected
