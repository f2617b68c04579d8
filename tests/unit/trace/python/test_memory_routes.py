"""Indirect routes by which data is copied or kept, each beside code that only resembles it."""

import textwrap

import pytest
import support

from perflint import Severity

HEADER = """\
import glob, json, os, dgl, h5py, jax, networkx, scipy.sparse, torch
import multiprocessing as mp, numpy as np, pandas as pd
from functools import partial
from torch import nn
from torch.utils.data import DataLoader, TensorDataset
from tqdm.contrib.concurrent import process_map
loader, net = DataLoader(torch.load('small.pt')), nn.Conv1d(3, 3, 3).cuda()
def work(*given):
    return 1
"""
SIZES = {
    "big.*": {"size": "30 GB"},
    "shards/": {"size": "40 GB"},
    "rows.json": {"records": 20_000_000},
    "edges.*": {"edges": 500_000_000},
}

# The rule, the code with a gap, what makes it faulty, and what leaves it clean.
KINDS = {
    "a block chooses the device": (
        "GC001",
        """
        gpu = torch.device('cuda')
        for _ in range(500):
            with GAP:
                scratch = torch.zeros(4096, 4096)
        """,
        ["torch.device('cpu')", "torch.cuda.device(0)", "torch.device('cuda'): pass\nif True"],
        ["torch.device('cuda')", "gpu", "torch.device(input())"],
    ),
    "a function is compiled": (
        "GC006",
        """
        GAP
        def step(x):
            return jax.pmap(lambda y: y * x)(x)
        for i in range(500):
            step(i)
        """,
        [""],
        ["@jax.jit", "@partial(jax.jit, static_argnums=0)"],
    ),
    "a frame is given a row": (
        "GC004",
        """
        empty, full = pd.DataFrame(columns=['a']), pd.DataFrame(index=range(500))
        filled = pd.DataFrame()
        filled['a'] = range(500)
        for i in range(500):
            GAP
        """,
        ["full.loc[len(full)] = [i]", "full.loc[full.shape[0] + 1] = i", "empty.at[i, 'a'] = i"],
        [
            "full.loc[i] = [i]",
            "filled.loc[i] = [i]",
            "empty.loc[i % 5] = [i]",
            "full.loc[len(full) - 1] = [i]",
            "full.loc[len(full)] = [i]\nfull.to_csv('log.csv')",
        ],
    ),
    "one network is frozen": (
        "GC005",
        """
        teacher, kept = nn.Conv1d(3, 3, 3).cuda(), []
        teacher.requires_grad_(False)
        optimiser = torch.optim.SGD(net.parameters(), 0.1)
        for x in loader:
            target = teacher(x)
            loss = (net(x) - target).mean()
            kept.append(GAP)
            loss.backward()
        """,
        ["loss"],
        ["target", "loss.item()"],
    ),
    "a hook keeps outputs": (
        "GC005",
        """
        kept, other = [], nn.Conv1d(3, 3, 3)
        def keep(layer, given, output):
            kept.append(output)
        GAP
        for x in loader:
            net(x).sum().backward()
        """,
        [
            "net.register_forward_hook(keep)",
            "net.body[0].register_forward_hook(keep)",
            "for layer in net.modules():\n    layer.register_forward_hook(keep)",
        ],
        ["other.register_forward_hook(keep)", "net.register_forward_hook(keep).remove()"],
    ),
    "a list is replaced": (
        "GC005",
        """
        kept = []
        for x in loader:
            loss = net(x).sum()
            loss.backward()
            kept.append(loss)
            GAP
        """,
        ["others = []"],
        ["kept = []"],
    ),
    "workers serve one step": (
        "GC006",
        """
        for x in loader:
            GAP
        """,
        [
            "process_map(work, x, max_workers=2)",
            "list(DataLoader(TensorDataset(x), num_workers=2))",
        ],
        [
            "list(DataLoader(TensorDataset(x)))",
            "list(DataLoader(input(), num_workers=2))",
            "if input():\n    process_map(work, x, max_workers=2)",
        ],
    ),
    "a store is converted": (
        "MEM003",
        """
        store, rank = h5py.File('big.h5'), os.environ['RANK']
        GAP
        """,
        ["x = np.array(store['x'])", "x = store.get('x')[:]", "x = np.load('big.npz')['x']"],
        [
            "x = np.array(store['x'][:10])",
            "y = np.array(store['y'])\nstore.get('x')[0]",
            "x = np.load('big.npz')[f'part{rank}']",
        ],
    ),
    "a folder is gathered": (
        "MEM003",
        """
        parts, rank = [], int(os.environ['RANK'])
        for i, path in enumerate(sorted(glob.glob('shards/*.npy'))):
            GAP
        """,
        ["parts.append(np.load(path))"],
        [
            "parts.append(np.load(path).mean())",
            "parts.append(np.load(path, mmap_mode='r'))",
            "if i % 4 == rank:\n    parts.append(np.load(path))",
            "parts.append(np.load(path))\nif i > 2:\n    break",
            "parts.append(np.load(path))\nif len(parts) > 2:\n    parts.clear()",
        ],
    ),
    "a pool is sent data": (
        "MEM004",
        """
        if __name__ == '__main__':
            matrix = scipy.sparse.load_npz('big.npz').tocsr()
            GAP
        """,
        ["mp.Pool(4).map(partial(work, matrix), range(500))"],
        [
            "mp.Pool(4).map(lambda i: matrix[i], range(500))",
            "mp.get_context('spawn').Pool(4, work, [mp.RawArray('f', np.load('big.npy'))])",
        ],
    ),
    "workers read records": (
        "MEM005",
        """
        rows = json.load(open('rows.json'))
        GAP
        def look_up(i):
            return table[i]
        mp.Pool(4).map(look_up, rows)
        """,
        ["table = rows", "table = {row['id']: row['label'] for row in rows}"],
        [
            "table = {}",
            "table = sorted(set(row['label'] for row in rows))",
            "table = set()\nfor row in rows:\n    table.add(row['label'])\ntable = list(table)",
            "table = {}\nfor row in rows:\n    table[row['label']] = len(table)",
        ],
    ),
    "a worker loads on first use": (
        "MEM003",
        """
        class Samples(torch.utils.data.Dataset):
            table, opened = None, {}
            def __getitem__(self, i):
                GAP
        list(DataLoader(Samples(), num_workers=2))
        """,
        ["if self.table is None:\n    self.table = np.load('big.npy')"],
        [
            "if self.table is None:\n    self.table = np.load('big.npy', mmap_mode='r')",
            "return np.load('big.npz')[input()]",
            "return open('big.txt').readlines(4096)",
            "self.opened[i] = h5py.File(f'{i}.h5')['x']",
            "self.opened[i] = torch.load(f'{i}.pt', mmap=True)",
        ],
    ),
    "a model is loaded in a block": (
        "MEM003",
        """
        import accelerate, transformers
        with GAP:
            model = transformers.AutoModel.from_pretrained('big.model')
        """,
        ["torch.no_grad()"],
        ["torch.device('cuda')", "torch.device('meta')", "accelerate.init_empty_weights()"],
    ),
    "a graph is transformed": (
        "MEM001",
        """
        def run(rank, graph):
            GAP
        if __name__ == '__main__':
            torch.multiprocessing.spawn(run, [dgl.load_graphs('edges.bin')[0][0]], 4)
        """,
        ["graph = dgl.add_self_loop(graph)"],
        ["graph = dgl.reverse(graph)", "if rank == 0:\n    graph = dgl.add_self_loop(graph)"],
    ),
}


