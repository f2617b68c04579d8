"""`perflint check`: from its arguments to a report and an exit status."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from importlib import import_module
from typing import TYPE_CHECKING

from perflint.api import Session
from perflint.cli import terminal
from perflint.cli.baselines import Baselines
from perflint.cli.output_files import refuse_source
from perflint.core.finding import Finding, Severity
from perflint.core.report import Report
from perflint.project.disk import is_within
from perflint.report.selection import Selection
from perflint.report.view import View
from perflint.settings import Settings

if TYPE_CHECKING:
    from perflint.advice.fixing import Outcome

_FOR_PEOPLE = ("full", "concise", "github")


@dataclass(frozen=True)
class Request:
    paths: tuple[str, ...]
    unsaved: dict[str, str]
    command: str | None
    hardware: tuple[str, ...]
    output_format: str
    output_file: str | None
    sarif_file: str | None
    select: tuple[str, ...]
    ignore: tuple[str, ...]
    fail_on: str | None
    fail_on_incomplete: bool | None
    exit_zero: bool
    baseline: str | None
    update_baseline: bool
    no_baseline: bool
    fix: bool
    unsafe_fixes: bool
    diff: bool
    strict: bool
    runs: tuple[str, ...]
    config: str | None
    jobs: int | None
    no_cache: bool


def run(request: Request) -> int:
    fixed, all_written, outcome = 0, True, None
    with terminal.progress() as progress, _session(request, progress) as session:
        found = session.check()
        for output in filter(None, (request.output_file, request.sarif_file)):
            if os.path.isfile(output):
                refuse_source(output, session.inputs())
        if request.fix or request.diff:
            new = set(_new_findings(found, request, session))
            outcome = session.fix(request.unsafe_fixes, only=new.__contains__)
            foreseen = None if request.diff else _once_written(outcome, session, found)
    if outcome is not None:
        from perflint.cli import fixes

        if request.diff:
            fixes.preview(outcome, request.output_file)
        else:
            fixed, all_written = fixes.apply(outcome)
            found = foreseen if foreseen and all_written else _check(request)
    terminal.name_skipped(found.skipped)
    report = _against_baseline(found, request, session)
    if not request.diff:
        _show(
            View(report, baselined=len(found.findings) - len(report.findings), fixed=fixed), request
        )
    if not all_written or (request.strict and report.skipped):
        return terminal.WRONG_CALL
    threshold = Severity[request.fail_on.upper()] if request.fail_on else session.settings.fail_on
    fails = any(finding.severity >= threshold for finding in report.findings)
    chosen = request.fail_on_incomplete
    if session.settings.fail_on_incomplete if chosen is None else chosen:
        fails |= bool(report.incomplete)
    return terminal.FOUND if fails and not request.exit_zero else terminal.CLEAN


def _session(request: Request, progress: terminal.Progress | None) -> Session:
    return Session(
        request.paths,
        hardware=request.hardware,
        command=request.command,
        unsaved=request.unsaved,
        select=request.select or None,
        ignore=request.ignore,
        runs=request.runs,
        config=request.config,
        processes=request.jobs,
        cache=not request.no_cache,
        progress=progress,
    )


def _check(request: Request) -> Report:
    with terminal.progress() as progress, _session(request, progress) as session:
        return session.check()


def _once_written(outcome: Outcome, session: Session, before: Report) -> Report | None:
    """The report on the fixed texts, which have been traced already.

    None if it takes in other jobs that read an edited file, which were not asked about.
    """
    session.set_unsaved({change.path: change.new_text for change in outcome.changes})
    after = session.check()
    return after if after.jobs_checked == before.jobs_checked else None


def _is_given(path: str, request: Request) -> bool:
    return any(is_within(path, os.path.abspath(given)) for given in request.paths or ["."])


def _new_findings(report: Report, request: Request, session: Session) -> list[Finding]:
    if request.no_baseline:
        return report.findings
    baselines = Baselines(report, session.settings, request.baseline, nested=request.config is None)
    return baselines.new_findings(session.check_on, may_lack=request.update_baseline)


def _against_baseline(report: Report, request: Request, session: Session) -> Report:
    if not request.update_baseline:
        return replace(report, findings=_new_findings(report, request, session))
    selection = Selection(Settings(session.settings.root), request.select, request.ignore)
    Baselines(report, session.settings, request.baseline, nested=request.config is None).update(
        lambda code, file: selection.wants(code, file) and _is_given(file, request)
    )
    return replace(report, findings=[])


def _show(view: View, request: Request) -> None:
    if request.output_file is None:
        view = replace(view, style=terminal.stdout_style(), width=terminal.stdout_width())
    text = _render(request.output_format, view)
    if request.output_format in _FOR_PEOPLE:
        text += view.closing_line() + "\n"
    _deliver(text, request)
    if request.output_file is not None:
        terminal.complain(view.closing_line())
    if request.sarif_file is not None:
        terminal.write_file(request.sarif_file, _render("sarif", view))
    if request.output_format == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        from perflint.report import github

        terminal.write_file(summary, github.summary(view), mode="a")


def _render(output_format: str, view: View) -> str:
    module = "json_report" if output_format == "json" else output_format
    return str(import_module(f"perflint.report.{module}").render(view))


def _deliver(text: str, request: Request) -> None:
    if request.output_file is None:
        terminal.emit(text)
    else:
        terminal.write_file(request.output_file, text)
