"""Faults of the MEM and GC rules, each beside its cures and the code that only resembles it."""

import textwrap

import pytest
import support

from perflint import Severity

HEADER = """\
import contextlib, gc, itertools, json, os, threading, time
import multiprocessing as mp
import numpy as np
import pandas as pd
import torch
from torch import nn
from torch.utils.data import DataLoader
loader, net = DataLoader(torch.load('small.pt')), nn.Conv1d(3, 3, 3).cuda()
"""
SIZES = {"big.*": {"size": "30 GB"}}
RANKS = {
    "run.sh": "torchrun --nproc-per-node 4 main.py",
    "two.json": '{"zero_optimization": {"stage": 2}}',
    "three.json": '{"zero_optimization": {"stage": 3}}',
}

# The rule, the code with a gap, what makes it faulty, and what leaves it clean.
KINDS = {
    "a pool is made on first use": (
        "GC006",
        """
        class Scorer:
            pool, started, calls = None, False, 0
            def start(self):
                self.pool, self.started = mp.Pool(2), True
            def log(self):
                self.other = mp.Pool(2)
            def run(self, given=None):
                GAP
        scorer = Scorer()
        for _ in range(500):
            scorer.run()
        """,
        [
            "self.start()",
            "if self.calls == 0:\n    self.start()",
            "if self.pool is None:\n    self.log()",
            "if given is None:\n    given = mp.Pool(2)",
            "given = given or mp.Pool(2)",
        ],
        [
            "if self.pool is None:\n    self.start()",
            "if not self.started:\n    self.start()",
            "if getattr(self, 'made', None) is None:\n    self.made = mp.Pool(2)",
            "if 'made' not in self.__dict__:\n    self.made = mp.Pool(2)",
            "self.pool = self.pool or mp.Pool(2)",
            "if hasattr(self, 'made'):\n    pass\nelse:\n    self.made = mp.Pool(2)",
            "if self.calls == 0:\n    self.start()\nself.calls += 1",
            "if 8 > self.calls:\n    self.calls = 8\n    self.start()",
            "self.pool = self.pool if self.pool is not None else mp.Pool(2)",
            "with mp.Pool(1) as isolated:\n    isolated.apply(print)",
        ],
    ),
    "Keras models pile up in one process": (
        "GC006",
        """
        import keras
        class Reset(keras.callbacks.Callback):
            def on_train_end(self, logs=None):
                keras.backend.clear_session()
        def fit(units, callbacks=()):
            keras.Sequential().fit(callbacks=callbacks)
        GAP
        """,
        ["mp.Pool(1).map(fit, range(50))", "for units in range(50):\n    fit(units)"],
        [
            "mp.Pool(1, maxtasksperchild=1).map(fit, range(50))",
            "for units in range(50):\n    fit(units, [Reset()])",
        ],
    ),
    "a TensorFlow graph grows": (
        "GC006",
        """
        import tensorflow.compat.v1 as tf
        session, saver, best = tf.Session(), tf.train.Saver(), tf.argmax(0)
        for _ in range(500):
            GAP
        """,
        ["tf.train.Saver().save(session, 'x')", "tf.argmax(0).eval()"],
        ["saver.save(session, 'x')", "best.eval()"],
    ),
    "a collection is spaced out": (
        "GC003",
        """
        class Countdown:
            left = 500
            def due(self):
                self.left -= 1
                if self.left:
                    return False
                self.left = 500
                return True
        timer, seen, deadline = Countdown(), set(), 500
        for step, batch in enumerate(loader):
            GAP
                gc.collect()
        """,
        ["if step > 0:", "if batch.shape not in seen:"],
        [
            "if timer.due():",
            "if step // 500 != (step - 1) // 500:",
            "if batch.shape not in seen:\n    seen.add(batch.shape)",
            "if step < deadline:\n    continue\ndeadline += 500\nif True:",
        ],
    ),
    "the loop around a collection turns slowly": (
        "GC003",
        """
        data, optimizer = torch.load('x.pt'), torch.optim.SGD(net.parameters())
        for _ in range(300):
            GAP
            gc.collect()
        """,
        [
            "time.sleep(0.01)",
            "for part in range(4):\n    net(data).backward()\noptimizer.step()",
            "for i in range(0, 32, 8):\n    net(data[i]).backward()\noptimizer.step()",
        ],
        [
            "time.sleep(60)",
            "import vision\nvision.Model().train(epochs=100)",
            "threading.Event().wait(60)",
            "for step in range(500):\n    net(data).backward()",
            "for i in range(0, len(data), 8):\n    net(data[i]).backward()\n    optimizer.step()",
            "for i in range(0, 50_000, 100):\n    print(i)",
        ],
    ),
    "something collects while the collector is off": (
        "GC007",
        """
        import lightning
        def sweep():
            while True:
                time.sleep(60)
                gc.collect()
        GAP
        for epoch in range(90):
            for batch in loader:
                net(batch).backward()
        """,
        ["gc.disable()", "gc.set_threshold(0)"],
        [
            "gc.set_threshold(0)\ngc.set_threshold(700, 10, 10)",
            "gc.disable()\nthreading.Thread(target=sweep).start()",
            "was = gc.isenabled()\ngc.disable()\nif was:\n    gc.enable()\nelse:\n    gc.disable()",
            "gc.disable()\nclass Tidy(lightning.Callback):\n"
            "    def on_validation_end(self):\n        gc.collect()\ntidy = Tidy()",
        ],
    ),
    "the collector is switched on for each collection": (
        "GC007",
        """
        gc.disable()
        for epoch in range(90):
            for batch in loader:
                net(batch).backward()
            GAP
        """,
        ["pass"],
        ["gc.enable()\ngc.collect()\ngc.disable()"],
    ),
    "a result is kept": (
        "GC005",
        """
        kept, total, table = [], 0, torch.zeros(9000)
        for i, batch in enumerate(loader):
            out = net(batch)
            GAP
        """,
        [
            "kept.append(nn.Softmax(1)(out))",
            "kept.append(nn.PReLU()(batch))",
            "table[i] = out",
            "if i % 50 == 0:\n    shown = out.item()\nkept.append(out)",
            "kept.append(nn.Sequential(nn.Linear(2, 2), nn.Flatten())(batch))",
            "total = (total * i + out) / (i + 1)",
            "if i % 1000 == 0:\n    kept.clear()\nkept.append(out)",
        ],
        [
            "kept.append(nn.Softmax(1)(out.detach()))",
            "total += nn.MSELoss()(out.detach(), batch)",
            "table[i] = out.detach()",
            "if out.requires_grad:\n    out = out.detach()\nkept.append(out)",
            "kept.append(out)\nkept[-1] = kept[-1].item()",
            "total += out\ntotal.detach_()",
            "kept.clear()\nkept.append(out)",
            "if out.numel() == 1:\n    out = out.item()\nkept.append(out)",
            "if not isinstance(out, float):\n    out = float(out)\nkept.append(out)",
            "kept.append(out.detach() if out.is_cuda else out)",
            "kept.append(nn.Sequential(nn.AvgPool1d(2), nn.Flatten())(batch))",
            "if len(kept) > 50:\n    kept.pop(0)\nkept.append(out)",
            "kept.append(out)\nif len(kept) == 10:\n    break",
        ],
    ),
    "gradients are off": (
        "GC005",
        """
        GAP
            kept = [net(batch) for batch in loader]
        """,
        ["with contextlib.ExitStack():"],
        [
            "with torch.autograd.no_grad():",
            "with torch.autograd.grad_mode.inference_mode():",
            "with contextlib.ExitStack() as stack:\n    stack.enter_context(torch.no_grad())",
            "torch.no_grad().__enter__()\nif True:",
            "if net.apply(lambda layer: layer.requires_grad_(False)):",
            "for weights in net.parameters():\n    weights.detach_()\nif True:",
        ],
    ),
    "one backward pass follows all the batches": (
        "GC005",
        """
        losses = [net(batch) for batch in loader]
        GAP
        """,
        ["torch.save(losses, 'x.pt')", "for batch in loader:\n    batch.loss().backward()"],
        [
            "torch.autograd.backward(losses)",
            "worst = torch.stack(losses).max()\nworst.backward()",
            "import robust\nrobust.mean(losses).backward()",
        ],
    ),
    "a stream collects between shards": (
        "GC003",
        """
        class Stream(torch.utils.data.IterableDataset):
            def __iter__(self):
                for name in os.listdir('shards'):
                    GAP torch.load(name)
                    gc.collect()
        for batch in DataLoader(Stream(), num_workers=2):
            pass
        """,
        ["yield"],
        ["yield from"],
    ),
    "totals are kept by name": (
        "GC005",
        """
        import segmenters
        model, totals = segmenters.Unet(), {}
        optimizer = torch.optim.SGD(model.parameters())
        for batch in loader:
            GAP
        """,
        ["totals['loss'] = totals.get('loss', 0) + model(batch)"],
        [
            "totals['loss'] = totals.get('base', 0) + model(batch)",
            "totals['loss'] = totals.get('loss', 0) + model(batch).item()",
        ],
    ),
    "every epoch parses the same files": (
        "GC002",
        """
        cache = {}
        def read(name):
            return [json.loads(line) for line in open(f'big.{name}')]
        for epoch in range(50):
            for name in os.listdir():
                GAP
        """,
        ["rows = read(name)"],
        [
            "if name in cache:\n    rows = cache[name]\nelse:\n    cache[name] = read(name)",
            "rows = cache.get(name) or cache.setdefault(name, read(name))",
        ],
    ),
    "a wrapped loader is cycled": (
        "GC005",
        "for batch in itertools.cycle(\nGAP):\n    pass",
        ["iter(loader)", "enumerate(loader)"],
        ["itertools.islice(loader, 2)"],
    ),
    "each call defines a jitted function": (
        "GC006",
        """
        import jax
        def update(weights):
            GAP
            def inner():
                return weights
            return inner()
        for _ in range(500):
            update(0)
        """,
        ["@jax.jit"],
        ["@jax.vmap"],
    ),
    "the default device is set": (
        "GC001",
        "torch.set_default_device(\nGAP)\nfor _ in range(500):\n    torch.zeros(4096, 4096)",
        ["'cpu'"],
        ["'cuda'"],
    ),
    "a field is dropped before spawning": (
        "MEM004",
        """
        class Table:
            def __init__(self):
                self.rows = np.load('big.npy')
        if __name__ == '__main__':
            table = Table()
            GAP
            torch.multiprocessing.spawn(print, (table,), 4)
        """,
        ["pass"],
        ["del table.rows"],
    ),
    "a buffer must be a new one": (
        "GC001",
        """
        from concurrent.futures import ThreadPoolExecutor
        class Frame:
            def __init__(self, pixels):
                self.pixels = pixels
        kept, previous, pool, template = [], None, ThreadPoolExecutor(1), torch.zeros(3)
        for _ in range(500):
            GAP
        """,
        ["net(torch.eye(4096))", "net(template.new_zeros(4096, 4096))"],
        [
            "net(torch.eye(4096, 8))",
            "net(template.cuda().new_zeros(4096, 4096))",
            "net(torch.zeros(4096, 4096, requires_grad=True))",
            "net(torch.zeros(4096, 4096).requires_grad_())",
            "net(torch.empty(4096, 4096).normal_())",
            "pool.submit(print, torch.zeros(4096, 4096))",
            "kept = kept + [torch.zeros(4096, 4096)]",
            "current = torch.zeros(4096, 4096)\nnet(previous)\nprevious = current",
        ],
    ),
    "a join is dressed up": (
        "GC004",
        """
        every, token = torch.empty(0), torch.ones(1)
        torch.set_grad_enabled(False)
        for _ in range(500):
            GAP
        """,
        [
            "every = torch.cat([every, token]).detach().cpu()",
            "every = pd.concat([every, token]).reset_index(drop=True)",
            "every = np.insert(every, 0, token)",
            "both = torch.cat([every, token])\nevery = both",
            "token = net(token)\nevery = torch.cat([every, token])",
            "out = net(token).relu()\nevery = torch.cat([every, out])",
        ],
        [
            "every = torch.cat([every, token]).mean(0)",
            "if len(every) > 9:\n    every = every[1:]\nevery = torch.cat([every, token])",
            "every = torch.cat([token, token])\nevery = every.cpu()",
            "both = torch.cat([every, token])\nnet(both)\nevery = both",
            "scores = net(token)\ntoken = scores.argmax(1)\nevery = torch.cat([every, token])",
        ],
    ),
    "each step reads a table": (
        "GC002",
        """
        for i, batch in enumerate(loader):
            GAP
        """,
        ["pd.read_pickle('big.pkl')", "torch.load('big.pt')"],
        ["pd.read_pickle('small.pkl')", "torch.load(f'big.{i}')"],
    ),
    "a cache was filled before the workers started": (
        "MEM005",
        """
        class Images(torch.utils.data.Dataset):
            def __init__(self):
                self.cache = {}
                GAP
            def __getitem__(self, i):
                if i not in self.cache:
                    self.cache[i] = np.load(f'{i}.npy')
                return self.cache[i]
        for batch in DataLoader(Images(), num_workers=4):
            pass
        """,
        ["pass"],
        ["for i in range(2000):\n    self.cache[i] = np.load(f'{i}.npy')"],
    ),
    "the ranks parse a file line by line": (
        "MEM003",
        """
        rank, lines = int(os.environ['RANK']), open('big.jsonl')
        GAP
        """,
        ["rows = [json.loads(line) for line in lines]"],
        [
            "rows = [json.loads(line) for i, line in enumerate(lines) if i % 4 == rank]",
            "rows = [json.loads(line) for line in itertools.islice(lines, rank, None, 4)]",
            "lengths = [len(line) for line in lines]",
        ],
    ),
    "a model is built in shards": (
        "MEM003",
        """
        import deepspeed, transformers
        from transformers.integrations import HfDeepSpeedConfig
        GAP
            model = transformers.AutoModel.from_pretrained('big.model')
        """,
        [
            "if transformers.TrainingArguments('out'):",
            "if transformers.TrainingArguments('out', deepspeed='two.json'):",
        ],
        [
            "with deepspeed.zero.Init():",
            "if transformers.TrainingArguments('out', deepspeed='three.json'):",
            "if HfDeepSpeedConfig({'zero_optimization': {'stage': 3}}):",
            "os.environ['FSDP_CPU_RAM_EFFICIENT_LOADING'] = 'true'\nif True:",
        ],
    ),
}


