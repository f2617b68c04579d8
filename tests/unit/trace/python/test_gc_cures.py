"""Spellings of the allocation and collection faults, each beside those of its cure."""

import re
import textwrap

import pytest
import support

HEADER = """\
import collections, gc, glob, itertools, json, os, pickle, signal, subprocess, threading, typing
import numpy as np, torch
import elsewhere
"""
TRAINING = """\
model = torch.nn.Linear(512, 512)
optimiser = torch.optim.SGD(model.parameters(), lr=0.1)
loader = torch.utils.data.DataLoader(torch.load("data.pt"), batch_size=32)
"""
RECORDS = """\
Row = collections.namedtuple("Row", "step loss")
class Typed(typing.NamedTuple):
    step: int
    loss: object
log, table = [], {}
"""
SIZES = {"big.json": {"records": 4_000_000}, "parts/*.pkl": {"records": 100_000}}

# The rule, the code with a gap, the fillers that fire, and those that stay quiet.
KINDS = {
    "the losses of micro-batches go with their step": (
        "GC005",
        TRAINING
        + """\
losses = []
for batch in loader:
    GAP
    for start in range(0, elsewhere.size, elsewhere.part):
        loss = model(batch[start]).sum()
        loss.backward()
        losses.append(loss)
    optimiser.step()
""",
        ["pass"],
        ["losses = []"],
    ),
    "an optimiser runs its closure": (
        "GC003",
        """
        def closure():
            gc.collect()
        optimiser = torch.optim.LBFGS(elsewhere.parameters)
        for step in range(600):
            GAP
        """,
        ["optimiser.step(closure)", "optimiser.step(closure=closure)"],
        ["optimiser.step()", "optimiser.step(elsewhere.closure)"],
    ),
    "entering a graph does not empty it": (
        "GC006",
        """
        import tensorflow.compat.v1 as tf
        graph = tf.Graph()
        for step in range(100_000):
            with GAP.as_default():
                tf.Session().run(tf.nn.softmax(elsewhere.logits))
        """,
        ["graph"],
        ["tf.Graph()"],
    ),
    "annotated matrices are joined": (
        "GC004",
        """
        import anndata
        whole = elsewhere.first()
        for number in range(500):
            GAP
        """,
        ["whole = anndata.concat([whole, elsewhere.read(number)])"],
        ["whole = anndata.concat([elsewhere.first(), elsewhere.read(number)])"],
    ),
    "a loop ends when nothing is left": (
        "GC003",
        """
        def fill():
            for slot in range(32):
                if not elsewhere.read():
                    return slot
            return 32
        while True:
            GAP
            gc.collect()
        """,
        ["read = fill()\nif read == 0: break", "rows = list(open('a'))\nif len(rows) == 0: break"],
        ["question = input()", "subprocess.run(['ffmpeg'])", "os.system('ffmpeg')"],
    ),
    "a library runs the epoch": (
        "GC003",
        TRAINING + "for epoch in range(300):\n    GAP\n    gc.collect()",
        [
            "elsewhere.train_step(model)",
            "model.train()",
            "subprocess.run(['nvidia-smi'])\nmodel(torch.ones(512)).sum().backward()",
        ],
        ["elsewhere.train_one_epoch(model)", "elsewhere.go(model, loader)", "elsewhere.train()"],
    ),
    "a deadline moves on": (
        "GC003",
        """
        due = 100
        for step in range(5000):
            if step >= due:
                gc.collect()
                GAP
        """,
        ["pass"],
        ["due += 100", "due *= 2"],
    ),
    "a chore waits in its test": (
        "GC003",
        "stop = threading.Event()\nwhile not stop.wait(GAP):\n    gc.collect()",
        ["0.01"],
        ["60", "timeout=60"],
    ),
    "something else collects": (
        "GC007",
        TRAINING
        + textwrap.dedent("""
        def sweep():
            gc.collect()
        def tick():
            sweep()
            threading.Timer(60, tick).start()
        GAP
        gc.disable()
        for batch in loader:
            model(batch).sum().backward()
        """),
        ["pass", "sweep()", "signal.signal(signal.SIGTERM, print)"],
        [
            "tick()",
            "signal.signal(signal.SIGALRM, lambda *_: sweep())",
            "elsewhere.every(5).minutes.do(gc.collect)",
        ],
    ),
    "the heap is cleared": (
        "GC002",
        """
        heap = json.load(open("big.json"))
        GAP
        for path in glob.glob("parts/*.pkl"):
            trees = pickle.load(open(path, "rb"))
        """,
        ["pass", "rows = list(heap)\nheap.clear()", "if os.environ.get('X'): heap.clear()"],
        ["heap.clear()", "del heap[:]", "heap[:] = []"],
    ),
    "the end of an accumulator is read": (
        "GC004",
        "take, n = np.zeros(480), 0\nfor piece in elsewhere.pieces():\n    n += 1\n    GAP",
        [
            "take[-9:] *= 0.5\ntake = np.concatenate([take, piece])",
            "take = np.append(take, piece + take[-1])",
            "mix = take[-9:] + piece[:9]\ntake = np.concatenate([take[:-9], mix, piece[9:]])",
        ],
        [
            "last = take[-9:]\nnew = elsewhere.predict(last)\ntake = np.append(take, new)",
            "take = np.concatenate([piece, take[:-9]])",
            "if n >= take.shape[0]: take = np.concatenate([take, np.zeros(take.shape)])",
        ],
    ),
    "a frame is tidied or glanced at": (
        "GC004",
        """
        import pandas as pd
        rows = pd.DataFrame()
        for i in range(5000):
            rows = pd.concat([rows, elsewhere.read(i)])
            GAP
        """,
        [
            "rows = rows.reset_index(drop=True)",
            "rows.reset_index(drop=True, inplace=True)",
            "print(rows.tail())",
            "if elsewhere.done():\n    rows.to_csv('all.csv')\n    break",
        ],
        ["rows = rows.tail(50)", "elsewhere.refit(rows.copy())"],
    ),
    "a longer list reaches backward() later": (
        "GC005",
        TRAINING + "terms = []\nfor x in loader:\n    terms = terms + [model(x).sum()]\nGAP",
        ["pass"],
        ["torch.stack(terms).sum().backward()", "sum(terms).backward()"],
    ),
    "the loop is over an action space": (
        "GC004",
        """
        env, joined = elsewhere.make(), np.zeros(0)
        for i in range(GAP):
            joined = np.concatenate((joined, env.part(i)))
        """,
        ["env.rows"],
        ["env.action_space[0].shape"],
    ),
    "the first pass starts afresh": (
        "GC004",
        """
        for step in range(5000):
            for i in range(elsewhere.num_heads):
                piece = elsewhere.part(i)
                GAP
        """,
        ["if step == 0: whole = piece\nelse: whole = np.concatenate((whole, piece))"],
        [
            "if i == 0: whole = piece\nelse: whole = np.concatenate((whole, piece))",
            "if i > 0: whole = np.concatenate((whole, piece))\nelse: whole = piece",
            "whole = piece if not i else np.concatenate((whole, piece))",
        ],
    ),
    "a record holds the loss": (
        "GC005",
        TRAINING
        + RECORDS
        + textwrap.dedent("""
        replay, recent = collections.deque(maxlen=10**6), collections.deque(maxlen=100)
        unknown = collections.deque(maxlen=elsewhere.size())
        for i, batch in enumerate(loader):
            loss = model(batch).sum()
            loss.backward()
            GAP
        """),
        [
            "log.append(Row(i, loss))",
            "log.append(Typed(i, loss))",
            "log.append({'train': {'loss': [loss]}})",
            "table[i] = {'loss': loss}",
            "replay.append((i, loss))",
            "table['train', i] = loss",
            "log = log + [loss]",
            "log = [*log, Row(i, loss)]",
        ],
        [
            "log.append(Row(i, loss.item()))",
            "table[i % 10] = {'loss': loss}",
            "recent.append((i, loss))",
            "log = log[-5:] + [loss]",
            "log = log + [loss]\nlog = log[-5:]",
            "log = log + [loss]\nif len(log) > 5: log.pop(0)",
            "unknown.append((i, loss))",
        ],
    ),
    "records reach backward() later": (
        "GC005",
        TRAINING
        + RECORDS
        + textwrap.dedent("""
        for i, batch in enumerate(loader):
            log.append(Typed(i, model(batch).sum()))
        GAP
        """),
        ["pass"],
        ["sum(row.loss for row in log).backward()", "sum(x for _, x in log).backward()"],
    ),
    "inference runs for an unknown time": (
        "GC005",
        """
        model, kept = torch.nn.Linear(512, 512), []
        GAP:
            kept.append(model(torch.randn(100, 512)))
        """,
        ["while len(kept) < 5000", "for path in glob.glob('*.png')", "for _ in itertools.count()"],
        ["while len(kept) < 10", "for _ in elsewhere.members()"],
    ),
}


def warnings(kind, filler):
    code = re.sub(
        r"(?m)^( *)(.*)GAP",
        lambda line: line[1] + line[2] + filler.replace("\n", "\n" + line[1]),
        textwrap.dedent(KINDS[kind][1]),
    )
    findings = support.check({"main.py": HEADER + code}, sizes=SIZES)
    return {each.code for each in findings if str(each.severity) != "note"}


@pytest.mark.parametrize(("kind", "fault"), [(k, each) for k in KINDS for each in KINDS[k][2]])
def test_the_fault_is_reported(kind, fault):
    assert warnings(kind, fault) == {KINDS[kind][0]}


@pytest.mark.parametrize(("kind", "cure"), [(k, each) for k in KINDS for each in KINDS[k][3]])
def test_the_cure_is_quiet(kind, cure):
    assert warnings(kind, cure) == set()
