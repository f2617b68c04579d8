"""What loops carry and workers copy, where only the code around it shows what a value is."""

import textwrap

import pytest
import support

from perflint import Severity

HEADER = """\
import functools, gc, glob, heapq, json, pickle, sys, types
import multiprocessing as mp
import numpy as np
import pandas as pd
import torch
import settings
from torch import nn
from torch.utils.data import DataLoader, Dataset
loader, net = DataLoader(torch.load('small.pt')), nn.Conv1d(3, 3, 3).cuda()
optimiser = torch.optim.SGD(net.parameters(), lr=0.1)
"""
SIZES = {"big.*": {"size": "8 GB", "records": 4_000_000}}

# The rule, the code with a gap, what makes it faulty, and what leaves it clean.
KINDS = {
    "a network is frozen or patched": (
        "GC005",
        """
        class Teacher(nn.Module):
            def forward(self, data):
                return settings.encode(data)
        def quiet(self, x):
            with torch.no_grad():
                return settings.encode(x)
        def labels(self, x):
            return settings.encode(x).argmax(1)
        teacher, kept = Teacher(), []
        GAP
        for x in loader:
            kept.append(teacher(x))
        """,
        ["teacher.eval()", "teacher.requires_grad_(True)"],
        [
            "for p in teacher.parameters():\n    setattr(p, 'requires_grad', False)",
            "teacher.requires_grad_(settings.tune)",
            "import timm.utils\ntimm.utils.freeze(teacher)",
            "teacher.forward = torch.no_grad()(teacher.forward)",
            "teacher.forward = types.MethodType(quiet, teacher)",
            "teacher.forward = functools.partial(quiet, teacher)",
            "Teacher.forward = quiet",
            "Teacher.forward = labels",
        ],
    ),
    "a state is handed on": (
        "GC005",
        """
        lstm, h, c = nn.LSTM(3, 3).cuda(), None, None
        for step, x in enumerate(loader):
            GAP
        """,
        [
            "y, h = lstm(x, h)\ny.sum().backward(retain_graph=True)",
            "y, (h, c) = lstm(x, (h, c))\ny.sum().backward(retain_graph=True)",
            "y, h = lstm(x, h)",
        ],
        [
            "y, h = lstm(x, h)\ny.sum().backward(retain_graph=True)\nh = settings.repackage(h)",
            "y, h = lstm(x, h.detach())\ny.sum().backward(retain_graph=True)",
            "y, h = lstm(x, h)\ny.sum().backward(retain_graph=settings.keep)",
            "if step % 8 == 0:\n    h = None\ny, h = lstm(x, h)",
            "h = None\nfor t in range(500):\n    y, h = lstm(x[t], h)",
            "with torch.no_grad():\n    y, h = lstm(x, h)",
            "x = net(x)",
        ],
    ),
    "a total is kept": (
        "GC005",
        """
        mean = 0
        for step, x in enumerate(loader):
            loss = net(x).sum()
            loss.backward()
            GAP
        """,
        [
            "mean = 0.1 * loss + 0.9 * mean",
            "mean = mean + (loss - mean) / (step + 1)",
            "mean -= loss",
            "mean = torch.add(mean, loss)",
        ],
        [
            "mean = 0.1 * loss.item() + 0.9 * mean",
            "x = x + loss",
            "loss = 1 - loss",
            "mean = 0.9 * mean.detach() + loss",
            "mean = float(mean) + loss",
        ],
    ),
    "a record is kept": (
        "GC005",
        """
        class Step:
            def __init__(self, loss):
                self.loss = loss
        kept = []
        for x in loader:
            loss = net(x).sum()
            GAP
        """,
        [
            "kept.append(Step(loss))",
            "kept.append(loss.max())",
            "if len(kept) < 5000:\n    kept.append(loss)",
        ],
        [
            "kept.append(Step(loss.item()))",
            "if len(kept) < 8:\n    kept.append(loss)",
            "kept.append(Step(loss))\nif len(kept) == 8:\n"
            "    sum(step.loss for step in kept).backward()\n    kept.clear()",
            "kept.append(loss)\nif len(kept) == 8:\n"
            "    settings.combine(kept).backward()\n    kept.clear()",
        ],
    ),
    "an epoch slices its data": (
        "GC003",
        """
        data = torch.load('x.pt')
        for _ in range(500):
            GAP
            gc.collect()
        """,
        [
            "batch = data[torch.randperm(64)].cuda() * 2\nfor i in range(0, len(batch), 8):\n"
            "    net(batch[i : i + 8]).backward()\noptimiser.step()"
        ],
        [
            "for i in range(0, len(data), 8):\n    net(data[i : i + 8]).backward()\n"
            "optimiser.step()",
            "for i in range(0, 640, 64):\n    net(data[i : i + 64]).backward()\n"
            "    optimiser.step()",
        ],
    ),
    "a task collects": (
        "GC003",
        """
        def work(number):
            GAP
        mp.Pool(2).map(work, range(5000))
        """,
        ["gc.collect()"],
        ["if number % 500 == 0:\n    gc.collect()", "settings.make().fit(number)\ngc.collect()"],
    ),
    "few tasks collect": (
        "GC003",
        """
        import ray
        def work():
            gc.collect()
        pool, remote = mp.Pool(2), ray.remote(work)
        GAP
        """,
        ["[pool.apply_async(work) for _ in range(100)]", "[remote.remote() for _ in range(100)]"],
        ["[pool.apply_async(work) for _ in range(99)]", "[remote.remote() for _ in range(8)]"],
    ),
    "a hook collects": (
        "GC003",
        """
        import lightning
        class Model(lightning.LightningModule):
            def GAP(self, *arguments):
                gc.collect()
        lightning.Trainer(devices=1).fit(Model(), loader, loader)
        """,
        ["on_validation_batch_end", "on_before_zero_grad"],
        ["on_validation_epoch_end"],
    ),
    "a heap is let go": (
        "GC002",
        """
        def read():
            rows = json.load(open('big.json'))
            return rows
        def packed():
            rows = read()
            return np.array([row['y'] for row in rows])
        GAP
        for x in loader:
            pairs = [{'a': i} for i in range(50_000)]
        """,
        [
            "rows = read()",
            "rows = read()\nkept = {'rows': rows}\ndel rows",
            "rows = [row for row in read() if row['ok']]",
            "rows = read()\nif settings.tidy:\n    del rows",
        ],
        [
            "rows = packed()",
            "rows = read()\ndel rows",
            "rows = read()\nrows = np.array(rows)",
            "rows = read()\ngc.set_threshold(700, 10, 10_000)",
        ],
    ),
    "a result grows": (
        "GC004",
        """
        table, out = pd.read_csv('t.csv'), torch.zeros(0)
        GAP
        """,
        [
            "for f in glob.glob('*.csv'):\n    out = pd.concat([out, pd.read_csv(f)], axis=1)",
            "for k in range(settings.steps):\n    out = torch.cat([out, settings.make(k)], dim=1)",
            "layers = 400\nfor k in range(layers):\n    out = torch.cat([out, settings.make(k)])",
            "for i, x in enumerate(loader):\n    out = torch.cat([out, x])\n"
            "    if i % 50 == 0:\n        mean = out.mean()",
            "for x in loader:\n    if len(out) < 50_000:\n        out = torch.cat([out, x])",
        ],
        [
            "for k in range(settings.num_layers):\n    out = torch.cat([out, settings.make(k)])",
            "for feature in settings.features:\n    out = np.hstack([out, feature(table)])",
            "for c in settings.ids:\n    out = pd.concat([out, pd.get_dummies(table[c])], axis=1)",
            "for x in loader:\n    if len(out) < 64:\n        out = torch.cat([out, x])",
            "for x in loader:\n    out = torch.cat([out, x])\n"
            "    if out.shape[0] > 64:\n        break",
        ],
    ),
    "a buffer is handed over": (
        "GC001",
        """
        kept, heap = {}, []
        for step, x in enumerate(loader):
            buffer = torch.FloatTensor(4096, 4096)
            GAP
        """,
        ["buffer.copy_(x)", "torch.distributed.all_reduce(buffer)"],
        [
            "kept.update({step: buffer})",
            "kept.setdefault(step, buffer)",
            "heapq.heappush(heap, (step, buffer))",
            "setattr(net, 'last', buffer)",
            "torch.distributed.isend(buffer, 1)",
            "torch.distributed.all_reduce(buffer, async_op=True)",
            "mp.Process(target=print, args=(buffer,)).start()",
            "buffer.requires_grad = True",
            "nn.init.normal_(buffer)",
            "nn.Parameter(buffer)",
        ],
    ),
    "a pickle is indexed": (
        "MEM005",
        """
        class Samples(Dataset):
            def __init__(self):
                self.rows = pickle.load(open('big.pkl', 'rb'))
            def __getitem__(self, i):
                GAP
        for batch in DataLoader(Samples(), num_workers=4):
            pass
        """,
        ["return self.rows[i]", "return self.rows[i]['image'].astype('f4')"],
        [
            "return torch.from_numpy(self.rows[i])",
            "return self.rows[i, :]",
            "return self.rows.iloc[i]",
            "return self.rows['images'][i] / 255",
            "row = self.rows[i]\nreturn row.reshape(3, -1)",
        ],
    ),
    "a column is kept": (
        "MEM005",
        """
        table = pd.read_csv('big.csv', usecols=['title', 'price'])
        GAP
        class Samples(Dataset):
            def __getitem__(self, i):
                return titles[i].split()
        for batch in DataLoader(Samples(), num_workers=24):
            pass
        """,
        [
            "titles = table.title.tolist()[:]",
            "titles = list(table['title'])",
            "titles = table['title'].values",
            "titles = table['title'].to_numpy(dtype=object)",
            "titles = np.array(table['title'].tolist(), dtype=object)",
        ],
        [
            "titles = table['title'].to_numpy(dtype='S64')",
            "titles = table['title'].unique().tolist()",
            "titles = table.columns.tolist()",
            "titles = table.title.cat.categories.tolist()",
            "titles = pd.read_csv('big.csv', nrows=100)['title'].tolist()",
        ],
    ),
    "a worker fills a cache": (
        "MEM005",
        """
        class Samples(Dataset):
            def __init__(self):
                self.cache = {}
            def __getitem__(self, i):
                GAP
        for batch in DataLoader(Samples(), num_workers=4):
            pass
        """,
        [
            "self.cache.setdefault(i, np.load(f'{i}.npy'))",
            "try:\n    x = self.cache[i]\nexcept KeyError:\n    self.cache[i] = np.load(i)",
        ],
        [
            "self.cache[i % 16] = np.load(f'{i}.npy')",
            "if i < 500:\n    self.cache[i] = np.load(f'{i}.npy')",
        ],
    ),
    "every rank reads a file's lines": (
        "MEM003",
        "GAP",
        [
            "lines = list(open('big.txt'))",
            "lines = [line.strip() for line in open('big.txt')]",
            "import anndata\ncells = anndata.read_h5ad('big.h5ad')",
            "import argparse, deepspeed\n"
            "parser = deepspeed.add_config_arguments(argparse.ArgumentParser())\n"
            "parser.add_argument('--start', default='big.pt')\n"
            "weights = torch.load(parser.parse_args().start)",
        ],
        [
            "lengths = [len(line) for line in open('big.txt')]",
            "rows = (json.loads(line) for line in open('big.txt'))",
            "rows = []\nfor line in open('big.txt'):\n    rows.append(json.loads(line))\n"
            "    if len(rows) >= settings.most:\n        break",
            "import scanpy\ncells = scanpy.read_h5ad('big.h5ad', backed='r')",
        ],
    ),
    "Ray stores an array": (
        "MEM004",
        """
        import ray
        table, work = np.load('big.npy'), ray.remote(lambda table, i: table[i])
        GAP
        """,
        ["ray.get([work.remote(ray.put(table), i) for i in range(100)])"],
        ["stored = ray.put(table)\nray.get([work.remote(stored, i) for i in range(100)])"],
    ),
    "an operation is made for each variable": (
        "GC006",
        """
        import tensorflow.compat.v1 as tf
        session, once = tf.Session(), [tf.assign(a, b) for a, b in settings.pairs]
        for step in range(5000):
            session.run(GAP)
        """,
        ["[tf.assign(a, b) for a, b in settings.pairs]"],
        ["once"],
    ),
    "joblib is given a frame": (
        "MEM004",
        """
        from joblib import Parallel, delayed
        table = pd.read_csv('big.csv')
        def words(i):
            return table['title'].str.len()[i]
        def numbers(i):
            return table['price'][i]
        GAP(i) for i in range(100))
        """,
        ["Parallel(4)(delayed(words)", "Parallel(4, max_nbytes=None)(delayed(numbers)"],
        ["Parallel(4)(delayed(numbers)", "Parallel(4, prefer='threads')(delayed(words)"],
    ),
}


