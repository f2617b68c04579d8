"""Tensors that a loop keeps, or arrays that it extends, under keys and positions."""

import textwrap

import pytest
import support

from perflint import Severity

TRAINING = """\
import horovod.torch as hvd, numpy as np, settings, torch, types
loader, net = torch.utils.data.DataLoader(torch.load('small.pt')), torch.nn.Linear(3, 3).cuda()
kept, slots, parts, whole = {}, [None] * 5000, [], np.zeros(0)
columns, history = {'a': np.zeros(0), 'b': np.zeros(0)}, []
for i, x in enumerate(loader):
    loss = net(x).sum()
"""
STEP = "loss.backward()\n"
RECORD = STEP + "row = {'loss': loss, 'step': i}\nhistory.append(row)\n"
FLUSH = "parts.append(x.numpy())\nif len(parts) {}:\n    whole = np.concatenate([whole, *parts])\n"


def codes(code):
    found = support.check({"main.py": code}, support.machine(32, gpus=1))
    return [each.code for each in found if each.severity > Severity.NOTE]


def in_training(body):
    return codes(TRAINING + textwrap.indent(body, "    "))


@pytest.mark.parametrize(
    "body",
    [
        STEP + "kept[f'step {i}'] = loss",
        STEP + "kept[f'{i:06d}'] = loss",
        STEP + "kept[str(i)] = loss",
        STEP + "kept['step %d' % i] = loss",
        STEP + "kept['step {}'.format(i)] = loss",
        STEP + "name = 'step' + str(i)\nkept[name] = loss",
        STEP + "kept.update({i: loss})",
        STEP + "kept.update({f'step {i}': loss})",
        STEP + "kept.setdefault(i, loss)",
        STEP + "slots[i] = loss",
        STEP + "history.append(hvd.allreduce(loss))",
        RECORD + "row['step'] = 0",
        RECORD + "other = {'loss': loss}\nother['loss'] = loss.item()",
    ],
)
def test_a_graph_is_kept_for_each_step(body):
    assert in_training(body) == ["GC005"]


@pytest.mark.parametrize(
    "body",
    [
        STEP + "kept[f'step {i}'] = loss.item()",
        STEP + "kept[f'slot {i % 4}'] = loss",
        STEP + "kept[f'{settings.task(i)}'] = loss",
        STEP + "task = settings.task(i)\nkept[f'loss/{task}'] = loss",
        STEP + "kept.update({settings.task(i): loss})",
        STEP + "slots[i % 10] = loss",
        "for n, out in enumerate(net(x)):\n    kept[f'head {n}'] = out.mean()\n" + STEP,
        STEP + "slots[min(i, 3)] = loss",
        STEP + "kept[f'at {i}'] = loss\nkept[f'at {i}'] = loss.item()",
        STEP + "row = {'a': {'b': loss}}\nhistory.append(row)\nrow['a']['b'] = loss.item()",
        STEP + "for n, part in enumerate(x):\n    kept[f'part {n}'] = net(part)",
        STEP + "slots[i] = loss\nslots[i] = slots[i].item()",
        STEP + "kept[i] = loss\nkept[i] = loss.detach()",
        STEP + "slots[i] = loss\nslots[i - 1] = None",
        STEP + "history.append(hvd.allreduce(loss.detach()))",
        "outs = [None] * 500\nfor t in range(500):\n    outs[t] = net(x)\n"
        "torch.stack(outs).sum().backward()",
        "outs = {}\nfor t in range(500):\n    outs.update({f'at {t}': net(x)})\n"
        "sum(outs.values()).backward()",
        RECORD + "row['loss'] = loss.item()",
        RECORD + "history[-1]['loss'] = loss.item()",
        RECORD + "row.update(loss=float(loss))",
        RECORD + "row.pop('loss')",
        RECORD + "del row['loss']",
        RECORD + "for name in row:\n    row[name] = float(row[name])",
        STEP
        + "row = types.SimpleNamespace(loss=loss)\nhistory.append(row)\nrow.loss = loss.item()",
        STEP + "row = [i, loss]\nhistory.append(row)\nrow[1] = loss.item()",
    ],
)
def test_no_graph_is_kept(body):
    assert in_training(body) == []


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("columns = {k: np.concatenate([columns[k], x[k]]) for k in columns}", ["GC004"]),
        ("columns = {k: np.append(v, x[k]) for k, v in columns.items()}", ["GC004"]),
        ("columns = {k: np.append(v, x[k])[-50:] for k, v in columns.items()}", []),
        ("columns = {k: np.append(v[1:], x[k]) for k, v in columns.items()}", []),
        ("columns = {k: np.append(x[k], x[k]) for k in columns}", []),
        ("columns = {k: np.append(v, x[k]) for k, v in columns.items()}\nnet(**columns)", []),
        ("columns = dict(a=x)\ncolumns = {k: np.append(v, x) for k, v in columns.items()}", []),
        (FLUSH.format("== 1000") + "    parts.clear()", []),
        (FLUSH.format(">= 1000") + "    parts = []", []),
        (FLUSH.format(">= 1000") + "    del parts[:]", []),
        (FLUSH.format("> 0") + "    parts.clear()", ["GC004"]),
    ],
)
def test_growth(body, expected):
    assert in_training(body) == expected


@pytest.mark.parametrize(
    ("size", "expected"), [("1000", []), ("settings.size", []), ("2", ["GC004"])]
)
def test_pieces_are_joined_when_a_list_is_full(size, expected):
    body = FLUSH.format(f"== {size}") + "    parts.clear()"
    header = "import numpy as np, settings\nparts, whole = [], np.zeros(0)\n"
    header += "for i in range(50_000):\n    x = settings.read(i)\n"
    assert codes(header + textwrap.indent(body, "    ")) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("jax.jit(jax.vjp(f, x)[1])(x)", ["GC006"]),
        ("y, push, aux = jax.linearize(f, x, has_aux=True); jax.jit(push)(x)", ["GC006"]),
        ("jax.jit(jax.jacrev(f))(x)", ["GC006"]),
        ("jax.vjp(f, x)[1](x)", []),
        ("jax.jit(pull)(x)", []),
        ("session.run(tf.train.exponential_decay(0.1, x, 10, 0.9))", ["GC006"]),
        ("session.run(tf.nn.top_k(x))", ["GC006"]),
        ("tf.nn.top_k(x)", []),
    ],
)
def test_programs_made_for_each_step(line, expected):
    header = "import jax, tensorflow.compat.v1 as tf\nfrom settings import f\n"
    header += "session, pull = tf.Session(), jax.vjp(f, 0)[1]\n"
    assert codes(f"{header}for x in range(5000):\n    {line}") == expected
