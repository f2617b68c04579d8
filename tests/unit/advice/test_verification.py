"""The fixer against analyses that are scripted, so that each refusal can be met."""

from pathlib import Path

import pytest
from support import project

from perflint.advice.fixing import Analysis, Reading, fix
from perflint.core.events import Edit
from perflint.core.finding import Evidence, Finding, Fix, Label, Severity
from perflint.core.spans import Span
from perflint.project.files import Files


def finding_at(path, line, text, demand=2):
    place = Span(path, line, 1, line, 4)
    fixes = (Fix("", True, (Edit(place, text),)),) if text else ()
    evidence = Evidence(demand, 1, "threads")
    return Finding(
        "CPU001", Severity.WARNING, "m", Label(place, ""), (), evidence, "", "", "", (), fixes
    )


def attempt(texts, calls=None):
    """Each file is a job. A line "bad NEW" is a finding, and other words are what edits break."""
    folder = project(texts)
    stored = {str(Path(folder, name)): text for name, text in texts.items()}

    def reading(path, text):
        lines = text.split("\n")
        found = [
            finding_at(path, number, line[4:].replace("+", "\n"), 2 + text.startswith("more"))
            for number, line in enumerate(lines, 1)
            if line.startswith("bad")
        ]
        skipped = {path: "syntax error"} if "\nbroken" in f"\n{text}" else {}
        jobs, gaps = not text.startswith("lost"), text.startswith("unknown")
        return Reading(frozenset([path]), found, skipped, jobs, gaps)

    def analyse(overlay):
        (calls if calls is not None else []).append(overlay)
        readings = {path: reading(path, text) for path, text in (stored | overlay).items()}
        return Analysis([f for each in readings.values() for f in each.findings], readings)

    return fix(analyse({}).findings, analyse, lambda _: Files(folder))


@pytest.mark.parametrize(
    ("replacement", "reason"),
    [
        ("bad", "the finding remains after the edit"),
        ("ok+bad", "the edit brings a new finding: CPU001 m"),
        ("broken", "the edited file does not parse: syntax error"),
        ("unknown", "a value becomes unknown after the edit"),
        ("lost", "a job can no longer be followed after the edit"),
    ],
)
def test_a_fix_that_is_not_confirmed_is_refused(replacement, reason):
    outcome = attempt({"a.py": f"bad {replacement}\n"})
    assert (outcome.changes, [why for _, why in outcome.refused]) == ([], [reason])
    assert len(outcome.remaining) == 1


def test_a_fix_may_not_make_another_finding_worse():
    outcome = attempt({"a.py": "bad more\nbad\n"})
    assert [why for _, why in outcome.refused] == ["the edit makes a finding worse: CPU001 m"]


def test_one_bad_fix_does_not_hold_up_the_others_of_its_job():
    outcome = attempt({"a.py": "bad two+lines\nbad broken\nbad ok\n"})
    assert [change.new_text for change in outcome.changes] == [
        "two\nlines two+lines\nbad broken\nok ok\n"
    ]
    assert [finding.primary.span.line for finding, _ in outcome.applied] == [1, 3]


def test_more_jobs_take_no_more_analyses():
    def analyses(jobs):
        calls = []
        texts = {f"{n}.py": "bad broken\n" if n % 2 else "bad ok\n" for n in range(jobs)}
        assert len(attempt(texts, calls).applied) == jobs // 2
        return len(calls)

    assert analyses(40) == analyses(2)
