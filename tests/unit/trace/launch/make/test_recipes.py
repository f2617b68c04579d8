"""Makefiles and Procfiles. Where make is installed, it confirms what a recipe runs."""

import shutil
import subprocess

import pytest
import support
from launches import start, starts

from perflint.core.command import Why

RECIPES = [
    ("N = 4\nall:\n\t@python train.py $(N) ${N}", ["4", "4"]),
    ("N ?= 4\nN ?= 5\nall:\n\t-python train.py \\\n\t  $(N)", ["4"]),
    ("A = $(B)\nC := $(B)x\nB = 2\nall: ; python train.py $(A)", ["2"]),
    ("B = 1\nA := $(B)\nB = 2\nA += $(B) # two\nall:\n\tpython train.py $(A)", ["1", "2"]),
    ("N = 1\nall: N = 3\nall: run\nrun:\n\tpython train.py $(N) $@", ["3", "run"]),
    ("ifeq ($(X),)\nN = 1\nelse\nN = 2\nendif\nall:\n\tpython train.py $(N)", ["1"]),
    ("ifdef X\nN = 1\nelse ifneq 'a' 'b'\nN = 2\nendif\nall:\n\tpython train.py $(N)", ["2"]),
    ("N := $(shell expr 2 + 3)\nall:\n\tn=$(N); python train.py $$((n * 2))", ["10"]),
    ("define RUN\npython train.py 7\nendef\nall:\n\t# first\n\t$(RUN)", ["7"]),
    ("G = 0 1 2\r\nall:\r\n\tpython train.py $(words $(G))", ["3"]),
    ("export N = 6\nall:\n\tpython train.py $$N", ["6"]),
    (".ONESHELL:\nall:\n\tn=2\n\tpython train.py $$n", ["2"]),
]


@pytest.mark.parametrize(("text", "args"), RECIPES)
def test_a_recipe_s_arguments(text, args):
    assert start({"Makefile": text}).args == args


@pytest.mark.skipif(not shutil.which("make"), reason="needs make")
@pytest.mark.parametrize(("text", "args"), RECIPES)
def test_make_agrees(text, args):
    folder = support.project({"Makefile": text.replace("python train.py", "echo")})
    run = subprocess.run(["make", "-s"], cwd=folder, capture_output=True, text=True, check=True)
    assert run.stdout.split() == args


@pytest.mark.parametrize(
    ("head", "line", "value", "lost"),
    [
        ("export OMP_NUM_THREADS = 2", "", "2", None),
        ("OMP_NUM_THREADS = 2\nexport OMP_NUM_THREADS", "", "2", None),
        ("include limits.mk\nexport", "", "3", None),
        ("export OMP_NUM_THREADS := $(shell nproc)", "", "32", None),
        ("OMP_NUM_THREADS = 2", "", None, Why.NOT_EXPORTED),
        ("", "export OMP_NUM_THREADS=2", None, Why.CHILD_SHELL),
        (".ONESHELL:", "export OMP_NUM_THREADS=2", "2", None),
    ],
)
def test_what_reaches_a_recipe_s_environment(head, line, value, lost):
    text = f"{head}\nall:\n\t{line}\n\tpython train.py\n"
    found = start({"Makefile": text, "limits.mk": "OMP_NUM_THREADS = 3"})
    assert found.env("OMP_NUM_THREADS") == value
    assert [each.why for each in found.command.env.lost] == ([lost] if lost else [])


@pytest.mark.parametrize(
    ("line", "runs"),
    [
        ("make", [["1", "2"]]),
        ("A=5 B=6 make", [["5", "2"]]),
        ("make first A=5 B=6", [["5", "6"]]),
        ("make -f Makefile second", [["1", "9"]]),
        ("make -n", []),
    ],
)
def test_make_on_a_command_line(line, runs):
    text = "A ?= 1\nB = 2\nfirst:\n\tpython train.py $(A) $(B)\nsecond:\n\t$(MAKE) first B=9\n"
    assert [each.args for each in starts({"run.sh": line, "Makefile": text})] == runs


def test_each_goal_is_a_job_and_a_build_is_none():
    text = "a:\n\tpython main.py\nb: c\nc:\n\tpython main.py\nbuild:\n\t$(MAKE) -j 64 -C src\n"
    found = support.jobs({"Makefile": text, "main.py": "print(1)"})
    assert [job.name for job in found] == ["make a", "make b"]


@pytest.mark.parametrize(
    "text",
    [
        "A = $(A)$(A)\nall:\n\tpython train.py $(A)",
        "all: all\n\t$(MAKE) all\n\t$(MAKE) all\n\tpython train.py $(",
        "include Makefile\nendif\nelse\ndefine \npython:\n\t$",
        "A := xx\n" + "A := $(A)$(A)\n" * 60 + "all:\n\tpython train.py $(A)",
    ],
)
def test_a_makefile_that_never_ends_is_cut_short(text):
    starts({"Makefile": text})


def test_a_finding_points_at_the_variable():
    script = "import sys, torch\ntorch.set_num_threads(int(sys.argv[1]))"
    text = "THREADS ?= 32\nall:\n\tpython main.py $(THREADS)\n"
    (finding,) = support.check({"Makefile": text, "main.py": script})
    span = finding.primary.span
    assert (finding.code, support.where(span), support.marked(span)) == (
        "CPU001",
        "Makefile:1",
        "32",
    )


def test_each_line_of_a_procfile_is_a_job():
    found = starts({"Procfile": "web: gunicorn -w 3 train:app\nclock: python other.py\n"})
    assert [(each.job.name, each.copies) for each in found] == [("web", 3), ("clock", 1)]
