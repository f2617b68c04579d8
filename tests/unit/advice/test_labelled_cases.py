"""Recommendations and fixes on the faulty twins of the labelled cases."""

import shutil
from pathlib import Path

import pytest
import yaml

from perflint.advice.edits.applying import spliced, splices
from perflint.advice.edits.source import Source
from perflint.advice.writing import write
from perflint.api import Session
from perflint.core.finding import Severity

CASES = Path(__file__).parents[2] / "cases"
LABELS = {
    path.parent.name: yaml.safe_load(path.read_text()) for path in sorted(CASES.glob("*/case.yaml"))
}
CPU_CASES = [name for name, label in LABELS.items() if label["family"] == "cpu" and "at" in label]


class Twin:
    def __init__(self, name, folder):
        self.project = shutil.copytree(CASES / name / "bad", folder / name)
        self.profile = folder / f"{name}.yaml"
        self.profile.write_text(yaml.safe_dump(LABELS[name]["hardware"]))

    def run(self, method, *arguments):
        options = {"hardware": str(self.profile), "processes": 1, "cache": False}
        with Session([self.project], **options) as session:
            return getattr(session, method)(*arguments)

    def warnings(self):
        return [f.code for f in self.run("check").findings if f.severity > Severity.NOTE]

    def is_cleared_by_fixing(self, unsafe):
        assert self.warnings()
        assert write(self.run("fix", unsafe).changes) == []
        assert self.run("fix", unsafe).changes == []
        return not self.warnings()


NEEDS_A_NEW_FILE = "cpu-deepspeed-hostfile-drops-limit"  # which no edit can make


@pytest.mark.parametrize("name", [name for name in CPU_CASES if name != NEEDS_A_NEW_FILE])
def test_the_plans_recommendations_clear_the_finding(name, tmp_path):
    twin = Twin(name, tmp_path)
    assert twin.warnings()
    plans = twin.run("plan").plans
    edits = [
        edit for plan in plans for entry in plan.recommended for edit in entry.options[0].edits
    ]
    for path in {edit.span.path for edit in edits}:
        text = Path(path).read_text()
        Path(path).write_text(spliced(text, splices(Source(path, text), edits)))
    assert twin.warnings() == []
    demands = {plan.entry: plan.cpu.now.demand for plan in twin.run("plan").plans}
    assert [demands[plan.entry] for plan in plans] == [plan.cpu.after for plan in plans]


def test_advice_in_words_names_the_only_file_that_reaches_the_ranks(tmp_path):
    twin = Twin(NEEDS_A_NEW_FILE, tmp_path)
    (plan,) = twin.run("plan").plans
    actions = {entry.action for entry in plan.recommended}
    assert actions == {"write the line OMP_NUM_THREADS=8 in .deepspeed_env"}  # 64 CPUs / 8 ranks
    Path(twin.project, ".deepspeed_env").write_text("OMP_NUM_THREADS=8\n")
    assert twin.warnings() == []


def test_fixes_clear_two_thirds_of_the_cpu_cases(tmp_path):
    left = [name for name in CPU_CASES if not Twin(name, tmp_path).is_cleared_by_fixing(True)]
    assert len(left) <= len(CPU_CASES) / 3, left


@pytest.mark.parametrize("name", ["core-graph-lazy-formats", "gc-running-loss-keeps-graph"])
def test_safe_fixes_clear(name, tmp_path):
    assert Twin(name, tmp_path).is_cleared_by_fixing(False)
