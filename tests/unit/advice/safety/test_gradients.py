"""Each precondition alone, on code that need not be traced. `#!` marks the statement that keeps."""

import os

import pytest
from support import files_of

from perflint.advice.safety.gradients import check_detaching
from perflint.advice.safety.names import names_of
from perflint.advice.safety.objection import Objection
from perflint.trace.python.parsing import syntax

HEAD = "import torch\nimport torch.nn.functional as F\nfrom own import helper\n"


def verdict(loop="total += F.mse_loss(a, b)  #!", after="", before="total = 0"):
    body = "".join(f"    {line}\n" for line in loop.split("\n"))
    text = f"{HEAD}{before}\nfor a, b in loader:\n{body}{after}\n"
    files = files_of({"a.py": text})
    names = names_of(os.path.join(files.root, "a.py"), files)
    line = text[: text.index("#!")].count("\n") + 1
    kept = (n for n in names.nodes if isinstance(n, syntax.Update | syntax.Evaluate))
    statement = next(node for node in kept if node.at[0] == line)
    term = statement.value if isinstance(statement, syntax.Update) else statement.value.args[0]
    try:
        check_detaching(names, names.span(statement), names.span(term))
    except Objection as objection:
        return str(objection).partition(" at ")[0]
    return "safe"


@pytest.mark.parametrize(
    "after",
    [
        "print(f'{total / 3:.4f}')",
        "mean = total / 3\nif mean < best:\n    writer.add_scalar('loss', mean)",
        "history = []\nhistory.append(total)\nprint(torch.stack(history).mean().item())",
        "def show(value):\n    print(value)\nshow(total)",
        "helper(total.item(), float(total))",
    ],
)
def test_a_total_that_is_only_read_may_be_detached(after):
    assert verdict(after=after) == "safe"


@pytest.mark.parametrize(
    ("after", "reason"),
    [
        ("if flag:\n    (2 * total).backward()", "may be back-propagated"),
        ("scaler.backward(total)", "may be back-propagated"),
        ("torch.autograd.grad(total, w)", "may be back-propagated"),
        ("def later():\n    total.backward()", "may be back-propagated"),
        ("parts = {'a': total}\nfor p in parts.values(): p.backward()", "may be back-propagated"),
        ("def step(value):\n    value.backward()\nstep(total)", "may be back-propagated"),
        ("helper(total)", "goes to code that may need its gradient"),
        ("state.loss = total", "is stored where other code can reach it"),
        ("def get():\n    return total", "is returned to callers that may need its gradient"),
    ],
)
def test_one_that_may_be_trained_on_may_not(after, reason):
    assert verdict(after=after) == f"what is kept {reason}"


def test_a_list_that_has_another_name_is_not_followed():
    loop = "kept.append(F.mse_loss(a, b))  #!"
    assert verdict(loop, before="kept = []") == "safe"
    assert "other code" in verdict(loop, before="kept = state.losses")


@pytest.mark.parametrize(
    ("step", "is_spent"),
    [
        ("loss.backward()", True),
        ("scaler.scale(loss / 4).backward()", True),
        ("loss.backward(retain_graph=True)", False),
        ("if flag: loss.backward()", False),
        ("loss.backward(); loss = F.l1_loss(a, b)", False),
    ],
)
def test_a_graph_that_each_pass_has_used_up_may_go_anywhere(step, is_spent):
    loop = f"loss = F.mse_loss(a, b)\n{step}\nstate.total += loss  #!"
    assert (verdict(loop) == "safe") is is_spent


@pytest.mark.parametrize(
    ("before", "term", "is_tensor"),
    [
        ("judge = torch.nn.MSELoss().cuda()", "judge(a, b) * len(a)", True),
        ("def f(x):\n    if x: return x.sum()\n    return F.relu(x)", "f(a)", True),
        ("def f(x):\n    if x: return x.sum()\n    return 0.0", "f(a)", False),
        ("", "a.mean() if flag else 0", False),
        ("", "helper(a)", False),
        ("", "parts.get('kl', 0)", False),
        ("extra = 0\nif flag: extra = a.mean()", "extra", False),
    ],
)
def test_the_value_must_be_a_tensor_on_every_path(before, term, is_tensor):
    expected = "safe" if is_tensor else "the value may not always be a tensor"
    assert verdict(f"total += {term}  #!", before=f"total = 0\n{before}") == expected
