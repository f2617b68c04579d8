"""How often a line runs, and what a loop carries from one pass to the next."""

import textwrap

import pytest
import support

HEADER = """\
import collections, gc, itertools, time
import numpy as np
import torch
from torch.utils.data import DataLoader
from elsewhere import mystery

loader = DataLoader(mystery.data)
model = torch.nn.Linear(9, 9)
"""


def codes(code):
    findings = support.check({"main.py": HEADER + textwrap.dedent(code)})
    return sorted({finding.code for finding in findings if str(finding.severity) != "note"})


STEP = "for i, x in enumerate(loader):\n"
TRAIN = STEP + " loss = model(x).sum()\n loss.backward()\n"
FIRING = {
    "collection in a helper": ("def f(): gc.collect()\n" + STEP + " f()", "GC003"),
    "collection after a skip": (STEP + " if x is None: continue\n gc.collect()", "GC003"),
    "collection at an interval of one": (
        "n = 1\n" + STEP + " if i % n == 0: gc.collect()",
        "GC003",
    ),
    "collection after warm-up": (STEP + " if i > 10: gc.collect()", "GC003"),
    "collection behind a generator": (
        "def g():\n for x in loader: yield x\nfor x in g(): gc.collect()",
        "GC003",
    ),
    "growth from None": (
        "a = None\n" + STEP + " if a is None:\n  a = x\n else:\n  a = torch.cat([a, x])",
        "GC004",
    ),
    "growth from the first pass": (
        STEP + " if i == 0:\n  a = x\n else:\n  a = torch.cat([a, x])",
        "GC004",
    ),
    "growth in one expression": (
        "a = None\n" + STEP + " a = x if a is None else torch.cat([a, x])",
        "GC004",
    ),
    "growth of a field": (
        "class M:\n def __init__(s): s.a = np.zeros(0)\n def add(s, x): s.a = np.append(s.a, x)\n"
        "m = M()\n" + STEP + " m.add(x)",
        "GC004",
    ),
    "growth over slices of the data": (
        "a, xs = np.zeros(0), np.load('x.npy')\nfor i in range(len(xs)):\n a = np.append(a, xs[i])",
        "GC004",
    ),
    "running total": ("t = 0\n" + TRAIN + " t += loss * 4", "GC005"),
    "total spelt out": ("t = 0\n" + TRAIN + " t = t + loss", "GC005"),
    "list of losses": ("h = []\n" + TRAIN + " h.append(loss)", "GC005"),
    "dictionary of lists": (
        "h = collections.defaultdict(list)\n" + TRAIN + " h['l'].append(loss)",
        "GC005",
    ),
    "meter": (
        "class M:\n def __init__(s): s.t = 0\n def add(s, v): s.t += v\nm = M()\n"
        + TRAIN
        + " m.add(loss)",
        "GC005",
    ),
    "loss of an unknown criterion": (
        "t = 0\n" + STEP + " loss = mystery.f(x)\n loss.backward()\n t += loss",
        "GC005",
    ),
    "outputs with gradients on": ("o = []\n" + STEP + " o.append(model(x).cpu())", "GC005"),
    "records that hold the loss": ("h = []\n" + TRAIN + " h.append({'loss': loss})", "GC005"),
    "long loop without backward": ("t = 0\nfor i in range(999): t += model(mystery.x)", "GC005"),
    "losses by step": ("h = {}\n" + TRAIN + " h[i] = loss", "GC005"),
    "cycle in a zip": ("for a, b in zip(loader, itertools.cycle(loader)): pass", "GC005"),
    "large buffer from a helper": (
        "def f(): return torch.zeros(4096, 4096)\n" + STEP + " f().add_(x)",
        "GC001",
    ),
    "iterator made on each step": (
        "l = DataLoader(mystery.data, num_workers=2)\nfor i in range(5000): next(iter(l))",
        "GC006",
    ),
}


@pytest.mark.parametrize(("code", "expected"), FIRING.values(), ids=FIRING)
def test_fires(code, expected):
    assert codes(code) == [expected]


