"""A report as it may be shown: without secrets, and with the source lines that it marks."""

import json
import os
from dataclasses import dataclass
from functools import cached_property

from perflint.checks.merge import folded
from perflint.core.finding import Finding, Severity, Skipped
from perflint.core.incomplete import Incomplete
from perflint.core.own_files import shown_path
from perflint.core.report import Report
from perflint.core.spans import Span
from perflint.core.units import plural
from perflint.hardware.profiles import describe_all
from perflint.report.redact import redact_error, redacted
from perflint.report.sanitise import plain
from perflint.report.sources import Sources
from perflint.report.style import Style


@dataclass(frozen=True)
class View:
    report: Report
    style: Style = Style(False)  # noqa: RUF009 (immutable)
    width: int = 120
    baselined: int = 0  # findings left out because the baseline accepts them
    fixed: int = 0  # findings that this run fixed

    @cached_property
    def findings(self) -> list[Finding]:
        return [redacted(finding, self.sources) for finding in folded(self.report.findings)]

    @cached_property
    def skipped(self) -> list[Skipped]:
        return [Skipped(path, redact_error(reason, path)) for path, reason in self.report.skipped]

    @cached_property
    def incomplete(self) -> list[Incomplete]:
        return [redacted(job, self.sources) for job in self.report.incomplete]

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.report.text)

    @cached_property
    def repository(self) -> str:
        """The folder that a code host's paths start from, whatever the working directory."""
        workspace = os.environ.get("GITHUB_WORKSPACE") or os.environ.get("CI_PROJECT_DIR")
        folder = self.report.root
        while folder != os.path.dirname(folder):
            if os.path.isdir(os.path.join(folder, ".git")):
                return folder
            if workspace and os.path.realpath(workspace) == os.path.realpath(folder):
                return folder
            folder = os.path.dirname(folder)
        return os.getcwd()

    def where(self, span: Span, start: str | None = None) -> str:
        """Such as "train.py:26:82", or "train.ipynb:cell 3:2:1"."""
        path = plain(shown_path(span.path, start))
        spot = self.sources.notebook_spot(span)
        if spot is None:
            return f"{path}:{span.line}:{span.column}"
        return f"{path}:cell {spot.row.cell}:{spot.row.number}:{spot.offset + 1}"

    def closing_line(self) -> str:
        report = self.report
        severities = [finding.severity for finding in self.findings]
        counts = [
            plural(severities.count(severity), str(severity))
            for severity in reversed(Severity)
            if severity in severities
        ]
        outcome = counts or ["no findings"]
        for count, what in ((self.fixed, "fixed"), (self.baselined, "in the baseline")):
            if count:
                outcome.append(f"{count} {what}")
        if report.incomplete:
            outcome.append(f"{plural(len(report.incomplete), 'job')} incomplete")
        if report.skipped:
            outcome.append(f"{plural(len(report.skipped), 'file')} skipped")
        if report.excluded:
            outcome.append(f"{plural(len(report.excluded), 'path')} excluded by the settings")
        machines = describe_all(report.machines or [report.hardware])
        return (
            f"Checked {plural(report.files_checked, 'file')} and "
            f"{plural(report.jobs_checked, 'job')} against {plain(machines)}: "
            f"{', '.join(outcome)}."
        )


def details(finding: Finding) -> list[tuple[str, str]]:
    """The arithmetic, assumptions and advice, each with its heading."""
    lines = [
        ("holds on", where_it_holds(finding)),
        ("demand", finding.demand),
        ("budget", finding.budget),
        ("cost", finding.cost.text if finding.cost else ""),
        *(("assumed", assumption) for assumption in finding.assumptions),
        ("help", finding.advice),
    ]
    return [(heading, text) for heading, text in lines if text]


def where_it_holds(finding: Finding) -> str:
    """Nothing, if there was only one machine."""
    if len(finding.judged_on) < 2:
        return ""
    clear = ", ".join(name for name in finding.judged_on if name not in finding.machines)
    return ", ".join(finding.machines) + (f"; not on {clear}" if clear else "")


def explained(finding: Finding) -> str:
    """A finding in plain lines, for a format that has one field for all of it."""
    lines = [finding.message, *(f"{heading}: {text}" for heading, text in details(finding))]
    return "\n".join(map(plain, lines))


def to_json(document: object) -> str:
    """ASCII only, so that no text can act on a terminal or on a CI runner that logs it."""
    return json.dumps(document, indent=2).replace("##[", "##\\u005b") + "\n"
