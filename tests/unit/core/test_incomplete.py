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
