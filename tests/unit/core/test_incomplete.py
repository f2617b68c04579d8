from textwrap import dedent

import pytest
from support import jobs, machine, plans, where

from perflint.core.incomplete import gaps_of, incomplete
from perflint.core.job import Cause
from perflint.report.plans.content import Plans
from perflint.report.plans.entries import plan_entries
from perflint.report.plans.text import render_plans

LOADER = """
    import sys
    import numpy as np
    from torch.utils.data import DataLoader
    rows = np.load("rows.npy")
    for batch in DataLoader(rows, num_workers=int(sys.argv[1])):
        batch.cuda()
    """


def project(line):
    return {"run.sh": f"#!/bin/bash\n{line}\n", "train.py": LOADER}


@pytest.mark.parametrize(
    ("line", "cause", "place"),
    [
        ("python elsewhere.py", Cause.PROGRAM, "run.sh:2"),
        ('python train.py "$(./choose)"', Cause.COUNT, "train.py:5"),
        ('mpirun -n "$(./choose)" python train.py 2', Cause.COUNT, "run.sh:2"),
    ],
)
def test_what_makes_a_job_incomplete(line, cause, place):
    (job,) = jobs(project(line), paths=["run.sh"])
    (gap,) = incomplete(job).gaps
    assert (gap.cause, where(gap.span)) == (cause, place)
    assert gap.hint


@pytest.mark.parametrize(
    ("program", "causes"),
    [
        ("import acme\nacme.Trainer(epochs=3).train()\n", [Cause.LIBRARY]),
        ("from acme.tools import train_model\ntrain_model('a.yaml')\n", [Cause.LIBRARY]),
        ("import acme.cli\nacme.cli.main()\n", [Cause.LIBRARY]),
        ("import importlib\nimportlib.import_module(input()).go()\n", [Cause.PROGRAM]),
        ("import acme, json\nacme.main(json.load(open('a.json')))\n", [Cause.LIBRARY]),
        ("import json\n__import__(json.load(open('a.json'))['module']).go()\n", [Cause.PROGRAM]),
        ("import acme\nacme.log('done')\n", []),
        ("import wandb, subprocess\nwandb.run()\nsubprocess.run(['ls'])\n", []),
        (f"import acme\nacme.Net().train()\n{dedent(LOADER)}", []),
        (f"import importlib\nimportlib.import_module(input())\n{dedent(LOADER)}", []),
    ],
)
def test_only_the_main_work_is_missed_in_unknown_code(program, causes):
    (job,) = jobs({"run.sh": "python train.py 2\n", "train.py": program})
    assert [gap.cause for gap in gaps_of(job) if gap.cause is not Cause.ASIDE] == causes


def test_a_registry_that_an_import_fills_is_not_the_main_work():
    registry = "import importlib\ndef fill():\n    importlib.import_module(input())\nfill()\n"
    files = {"run.sh": "python main.py\n", "main.py": "import registry\n", "registry.py": registry}
    (job,) = jobs(files, paths=["run.sh"])
    assert [gap.cause for gap in gaps_of(job)] == [Cause.ASIDE]


def test_a_limit_is_reported_at_the_first_call_that_it_stopped():
    chain = "".join(f"def f{n}(): f{n + 1}()\n" for n in range(50))
    (job,) = jobs({"deep.py": f"{chain}f0()\n"})
    (gap,) = incomplete(job).gaps
    assert (gap.cause, where(gap.span)) == (Cause.LIMIT, "deep.py:40")


def test_an_unknown_size_leaves_a_job_complete():
    (plan,) = plans(project("torchrun --nproc-per-node 2 train.py 2"))
    assert [gap.cause for gap in plan.unresolved] == [Cause.ASIDE]
    assert plan_entries([plan])[0]["complete"] is True


def test_a_followed_job_has_no_gaps():
    (job,) = jobs(project("python train.py 2"))
    assert (gaps_of(job), incomplete(job)) == ([], None)


def test_an_incomplete_plan_puts_its_count_first_and_never_fits():
    (plan,) = plans(project('torchrun --nproc-per-node 2 train.py "$(./choose)"'))
    assert [gap.cause for gap in plan.unresolved] == [Cause.COUNT, Cause.ASIDE]
    assert plan_entries([plan])[0]["complete"] is False
    text = render_plans(Plans([plan], [machine()]), colour=False)
    assert "fits" not in text
    assert text.endswith(": 1 incomplete.\n")
