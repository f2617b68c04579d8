"""Runs with their findings and comparisons, ready to be shown."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from perflint.api.configuration import Configuration
from perflint.core.errors import PerflintError
from perflint.core.finding import Finding
from perflint.core.report import Report
from perflint.report.suppressions import suppress
from perflint.runs import sources, storage
from perflint.runs.record import Prediction, Run
from perflint.watch import prediction
from perflint.watch.diagnosis import diagnose
from perflint.watch.diagnosis.case import Case
from perflint.watch.observing.naming import hosts_agent
from perflint.watch.prediction import Row


class Review(NamedTuple):
    case: Case
    report: Report
    comparison: list[Row]
    notes: list[str]  # what was not observed, or has changed since

    @property
    def run(self) -> Run:
        return self.case.run


@dataclass
class Reviewer:
    select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    config: str | None = None
    _configuration: Configuration = field(init=False)

    def __post_init__(self) -> None:
        """Refuses bad settings and unknown rules now, before any job has run."""
        self._configuration = Configuration([], self.select or None, self.ignore, self.config)
        self._configuration.selection(self._configuration.of_folder(os.getcwd()))

    def of_record(self, path: str) -> Review:
        run = storage.load(path)
        changes = sources.relocate(run, path)
        if not run.finished and run.prediction is None:
            changes.append("the record was saved while the job was still running")
        return self.of_run(run, run.command, changes)

    def of_run(self, run: Run, command: Sequence[str], changes: Sequence[str] = ()) -> Review:
        if run.prediction is None:
            self._predict(run, command)
        case = Case(run)
        findings: list[Finding] = suppress(diagnose(case), case.text, (), self._configuration.wants)
        report = Report(run.hardware, findings, [], len(run.sources), 1, run.cwd, case.text)
        return Review(case, report, prediction.compare(run), [*changes, *_notes(case)])

    def _predict(self, run: Run, command: Sequence[str]) -> None:
        try:
            with contextlib.chdir(run.cwd):
                run.prediction = prediction.predict(
                    prediction.trace(command, run.hardware, self.config)
                )
        except (PerflintError, OSError):
            run.prediction = Prediction(doubt="the command could not be traced")
        known = {source.path for source in run.sources}
        places = [
            (entry.path, entry.origin.path if entry.origin else "")
            for entry in run.prediction.entries
        ]
        paths = sorted({path for pair in places for path in pair} - known)
        run.sources += filter(None, map(sources.fingerprint, paths))


def _notes(case: Case) -> list[str]:
    run, notes = case.run, list(case.run.missing)
    hosts = [
        member
        for group in case.groups
        for member in group.members
        if member.inside or (hosts_agent(member.name) and member.ended - member.started > 1)
    ]
    reached = sum(member.inside is not None for member in hosts)
    if reached < len(hosts) and not run.attached:
        notes.append(
            f"the agent ran in {reached} of {len(hosts)} Python and Julia processes; "
            "-I, -E, -S, a replaced PYTHONPATH or a script that starts julia keeps it out"
        )
    if run.prediction and run.prediction.doubt:
        notes.append(f"the plan is incomplete: {run.prediction.doubt}")
    if run.seconds < 2:
        notes.append("a run this short shows little; most rules need two seconds of work")
    return notes