def warnings(kind, filling):
    code, template, *_ = KINDS[kind]
    before, _, after = textwrap.dedent(template).partition("GAP")
    line = before.rpartition("\n")[2]
    indent = line[: len(line) - len(line.lstrip())]
    files = {"main.py": HEADER + before + filling.replace("\n", "\n" + indent) + after}
    files |= {"run.sh": "torchrun --nproc-per-node 4 main.py"} if code == "MEM003" else {}
    found = support.check(files, support.machine(gpus=4), sizes=SIZES)
    return [each for each in found if each.severity > Severity.NOTE and each.code[:3] != "CPU"]


@pytest.mark.parametrize(("kind", "fault"), [(k, each) for k in KINDS for each in KINDS[k][2]])
def test_the_fault_is_reported(kind, fault):
    assert [finding.code for finding in warnings(kind, fault)] == [KINDS[kind][0]]


@pytest.mark.parametrize(("kind", "cure"), [(k, each) for k in KINDS for each in KINDS[k][3]])
def test_the_cure_is_quiet(kind, cure):
    assert warnings(kind, cure) == []


@pytest.mark.parametrize(
    ("kind", "fault", "each"),
    [
        ("a folder is gathered", "parts.append(np.load(path))", 40 * 10**9),
        # Two 8-byte identifiers for each of 500 million edges.
        ("a graph is transformed", "dgl.to_simple(graph)", 8 * 10**9),
        ("a store is converted", "graph = networkx.read_edgelist('edges.txt')", 75 * 10**9),
    ],
)
def test_the_copies_are_weighed(kind, fault, each):
    [finding] = warnings(kind, fault)
    assert (finding.evidence.copies, finding.evidence.bytes_per_copy) == (4, each)
