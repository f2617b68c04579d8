import os
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import support

import perflint

TRAIN = """
    import os, yaml, numpy, torch
    from torch.utils.data import DataLoader
    try:
        from local import THREADS
    except ImportError:
        from defaults import THREADS

    torch.set_num_threads(THREADS)
    config = yaml.safe_load(open("config.yaml"))
    data = numpy.load("data.npy")
    for batch in DataLoader(data, num_workers=config["workers"] * int(os.getenv("SCALE", 1))):
        pass
"""
MODEL = """
    library: inhouse
    calls:
      - names: [inhouse.Pool]
        params: [size]
        pool: {{kind: process, count: [{count}]}}
"""


def npy(rows):
    return b"\x93NUMPY\x01\x00@\x00{'descr': '<f8', 'fortran_order': False, 'shape': (%d,)}" % rows


# Each file's possible contents. None removes it.
VERSIONS = {
    "train.py": [TRAIN, "\n\n# moved\n" + TRAIN.replace("\n    ", "\n"), "def broken(:\n"],
    "defaults.py": ["THREADS = 64\n", "THREADS = 01\n", "THREADS = 32\n", "THREADS = 1\n"],
    "local.py": [None, "THREADS = 2\n", "THREADS = 48\n"],
    "second.py": ["import torch, defaults\ntorch.set_num_threads(defaults.THREADS)\n", None],
    "own.py": ["import inhouse\ninhouse.Pool().map(print, [])\n"],
    "config.yaml": ["workers: 16\n", "workers: 1\n", "workers: [\n", None],
    "run.sh": [
        "source env.sh\ntorchrun --nproc-per-node 4 train.py\n",
        "torchrun --nproc-per-node 8 train.py  # perflint: ignore[CPU003]\n",
        None,
    ],
    "env.sh": ["export SCALE=2\n", "SCALE=2\n", None],
    "data.npy": [npy(4 * 10**9), npy(3 * 10**9), npy(10), None],
    "requirements.txt": [None, "torch==1.4.0\n"],
    ".python-version": [None, "3.14\n"],
    ".gitignore": [None, "run.sh\n"],
    "model.yaml": [MODEL.format(count=100), MODEL.format(count=200)],
    "perflint.toml": [
        'models = ["model.yaml"]\n',
        'sizes = {"data.npy" = "100 GiB"}\n',
        'jobs = ["SCALE=3 python train.py"]\nexclude = ["second.py"]\n',
    ],
}
START = {name: versions[0] for name, versions in VERSIONS.items() if versions[0] is not None}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PERFLINT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def root(monkeypatch):
    monkeypatch.chdir(folder := support.project(START))
    return folder


def check(path=".", cores=8, processes=1, **options):
    return perflint.check(path, hardware=support.machine(cores), processes=processes, **options)


def work_done():
    ticks = []
    check(progress=lambda done, total: ticks.append(done))
    return len(ticks)


@pytest.mark.parametrize("seed", range(4))
def test_cached_and_uncached_runs_agree_over_random_edits(seed, root):
    chance, seen = random.Random(seed), set()
    for _ in range(30):
        name = chance.choice(list(VERSIONS))
        if (content := chance.choice(VERSIONS[name])) is None:
            Path(name).unlink(missing_ok=True)
        else:
            support.write(root, {name: content})
            os.utime(name, (0, 0))  # only the content may tell
        call = chance.choice([".", ".", "defaults.py", "train.py"]), chance.choice([8, 8, 128])
        uncached = check(*call, cache=False)
        assert check(*call) == uncached
        seen.add(tuple(uncached.findings))
    assert len(seen) >= 5


def test_only_what_read_an_edited_file_is_done_again(root):
    everything = work_done()
    assert work_done() == 0
    support.write(root, {"own.py": "import torch\ntorch.set_num_threads(2)\n"})
    assert work_done() == 4 < everything  # its survey, the comparison, its job and its functions


def test_a_repeated_run_imports_no_parser(root):
    program = (
        "import perflint, sys; report = perflint.check(hardware=perflint.Hardware(8, 8, 2**36));"
        "print(len(report.findings), {'libcst', 'tree_sitter'} & set(sys.modules))"
    )
    first, again = (subprocess.check_output([sys.executable, "-c", program]) for _ in range(2))
    count = int(first.split()[0])
    assert count > 0
    assert again.decode().split() == [str(count), "set()"]


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"64", b"32")],
    ids=["emptied", "cut short", "altered"],
)
def test_a_damaged_cache_changes_nothing(damage, root, cache):
    expected = check()
    entries = list(cache.glob("*.perflint"))
    assert entries
    for entry in entries:
        entry.write_bytes(damage(entry.read_bytes()))
    assert check() == expected


def test_a_cache_that_cannot_be_written_changes_nothing(root, cache):
    cache.touch()
    assert check() == check(cache=False)


def test_no_cache_leaves_nothing_behind(root, cache):
    check(cache=False)
    assert not cache.exists()


def test_a_committed_cache_is_not_read(root, monkeypatch):
    monkeypatch.setenv("PERFLINT_CACHE_DIR", root + "/.cache")
    check()
    assert work_done() == 0
    os.remove(".cache/.gitignore")
    support.commit(root)
    assert work_done() == work_done() > 0


def test_runs_may_share_a_cache_at_once(root):
    with ThreadPoolExecutor(3) as threads:  # which also starts workers as on Windows, unforked
        reports = list(threads.map(lambda _: check(processes=2), range(3)))
    assert reports == [check(cache=False)] * 3 == [check()] * 3
