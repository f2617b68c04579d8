"""What each way of starting a worker shares and copies. The machine has 64 GiB and four GPUs."""

import textwrap

import pytest
import support

HEADER = """\
import functools, json, os, pickle
import multiprocessing as mp
import dgl
import numpy as np
import torch
from torch.utils.data import DataLoader, Dataset
from elsewhere import mystery

def work(*arguments):
    return 1

def each_rank(target, *arguments):
    for rank in range(4):
        mp.Process(target=target, args=(rank, *arguments)).start()
"""
SIZES = {
    "big*": {"size": "10 GB"},
    "small.npy": {"size": "1 MB"},
    "rows.json*": {"records": 10_000_000},
    "graph.bin": {"nodes": 1_000_000, "edges": 1_000_000_000},
}
GB = 10**9


def copies(code, others=None):
    files = {"main.py": HEADER + textwrap.dedent(code), **(others or {})}
    findings = support.check(files, support.machine(cores=64, gpus=4), sizes=SIZES)
    return [(f.code, f.evidence.bytes_per_copy) for f in findings if str(f.severity) != "note"]


GRAPH = "g = dgl.load_graphs('graph.bin')[0][0]\n"
SAMPLE = "def run(rank, g):\n dgl.sampling.sample_neighbors(g, mystery.seeds, 5)\n"
DATASET = "class D(Dataset):\n def __init__(s): s.rows = {}\n def __getitem__(s, i): return {}\n"
ITERATE = "for batch in DataLoader(D(), num_workers=8): pass"
COPIED = {
    # Each rank builds a CSC index: a row and an edge ID, of 8 bytes each, for every edge.
    "lazy index": (SAMPLE + GRAPH + "each_rank(run, g)", "MEM001", 16 * GB),
    "index of 32-bit IDs": (SAMPLE + GRAPH + "each_rank(run, g.int())", "MEM001", 8 * GB),
    "formats lost by a transform": (
        SAMPLE + GRAPH + "g.create_formats_()\neach_rank(run, dgl.add_self_loop(g))",
        "MEM001",
        16 * GB,
    ),
    "array over the edges": (
        "def run(rank, g): ids = torch.randperm(g.num_edges())\n" + GRAPH + "each_rank(run, g)",
        "MEM002",
        8 * GB,
    ),
    "loaded by each rank": ("each_rank(lambda rank: np.load('big.npy'))", "MEM003", 10 * GB),
    "loaded again by spawning": (
        "x = np.load('big.npy')\nif __name__ == '__main__':\n"
        " torch.multiprocessing.spawn(work, nprocs=4)",
        "MEM003",
        10 * GB,
    ),
    "array given to spawned ranks": (
        "if __name__ == '__main__':\n"
        " torch.multiprocessing.spawn(work, args=(np.load('big.npy'),), nprocs=4)",
        "MEM004",
        10 * GB,
    ),
    "bound method": (
        "class M:\n def __init__(s): s.x = np.load('big.npy')\n def f(s, i): return 1\n"
        "mp.Pool(4).map(M().f, mystery.xs)",
        "MEM004",
        10 * GB,
    ),
    "in every task's arguments": (
        "x = np.load('big.npy')\nmp.Pool(4).starmap(work, [(x, i) for i in mystery.xs])",
        "MEM004",
        10 * GB,
    ),
    "records under a fork": (
        DATASET.format("json.load(open('rows.json'))", "s.rows[i]") + ITERATE,
        "MEM005",
        4_200_000_000,
    ),
    "records read line by line": (
        DATASET.format("[json.loads(line) for line in open('rows.jsonl')]", "s.rows[i]") + ITERATE,
        "MEM005",
        4_200_000_000,
    ),
}


@pytest.mark.parametrize(("code", "rule", "size"), COPIED.values(), ids=COPIED)
def test_copied(code, rule, size):
    assert copies(code) == [(rule, size)]


SHARED = {
    "formats built first": SAMPLE + GRAPH + "g.create_formats_()\neach_rank(run, g)",
    "only the needed format": SAMPLE + GRAPH + "each_rank(run, g.formats('csc'))",
    "unknown graph": SAMPLE + "each_rank(run, mystery.graph)",
    "the rank's share of the edges": (
        "def run(rank, g): ids = torch.arange(g.num_edges() // 4)\n" + GRAPH + "each_rank(run, g)"
    ),
    "shards by rank": "each_rank(lambda rank: np.load(f'big{rank}.npy'))",
    "first rank only": "each_rank(lambda rank: np.load('big.npy') if rank == 0 else None)",
    "small file": "each_rank(lambda rank: np.load('small.npy'))",
    "unknown mapping": "each_rank(lambda rank: np.load('big.npy', mmap_mode=mystery.mode))",
    "array under a fork": "each_rank(work, np.load('big.npy'))",
    "tensor given to spawned ranks": (
        "if __name__ == '__main__':\n x = torch.from_numpy(np.load('big.npy'))\n"
        " torch.multiprocessing.spawn(work, args=(x,), nprocs=4)"
    ),
    "each task's own piece": "mp.Pool(4).map(work, np.array_split(np.load('big.npy'), 64))",
    "records that no worker reads": DATASET.format("json.load(open('rows.json'))", "i") + ITERATE,
}


@pytest.mark.parametrize("code", SHARED.values(), ids=SHARED)
def test_shared(code):
    assert copies(code) == []


def test_python_3_14_pickles_what_a_fork_used_to_share():
    code = "if __name__ == '__main__':\n each_rank(work, np.load('big.npy'))"
    assert copies(code, {".python-version": "3.14\n"}) == [("MEM004", 10 * GB)]
