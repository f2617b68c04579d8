"""`perflint plan`."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import click

from perflint.cli import options, terminal

if TYPE_CHECKING:
    from perflint.core.hardware import Hardware

MOST_LAYOUTS = 64
_COUNT_OR_RANGE = re.compile(r"([1-9]\d{0,4})(?:-([1-9]\d{0,4}))?")


def _process_counts(_: click.Context, __: click.Parameter, text: str | None) -> list[int]:
    if text is None:
        return []
    counts: list[int] = []
    for word in text.replace(",", " ").split() or [text]:
        match = _COUNT_OR_RANGE.fullmatch(word)
        if match is None or int(match[2] or match[1]) < int(match[1]):
            raise click.BadParameter(
                f"{word!r} is not a count, such as 12, or a range, such as 4-8"
            )
        counts += range(int(match[1]), int(match[2] or match[1]) + 1)
    if len(set(counts)) > MOST_LAYOUTS:
        raise click.BadParameter(f"give at most {MOST_LAYOUTS} counts")
    return list(dict.fromkeys(counts))


@click.command()
@options.paths
@options.command
@options.stdin_filename
@options.hardware
@click.option("--output-format", type=click.Choice(["text", "json"]), default="text")
@click.option(
    "--processes",
    metavar="N,N,...",
    callback=_process_counts,
    help="Without a PATH: compare these numbers of processes, such as 11,12,13 or 4-8.",
)
@click.option(
    "--gpus",
    type=click.IntRange(0, 1024),
    metavar="N",
    help="Without a PATH: how many GPUs those processes use.",
)
@options.config
@options.jobs
@options.no_cache
def plan(
    paths: tuple[str, ...],
    command: str | None,
    stdin_filename: str | None,
    hardware: tuple[str, ...],
    output_format: str,
    processes: list[int],
    gpus: int | None,
    config: str | None,
    jobs: int | None,
    no_cache: bool,
) -> None:
    """Show what each job starts, and the settings that fit.

    \b
    perflint plan train.sbatch           the jobs that read this file
    perflint plan --command 'LINE'       a command that is not saved yet
    perflint plan --processes 11,12,13   no script: the threads that each process should get
    """
    if processes or gpus is not None:
        if paths or command is not None or stdin_filename is not None:
            raise click.UsageError(
                "--processes and --gpus take no PATH or --command: a job has its own counts"
            )
        _plan_layouts(processes or [gpus or 1], gpus, hardware, config, output_format)
        return
    from perflint import api
    from perflint.cli.inputs import with_standard_input
    from perflint.report.plan_json import plan_entries
    from perflint.report.plan_text import render_plans

    named, unsaved = with_standard_input(paths, stdin_filename)
    with terminal.progress() as progress:
        report = api.plan(
            named,
            command=command,
            unsaved=unsaved,
            hardware=hardware,
            config=config,
            processes=jobs,
            cache=not no_cache,
            progress=progress,
        )
    terminal.name_skipped(report.skipped)
    if output_format == "json":
        from perflint.report.json_report import skipped_json

        entries = {"jobs": plan_entries(report.plans), "skipped": skipped_json(report.skipped)}
        _emit_json(report.hardware, entries)
    else:
        terminal.emit(render_plans(report.plans, report.hardware, terminal.stdout_style().colour))


def _plan_layouts(
    processes: Sequence[int],
    gpus: int | None,
    hardware: Sequence[str],
    config: str | None,
    output_format: str,
) -> None:
    from perflint.advice.layouts import layouts
    from perflint.hardware.profiles import choose_machines
    from perflint.report.plan_layouts import layouts_json, render_layouts
    from perflint.settings import load_settings

    settings = load_settings(".", config)
    machine = choose_machines(hardware, settings.hardware, settings.root)[0].hardware
    compared = layouts(machine, processes, gpus)
    if output_format == "json":
        _emit_json(machine, {"jobs": [], **layouts_json(compared)})
    else:
        terminal.emit(render_layouts(compared, terminal.stdout_style().colour))


def _emit_json(hardware: Hardware, entries: Mapping[str, object]) -> None:
    from perflint.report.json_report import document

    terminal.emit(document(hardware, entries))