QUIET = {
    "modulo": STEP + " if i % 100 == 0: gc.collect()",
    "modulo in a variable": STEP + " log = (i + 1) % 50 == 0\n if log: gc.collect()",
    "modulo or the last": STEP + " if i % 50 == 0 or mystery.last: gc.collect()",
    "modulo in a helper": (
        "class T:\n n = 0\n def due(s):\n  s.n += 1\n  return s.n % 50 == 0\nt = T()\n"
        + STEP
        + " if t.due(): gc.collect()"
    ),
    "first step only": STEP + " if i == 0: gc.collect()",
    "on a timer": STEP + " if time.time() - mystery.last > 60: gc.collect()",
    "switched off": "tidy = False\n" + STEP + " if tidy: gc.collect()",
    "unknown switch": STEP + " if mystery.tidy: gc.collect()",
    "once, by a flag": "done = False\n" + STEP + " if not done:\n  gc.collect()\n  done = True",
    "a few batches": STEP + " gc.collect()\n if i >= 5: break",
    "each epoch": "for e in range(500):\n for x in loader: pass\n gc.collect()",
    "retry": "while True:\n try:\n  gc.collect()\n  break\n except OSError:\n  pass",
    "rolling window": "a = torch.zeros(0)\n" + STEP + " a = torch.cat([a, x])[-100:]",
    "flushed buffer": (
        "a = torch.zeros(0)\n"
        + STEP
        + " a = torch.cat([a, x])\n if len(a) > 99: a = torch.zeros(0)"
    ),
    "generation": "t = mystery.t\nfor i in range(999):\n t = torch.cat([t, model(t).detach()])",
    "scores beside generated tokens": (
        "t = s = mystery.t\nfor i in range(999):\n n = model(t).detach()\n"
        " t = torch.cat([t, n])\n s = torch.cat([s, n])"
    ),
    "a model's loop over its inputs": (
        "class N(torch.nn.Module):\n def forward(s, xs):\n  o = xs[0]\n  for x in xs:\n"
        "   o = torch.cat([o, x])\n" + STEP + " N()(x)"
    ),
    "sequence loss sent through unknown code": (
        "t = 0\nfor i in range(999): t += model(mystery.x)\nmystery.scale(t).mean().backward()"
    ),
    "one of many unknown back ends": (
        STEP + " if mystery.a: pass\n elif mystery.b: pass\n elif mystery.c: pass\n"
        " elif mystery.d: gc.collect()"
    ),
    "indices of the least": "o = []\n" + STEP + " o.append(torch.min(model(x), 1)[1])",
    "the latest loss for each name": "h = {}\n" + TRAIN + " h[mystery.name(x)] = loss",
    "a ring of losses": "h = {}\n" + TRAIN + " h[i % 8] = loss",
    "fresh on each pass": STEP + " a = x\n a = torch.cat([a, x])",
    "item": "t = 0\n" + TRAIN + " t += loss.item()",
    "accuracy": "t = 0\n" + TRAIN + " t += (model(x).argmax(1) == x).float().mean()",
    "bounded history": "h = collections.deque(maxlen=9)\n" + TRAIN + " h.append(loss)",
    "accumulated for one backward": "t = 0\n" + STEP + " t += model(x).sum()\nt.backward()",
    "stacked for one backward": (
        "h = []\n" + STEP + " h.append(model(x))\ntorch.stack(h).sum().backward()"
    ),
    "terms of one step": STEP + " t = model(x)\n t += model(x)\n t.backward()",
    "no_grad": "t = 0\nwith torch.no_grad():\n for x in loader: t += model(x)",
    "gradients off": "torch.set_grad_enabled(False)\no = []\n" + STEP + " o.append(model(x))",
    "frozen model": (
        "for p in model.parameters(): p.requires_grad = False\no = []\n"
        + STEP
        + " o.append(model(x))"
    ),
    "cycle of a list": "for x, c in zip(loader, itertools.cycle(['a', 'b'])): pass",
    "kept buffer": "o = []\n" + STEP + " o.append(torch.zeros(4096, 4096))",
    "buffer on the GPU": STEP + " torch.zeros(4096, 4096, device='cuda')",
    "buffer of unknown size": STEP + " torch.zeros(mystery.n, 4096)",
    "iterator made again at its end": (
        "l = DataLoader(mystery.data, num_workers=2)\nit = iter(l)\nfor i in range(5000):\n"
        " try:\n  next(it)\n except StopIteration:\n  it = iter(l)"
    ),
}


@pytest.mark.parametrize("code", QUIET.values(), ids=QUIET)
def test_stays_quiet(code):
    assert codes(code) == []


def test_a_function_that_no_job_calls_is_still_checked():
    library = """
    import gc
    def fit(model, batches):
        for batch in batches:
            model(batch).backward()
            gc.collect()
    """
    findings = support.check({"pkg/__init__.py": "", "pkg/fit.py": library})
    assert [(f.code, support.where(f.primary.span)) for f in findings] == [
        ("GC003", "pkg/fit.py:5")
    ]
