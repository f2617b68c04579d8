"""Work that one process does for all, and pools that many callers share, on 8 CPUs."""

from textwrap import dedent as code

import pytest
from support import cpu_demands as demands

RANKS = "torchrun --nproc_per_node 4 main.py"
PREPARE = """
import fcntl, os, sys, multiprocessing as mp
import numpy as np, torch.distributed as dist
from accelerate import Accelerator
from contextlib import contextmanager
from filelock import FileLock
dist.init_process_group()
rank, accelerator = int(os.environ["RANK"]), Accelerator()
def clean(path):
    return np.sort(np.load(path))
def prepare():
    with mp.Pool(WORKERS) as pool:
        pool.map(clean, os.listdir("raw"))
@contextmanager
def ordered():
    if rank not in (-1, 0):
        dist.barrier()
    yield
    if rank == 0:
        dist.barrier()
"""
ONE_AT_A_TIME = [
    "with accelerator.main_process_first():\n    prepare()",
    "import trl\nwith trl.SFTConfig().local_main_process_first():\n    prepare()",
    "with ordered():\n    prepare()",
    "if rank > 0:\n    dist.barrier()\nprepare()\nif rank == 0:\n    dist.barrier()",
    "if not accelerator.is_main_process:\n    accelerator.wait_for_everyone()\nprepare()\n"
    "if accelerator.is_main_process:\n    accelerator.wait_for_everyone()",
    "if rank == 0:\n    prepare()\ndist.barrier()\nprepare()",
    "if rank == 0:\n    prepare()\n    dist.barrier()\nelse:\n    dist.barrier()\n    prepare()",
    "with FileLock(input() + '.lock'):\n    prepare()",
    "lock = FileLock('a.lock')\nlock.acquire()\nprepare()\nlock.release()",
    "with FileLock('a.lock').acquire(timeout=9):\n    prepare()",
    "with open('a.lock', 'w') as f:\n    fcntl.flock(f, fcntl.LOCK_EX)\n    prepare()",
]


@pytest.mark.parametrize("lines", ONE_AT_A_TIME)
@pytest.mark.parametrize(("workers", "expected"), [("8", []), ("20", [20])])
def test_one_rank_runs_the_pool(lines, workers, expected):
    assert demands(PREPARE.replace("WORKERS", workers) + lines, RANKS) == expected


@pytest.mark.parametrize(
    "lines",
    [
        "dist.barrier()\nprepare()\ndist.barrier()",
        "with accelerator.main_process_first():\n    pass\nprepare()",
        "with ordered():\n    pass\nprepare()",
        "with FileLock(f'{rank}.lock'):\n    prepare()",
        "f = open('a')\nfcntl.flock(f, fcntl.LOCK_EX)\nfcntl.flock(f, fcntl.LOCK_UN)\nprepare()",
    ],
)
def test_every_rank_runs_the_pool(lines):
    assert demands(PREPARE.replace("WORKERS", "8") + lines, RANKS) == [32]


CALLERS = """
    import functools, os, cv2, ctranslate2, duckdb, numexpr, onnxruntime as ort
    from concurrent.futures import ThreadPoolExecutor
    def make():
        return {make}
    {once}
    def work(x):
        {use}
    ThreadPoolExecutor(4).map(work, os.listdir("in"))
"""
OWNED = [
    ("ort.InferenceSession('m.onnx')", ".run(None, x)", 32),
    ("ctranslate2.Translator('m', intra_threads=6)", ".translate_batch(x)", 24),
]


@pytest.mark.parametrize(("make", "use", "demand"), OWNED)
def test_a_pool_belongs_to_its_session(make, use, demand):
    def found(once, holder):
        return demands(code(CALLERS.format(make=make, once=once, use=holder + use)))

    assert found("held = make()", "held") == []
    assert found("make = functools.cache(make)", "make()") == []
    assert found("", "make()") == [demand]


@pytest.mark.parametrize(
    "use", ["cv2.GaussianBlur(cv2.imread(x), (9, 9), 0)", "numexpr.evaluate(x)"]
)
def test_a_pool_belongs_to_its_process(use):
    source = code(CALLERS.format(make="0", once="", use=use))
    assert demands(source) == []
    assert demands(source, "python main.py &\npython main.py &\nwait") == [16]


@pytest.mark.parametrize(
    "lines",
    [
        "from lab.dist import is_main_process\nif is_main_process():\n    prepare()",
        "from mmengine.dist import master_only\n@master_only\ndef first():\n    prepare()\nfirst()",
        "from mmengine.dist import get_dist_info\nif get_dist_info()[0] == 0:\n    prepare()",
        "import ignite.distributed as idist\nidist.one_rank_only()(prepare)()",
        "accelerator.on_process(process_index=0)(prepare)()",
        "first = accelerator.main_process_first()\nwith first:\n    prepare()",
        "accelerator.main_process_first()(prepare)()",
        "from mpi4py import MPI\nif MPI.COMM_WORLD.Dup().rank == 0:\n    prepare()",
    ],
)
@pytest.mark.parametrize(("workers", "expected"), [("8", []), ("20", [20])])
def test_a_librarys_helper_picks_one_rank(lines, workers, expected):
    assert demands(PREPARE.replace("WORKERS", workers) + lines, RANKS) == expected


@pytest.mark.parametrize(("copies", "expected"), [("2", []), ("3", [12]), ("int(input())", [])])
def test_replicas_multiply_a_models_pool(copies, expected):
    make = f"ctranslate2.Translator('m', inter_threads={copies}, intra_threads=4)"
    source = code(CALLERS.format(make=make, once="held = make()", use="held.translate_batch(x)"))
    assert demands(source) == expected
    assert demands(f"import ctranslate2\n{make}.translate_file('a', 'b')") == expected
    assert demands(f"import ctranslate2\n{make}.translate_batch([])") == []


SESSION = "import threading, onnxruntime as ort\n"


@pytest.mark.parametrize(
    ("before", "inside", "expected"),
    [
        ("s = ort.InferenceSession('m')", "pass", []),
        ("", "s = ort.InferenceSession('m')", [32]),
    ],
)
def test_a_loop_gives_each_thread_a_session(before, inside, expected):
    loop = f"for _ in range(4):\n    {inside}\n"
    loop += "    threading.Thread(target=s.run, args=(None, {})).start()"
    assert demands(f"{SESSION}{before}\n{loop}") == expected


def test_a_session_is_local_to_its_thread():
    once = "import threading; local = threading.local()"
    use = "if not hasattr(local, 's'): local.s = make()\n        local.s.run(None, x)"
    source = CALLERS.format(make="ort.InferenceSession('m')", once=once, use=use)
    assert demands(code(source)) == [32]


@pytest.mark.parametrize(("database", "expected"), [("'a.db'", []), ("input()", []), ("", [32])])
def test_connections_to_one_file_share_a_pool(database, expected):
    source = CALLERS.format(make=f"duckdb.connect({database})", once="", use="make().sql('from t')")
    assert demands(code(source)) == expected


def test_lightnings_setup_finds_what_was_prepared():
    source = """
        import datasets, lightning as L
        def encode(row):
            return row
        class Data(L.LightningDataModule):
            def build(self):
                return datasets.load_dataset("a").map(encode, num_proc=8)
            def prepare_data(self):
                FIRST
            def setup(self, stage):
                self.build()
        L.Trainer(devices=4).fit(L.LightningModule(), datamodule=Data())
    """
    assert demands(source.replace("FIRST", "self.build()"), RANKS, gpus=4) == []
    assert demands(source.replace("FIRST", "pass"), RANKS, gpus=4) == [32]
