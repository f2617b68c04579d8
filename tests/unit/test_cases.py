"""Scores the labelled projects in tests/cases."""

import shutil
from pathlib import Path

import pytest
import yaml

import perflint

CASES = Path(__file__).parents[1] / "cases"
DEMAND_TOLERANCE = 0.15  # a label may or may not count the parent process
LINES_THAT_COUNT = 5  # so that marking a whole function earns nothing


def twins(name):
    cases = sorted(path.parent for path in CASES.glob(f"*/{name}"))
    return pytest.mark.parametrize("case", cases, ids=[case.name for case in cases])


def label_of(case):
    return yaml.safe_load((case / "case.yaml").read_text())


def warnings_in(twin, tmp_path):
    """Checked as a copy, as this repository would otherwise be its project."""
    project = shutil.copytree(twin, tmp_path / "project")
    profile = tmp_path / "hardware.yaml"
    profile.write_text(yaml.safe_dump(label_of(twin.parent)["hardware"]))
    report = perflint.check(project, hardware=profile, processes=1, cache=False)
    assert report.skipped == []
    return [finding for finding in report.findings if finding.severity > perflint.Severity.NOTE]


def lines_marked(finding, project):
    return {
        f"{Path(span.path).relative_to(project).as_posix()}:{line}"
        for span, _ in (finding.primary, *finding.related)
        for line in range(span.line, span.end_line + 1)[:LINES_THAT_COUNT]
    }


@twins("bad")
def test_the_fault_is_caught(case, tmp_path):
    label = label_of(case)
    found = warnings_in(case / "bad", tmp_path)
    hits = [
        finding.evidence
        for finding in found
        if finding.code == label["code"]
        and lines_marked(finding, tmp_path / "project") & set(label["at"])
    ]
    assert hits, [finding.message for finding in found]
    if "demand" in label:
        demand = pytest.approx(label["demand"], rel=DEMAND_TOLERANCE)
        assert any(
            hit.demand == demand and hit.budget == label.get("budget", hit.budget) for hit in hits
        ), hits


@twins("good")
def test_the_sound_project_is_quiet(case, tmp_path):
    assert [finding.message for finding in warnings_in(case / "good", tmp_path)] == []