def warnings(kind, filling):
    before, _, after = textwrap.dedent(KINDS[kind][1]).partition("GAP")
    indent = before.rpartition("\n")[2]
    files = {"main.py": HEADER + before + filling.replace("\n", "\n" + indent) + after}
    if KINDS[kind][0] == "MEM003":
        files["run.sh"] = "torchrun --nproc-per-node 4 main.py"
    found = support.check(files, support.machine(32, gpus=4), sizes=SIZES)
    return [finding.code for finding in found if finding.severity > Severity.NOTE]


@pytest.mark.parametrize(("kind", "fault"), [(k, each) for k in KINDS for each in KINDS[k][2]])
def test_the_fault_is_reported(kind, fault):
    assert warnings(kind, fault) == [KINDS[kind][0]]


@pytest.mark.parametrize(("kind", "cure"), [(k, each) for k in KINDS for each in KINDS[k][3]])
def test_the_cure_is_quiet(kind, cure):
    assert warnings(kind, cure) == []


@pytest.mark.parametrize(
    ("stages", "demands"),
    [
        ("cache()", [4 * 8 * 10**9]),
        ("map(str).cache().shard(4, rank)", [4 * 8 * 10**9]),
        ("shuffle(1_000_000)", [4 * 1_000_000 * 2000]),
        ("shard(4, rank).cache()", []),
        ("cache('/scratch/cache')", []),
        ("cache(sys.stdin.read())", []),
        ("shuffle(10_000)", []),
    ],
)
def test_each_rank_has_its_own_tf_data_cache_and_buffer(stages, demands):
    code = f"""
        import os, sys
        import tensorflow as tf
        rank = int(os.environ["RANK"])
        for batch in tf.data.TFRecordDataset(["big.tfrecord"]).{stages}.batch(8):
            pass
        """
    files = {"main.py": code, "run.sh": "torchrun --nproc-per-node 4 main.py"}
    found = support.check(files, support.machine(gpus=4), sizes=SIZES)
    assert [each.evidence.demand for each in found if each.code == "MEM003"] == demands
