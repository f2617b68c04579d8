"""`perflint check`: from its arguments to a report and an exit status."""

import os
from dataclasses import dataclass, replace
from importlib import import_module

from perflint.api import Session
from perflint.cli import terminal
from perflint.cli.baselines import Baselines
from perflint.core.finding import Severity
from perflint.core.report import Report
from perflint.project.disk import is_within
from perflint.report.selection import Selection
from perflint.report.view import View
from perflint.settings import Settings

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
    config: str | None
    jobs: int | None
    no_cache: bool


def run(request: Request) -> int:
    fixed, all_written = 0, True
    if request.fix or request.diff:
        from perflint.cli import fixes

        with terminal.progress() as progress, _session(request, progress) as session:
            outcome = session.fix(request.unsafe_fixes)
        if request.diff:
            fixes.preview(outcome, request.output_file)
        else:
            fixed, all_written = fixes.apply(outcome)
    # After fixes a second look reports what is on disk, at the lines where it now stands.
    with terminal.progress() as progress, _session(request, progress) as session:
        found = session.check()
    terminal.name_skipped(found.skipped)
    report = _against_baseline(found, request, session.settings)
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
        config=request.config,
        processes=request.jobs,
        cache=not request.no_cache,
        progress=progress,
    )


def _against_baseline(report: Report, request: Request, settings: Settings) -> Report:
    if request.no_baseline:
        return report
    baselines = Baselines(report, settings, request.baseline, nested=request.config is None)
    if not request.update_baseline:
        return replace(report, findings=baselines.new_findings())
    selection = Selection(Settings(settings.root), request.select, request.ignore)
    given = [os.path.abspath(path) for path in request.paths or ["."]]
    baselines.update(
        lambda code, file: selection.wants(code, file) and any(is_within(file, at) for at in given)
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
