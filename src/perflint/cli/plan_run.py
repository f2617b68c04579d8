"""`perflint plan`: from its arguments to a plan."""

import os
from dataclasses import dataclass

import click

from perflint.cli import terminal
from perflint.cli.inputs import with_standard_input
from perflint.core.resources import Scheduler
from perflint.hardware.profiles import choose_machines, to_report
from perflint.report.json_report import document, skipped_json
from perflint.report.plans import markdown


@dataclass(frozen=True)
class Request:
    paths: tuple[str, ...]
    command: str | None
    stdin_filename: str | None
    hardware: tuple[str, ...]
    output_format: str
    output_file: str | None
    scheduler: Scheduler | None
    processes: list[int]
    gpus: int | None
    runs: tuple[str, ...]
    config: str | None
    jobs: int | None
    no_cache: bool

    @property
    def colour(self) -> bool:
        on_screen = self.output_file is None and self.output_format == "text"
        return on_screen and terminal.stdout_style().colour


def run(request: Request) -> None:
    text = _layouts(request) if request.processes or request.gpus is not None else _jobs(request)
    if request.output_file is None:
        terminal.emit(text)
    else:
        terminal.write_file(request.output_file, text)


def _jobs(request: Request) -> str:
    from perflint.api import Session
    from perflint.cli.output_files import refuse_source
    from perflint.report.plans import entries, text
    from perflint.report.plans.content import Plans
    from perflint.report.redact import redacted
    from perflint.report.sources import Sources

    paths, unsaved = with_standard_input(request.paths, request.stdin_filename)
    with (
        terminal.progress() as progress,
        Session(
            paths,
            command=request.command,
            unsaved=unsaved,
            hardware=request.hardware,
            runs=request.runs,
            config=request.config,
            processes=request.jobs,
            cache=not request.no_cache,
            progress=progress,
        ) as session,
    ):
        report = session.plan()
        if request.output_file is not None and os.path.isfile(request.output_file):
            refuse_source(request.output_file, [*paths, *session.inputs()])
    terminal.name_skipped(report.skipped)
    sources = Sources(report.text)
    plans = [redacted(plan._replace(tallies=()), sources) for plan in report.plans]
    shown = Plans(plans, report.machines, request.scheduler)
    if request.output_format == "json":
        body = {
            "machines": list(map(to_report, report.machines)),
            "jobs": entries.plan_entries(plans),
            "skipped": skipped_json(report.skipped),
        }
        return document(report.hardware, body)
    if request.output_format == "markdown":
        return markdown.render_plans(shown)
    return text.render_plans(shown, request.colour)


def _layouts(request: Request) -> str:
    from perflint.advice.layouts import layouts
    from perflint.report.plans.layouts import layouts_json, render_layouts
    from perflint.settings import load_settings

    if request.paths or request.command is not None or request.stdin_filename is not None:
        raise click.UsageError(
            "--processes and --gpus take no PATH or --command: a job has its own counts"
        )
    if request.scheduler is not None:
        raise click.UsageError("--scheduler needs a job: give a PATH or --command")
    settings = load_settings(".", request.config)
    counts = request.processes or [request.gpus or 1]
    choices = choose_machines(request.hardware, settings.hardware, settings.root)
    compared = [layouts(choice.hardware, counts, request.gpus) for choice in choices]
    if request.output_format == "json":
        each = [to_report(found.hardware) | layouts_json(found) for found in compared]
        body = {"machines": each, "jobs": [], **layouts_json(compared[0])}
        return document(compared[0].hardware, body)
    texts = [render_layouts(found, request.colour) for found in compared]
    if request.output_format == "markdown":
        fences = (markdown.fenced(text.splitlines()) for text in texts)
        return "\n\n".join([markdown.HEADING, *fences]) + "\n"
    return "\n".join(texts)
