"""One budget for a root and all that it starts, and no work done twice."""

import pytest
from support import check, jobs, machine, where

from perflint.core.incomplete import incomplete
from perflint.core.job import Cause, walk
from perflint.core.spans import Span
from perflint.core.values import Const, Origin, derived
from perflint.trace.python.machine.budget import Budget
from perflint.trace.python.roots import entry

TRAIN = """
    import sys
    from torch.utils.data import DataLoader
    for batch in DataLoader(range(9999), num_workers=int(sys.argv[1]) if sys.argv[1:] else 20):
        pass
"""


@pytest.fixture
def started(monkeypatch):
    """The programs that were traced, in order."""
    monkeypatch.setenv("PERFLINT_DEBUG", "1")  # keeps the work in this process
    paths, start = [], entry._start
    monkeypatch.setattr(entry, "_start", lambda *given: paths.append(given[2]) or start(*given))
    return paths


def loader_sizes(job):
    groups = (group for _, body in walk(job.body) for group in body.groups)
    return [group.count.value.value for group in groups if group.role == "loader"]


def test_equal_commands_are_traced_once_and_each_still_counts(started):
    files = {"run.sh": "python train.py &\npython train.py &\nwait\n", "train.py": TRAIN}
    (finding,) = check(files, machine(8))
    assert (finding.evidence.demand, len(started)) == (42, 1)


def test_equal_commands_keep_their_own_places_to_edit(started):
    files = {"run.sh": "python train.py 30\npython train.py 30\n", "train.py": TRAIN}
    (job,) = jobs(files)
    groups = (group for _, body in walk(job.body) for group in body.groups)
    places = [where(g.count.value.origin.span) for g in groups if g.role == "loader"]
    assert places == ["run.sh:1", "run.sh:2"]


def test_a_variable_makes_commands_differ(started):
    script = TRAIN.replace("else 20", "else int(os.environ['N'])").replace("sys\n", "os, sys\n")
    (job,) = jobs({"run.sh": "N=2 python train.py\nN=3 python train.py\n", "train.py": script})
    assert loader_sizes(job) == [2, 3]


def test_a_program_that_starts_itself_is_not_followed_round(started):
    calls = "".join(f"subprocess.run([sys.executable, 'again.py', '{n}'])\n" for n in range(5))
    jobs({"again.py": f"import subprocess, sys\n{calls}"})
    assert len(started) == 1 + 5


def test_programs_beyond_the_budget_are_named_and_not_traced(started, monkeypatch):
    monkeypatch.setattr(entry, "START_STEPS", 110_000)
    lines = "".join(f"python train.py {n}\n" for n in range(1, 7))
    (job,) = jobs({"run.sh": lines, "train.py": TRAIN})
    assert loader_sizes(job) == [1, 2, 3]
    (gap,) = incomplete(job).gaps
    assert (gap.cause, where(gap.span)) == (Cause.LIMIT, "run.sh:4")


@pytest.mark.parametrize("line", ["fit {}", "python -m train {}", "bash -c 'cd . && fit {}'"])
def test_a_long_list_of_runs_of_one_program_is_sampled(line, started):
    files = {
        "pyproject.toml": '[project.scripts]\nfit = "train:main"',
        "train.py": TRAIN + "    def main(): ...\n",
        "run.sh": "".join(line.format(n) + "\n" for n in range(1, 31)),
    }
    (job,) = jobs(files, paths=["run.sh"])
    assert loader_sizes(job) == [*range(1, 7), *range(25, 31)]
    assert [gap.cause for gap in incomplete(job).gaps] == [Cause.LIMIT]


def test_julia_programs_draw_on_the_same_budget(monkeypatch):
    monkeypatch.setenv("PERFLINT_DEBUG", "1")
    monkeypatch.setattr("perflint.trace.julia.roots.interpreter._STEPS_FOR_ONE", 1e-6)
    files = {"run.sh": "julia a.jl\npython train.py 2\n", "a.jl": "f(1 + 2)\n", "train.py": TRAIN}
    (job,) = jobs(files)
    assert [(gap.cause, where(gap.span)) for gap in job.gaps] == [(Cause.LIMIT, "run.sh:2")]


def test_a_costly_helper_is_dropped_sooner_among_alternatives_than_in_a_sequence():
    budget, site = Budget(10_000), Span("a.py", 1, 1, 1, 9)
    for arm in range(2):
        for record in budget.admit(len, site, ((1, arm),)):
            record.add(200, fruitful=False)
    assert budget.admit(len, site, ((1, 2),)) is None
    assert budget.admit(len, site, ((1, 0),)) is not None
    assert budget.admit(len, site._replace(line=2), ((1, 2),)) is not None


def test_an_unreadable_program_makes_its_job_incomplete():
    (job,) = jobs({"run.sh": "python train.py\n", "train.py": "def (\n"})
    assert "syntax error at line 1" in incomplete(job).gaps[0].reason


def test_origins_that_share_their_parents_are_compared_in_linear_time():
    def doubled(label):
        value = Const(1, Origin(None, label))
        for _ in range(200):
            value = Const(1, derived(None, value, value))
        return value

    assert len({doubled("a"), doubled("a"), doubled("b")}) == 2
