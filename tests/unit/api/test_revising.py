"""An edit costs what it touches, and what is carried over equals what a new trace gives."""

import random
import shutil
from pathlib import Path

import pytest
import support
import yaml

import perflint
from perflint.api import Session
from perflint.api.pool import Pool
from perflint.api.revising import revised
from perflint.api.tasks import Outcome
from perflint.trace.roots import Revision

CASES = sorted((Path(__file__).parents[2] / "cases").glob("*/bad"))
LIBRARY = """\
import gc

def unused():
    return 1

class Steps:
    def idle(self):
        return 2

    def run(self, loader, model):
        for batch in loader:
            model(batch).backward()
            gc.collect()
"""
TRAIN = """\
from torch.utils.data import DataLoader
from library import Steps
Steps().run(DataLoader(range(99999), num_workers=int(input())), lambda batch: batch)
"""


@pytest.fixture
def traced(tmp_path, monkeypatch):
    """The jobs' roots that are traced."""
    monkeypatch.setenv("PERFLINT_CACHE_DIR", str(tmp_path / "cache"))
    roots, run = [], Pool.run

    def noting(self, tasks, *rest):
        roots.extend(Path(t.root.path).name for t in tasks if t.root.role in ("script", "launch"))
        return run(self, tasks, *rest)

    monkeypatch.setattr(Pool, "run", noting)
    return roots


def answers(hardware=None, **options):
    with Session(hardware=hardware or support.machine(), processes=1, **options) as session:
        return session.check(), session.plan().plans


@pytest.mark.parametrize(
    ("old", "new", "line", "again"),
    [
        ("import gc\n", "# one\n# two\nimport gc  # three\n", 15, False),
        ("    return 1\n", "    x = 5\n\n    return x\n", 15, False),
        ("        return 2\n", '        """Two."""\n        return 3\n', 14, False),
        ("            gc.", "            # now\n            gc.", 14, False),
        ("            gc.", "            print()\n            gc.", 14, True),
        ("def unused():", "def unused(x):", 13, True),
        ("import gc\n", "import gc, os\n", 13, True),
        ("()\n            gc.", "(); gc.", 12, True),
    ],
)
def test_only_an_edit_to_what_a_job_read_traces_it_again(
    old, new, line, again, traced, monkeypatch
):
    monkeypatch.chdir(root := support.project({"train.py": TRAIN, "library.py": LIBRARY}))
    perflint.check(hardware=support.machine(), processes=1)
    support.write(root, {"library.py": LIBRARY.replace(old, new)})
    traced.clear()
    report, plans = answers()
    assert traced == ["train.py"] * again
    assert [(f.code, f.primary.span.line) for f in report.findings] == [("GC003", line)]
    assert (report, plans) == answers(cache=False)


def test_a_search_of_uncalled_functions_rests_on_those_that_hold_its_word(traced, monkeypatch):
    library = "def idle():\n    return 1\n\ndef later(settings):\n    return 2\n"
    files = {
        "run.sh": "python train.py --feed_workers 64\n",
        "train.py": "import sys, library, unknown\nunknown.start({'line': sys.argv})\n",
        "library.py": library,
    }
    monkeypatch.chdir(root := support.project(files))
    answers()
    loader = "DataLoader(settings.rows, num_workers=settings.feed_workers)"
    for old, new, again in (("1", "3  # no workers", []), ("2", loader, ["run.sh"])):
        support.write(root, {"library.py": (library := library.replace(old, new))})
        traced.clear()
        cached = answers()
        assert traced == again
        assert cached == answers(cache=False)
    assert [finding.code for finding in cached[0].findings] == ["CPU003"]


def test_a_sentence_that_names_a_moved_line_is_made_again(traced, monkeypatch):
    library = "def settings():\n    found = {'n': 2}\n    found[input()] = 3\n    return found\n"
    train = TRAIN.replace("Steps\n", "settings\n").replace("int(input())", "settings()['n']")
    train = train.replace("Steps().run(", "list(").replace(", lambda batch: batch", "")
    monkeypatch.chdir(root := support.project({"train.py": train, "library.py": library}))
    assert "line 3 " in answers()[0].incomplete[0].gaps[0].reason
    support.write(root, {"library.py": "# moved\n" + library})
    assert "line 4 " in answers()[0].incomplete[0].gaps[0].reason


@pytest.mark.parametrize(
    ("sentence", "is_kept"),
    [
        ("line 3 sets it", False),
        ("see line 3 of a.py", False),
        ("from a.py:3", False),
        ("line 2 sets it", True),
        ("line 3 of README.md is assumed", True),
        ("from run.sh:3, on cuda:3", True),
    ],
)
def test_only_words_that_may_name_a_moved_line_stand_in_the_way(sentence, is_kept):
    outcome = Outcome({}, {"/b.py": sentence}, parts='{"/a.py": ["old", [0]]}')
    revision = Revision("new", [{2: 2, 3: 4}], b"")
    assert (revised(outcome, {"/a.py": revision}) is not None) == is_kept


@pytest.mark.parametrize("case", CASES[::6], ids=lambda case: case.parent.name)
def test_cached_answers_follow_comments_through_a_labelled_project(
    case, tmp_path, traced, monkeypatch
):
    monkeypatch.chdir(root := shutil.copytree(case, tmp_path / "project"))
    profile = tmp_path / "hardware.yaml"
    label = yaml.safe_load((case.parent / "case.yaml").read_text())
    profile.write_text(yaml.safe_dump(label["hardware"]))
    perflint.check(hardware=profile, processes=1)
    traced.clear()
    perflint.plan(hardware=profile, processes=1)
    assert traced == []
    chance = random.Random(0)
    for path in sorted(root.rglob("*.py"))[:3]:
        lines = path.read_text().splitlines(keepends=True)
        lines.insert(chance.randrange(len(lines) + 1), "# a remark\n")
        path.write_text("".join(lines))
        assert answers(profile) == answers(profile, cache=False)
