"""A name that may hide a finding shows in the plan. One that hides nothing does not."""

import json

import pytest
import support
from commands import perflint

RANKS = {"run.sh": "torchrun --nproc-per-node 4 main.py"}
HEADER = "import gc, numpy as np, inhouse\n"


def guesses(files):
    (plan,) = support.plans(files, support.machine(gpus=4), sizes={"big.npz": {"size": "30 GB"}})
    return [(support.where(gap.span), gap.reason.split("`")[1]) for gap in plan.guesses]


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("for each in inhouse.layers:\n    gc.collect()", "layers"),
        ("if inhouse.is_main_process():\n    x = np.load('big.npy')", "is_main_process"),
        ("if inhouse.node_id() == 0:\n    x = np.load('big.npy')", "node_id"),
        ("x = np.load('big.npz')['labels']", "labels"),
        ("inhouse.model().freeze_backbone()", "freeze_backbone"),
    ],
)
def test_a_guess_names_its_line(code, name):
    assert guesses({"main.py": HEADER + code, **RANKS}) == [("main.py:2", name)]


@pytest.mark.parametrize(
    "code",
    [
        "for each in inhouse.layers:\n    print(each)",
        "if inhouse.is_main_process():\n    print(1)\nx = np.load('big.npy')",
        "x = np.load('big.npz')['images']",
        "import json\nx = json.load(open('options.json'))['scale']",
    ],
)
def test_a_name_that_hides_nothing_is_no_guess(code):
    assert guesses({"main.py": HEADER + code, **RANKS}) == []


@pytest.mark.parametrize(
    ("stem", "is_small"), [("class_names", True), ("class_images", False), ("seedlings", False)]
)
def test_a_julia_file_is_small_by_its_whole_words(stem, is_small):
    loop = f'for i in 1:5000\n x = deserialize("{stem}.jls")\n println(sum(x))\nend'
    files = {"main.jl": f"using Serialization\n{loop}"}
    assert guesses(files) == ([("main.jl:3", f"{stem}.jls")] if is_small else [])
    assert any(str(each.severity) != "note" for each in support.check(files)) is not is_small


def test_the_plan_prints_it(monkeypatch):
    monkeypatch.chdir(support.project({"main.py": HEADER + "for _ in inhouse.heads: gc.collect()"}))
    reason = "from its name, `heads` is taken for a few parts of a model"
    machine = "--hardware=aws-p4d.24xlarge"
    (line,) = (each for each in perflint("plan", machine).out.splitlines() if reason in each)
    assert line.split()[:2] == ["guess", "main.py:2:"]
    (job,) = json.loads(perflint("plan", machine, "--output-format=json").out)["jobs"]
    assert job["guesses"] == [{"reason": reason, "path": "main.py", "line": 2}]