def warnings(kind, filling):
    code, template, *_ = KINDS[kind]
    before, _, after = textwrap.dedent(template).partition("GAP")
    indent = before.rpartition("\n")[2]
    files = {"main.py": HEADER + before + filling.replace("\n", "\n" + indent) + after}
    files |= RANKS if code == "MEM003" else {}
    found = support.check(files, support.machine(gpus=4), sizes=SIZES)
    return [finding.code for finding in found if finding.severity > Severity.NOTE]


@pytest.mark.parametrize(("kind", "fault"), [(k, each) for k in KINDS for each in KINDS[k][2]])
def test_the_fault_is_reported(kind, fault):
    assert warnings(kind, fault) == [KINDS[kind][0]]


@pytest.mark.parametrize(("kind", "cure"), [(k, each) for k in KINDS for each in KINDS[k][3]])
def test_the_cure_is_quiet(kind, cure):
    assert warnings(kind, cure) == []


@pytest.mark.parametrize(
    ("layer", "batch", "expected"),
    [
        ("nn.Linear(4, 1)", "torch.randn(32, 4)", Severity.NOTE),
        # 128 elements x 256 outputs is just the 32,768 that one thread takes.
        ("nn.Linear(4, 256)", "torch.cat([torch.randn(32, 1) for _ in range(4)])", Severity.NOTE),
        ("nn.Linear(4, 257)", "torch.randn(32, 4)", Severity.ERROR),
        ("nn.Conv1d(4, 1, 1)", "torch.randn(32, 4)", Severity.ERROR),
        ("nn.Linear(4, 1)", "torch.load('x.pt')", Severity.ERROR),
    ],
)
def test_a_pool_sized_for_the_host_is_a_note_for_toy_work(layer, batch, expected):
    code = f"""
        import torch
        from torch import nn
        net = {layer}
        for _ in range(5000):
            net({batch}).sum().backward()
        """
    [finding] = support.check({"main.py": code}, support.machine(32, cpu_quota=4))
    assert (finding.code, finding.severity) == ("CPU004", expected)
