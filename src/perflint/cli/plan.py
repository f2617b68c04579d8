"""`perflint plan`."""

import re
from typing import Any

import click

from perflint.cli import options
from perflint.cli.output_files import OUTPUT_FILE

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
@click.option("--output-format", type=click.Choice(["text", "markdown", "json"]), default="text")
@click.option("-o", "--output-file", type=OUTPUT_FILE, help="Write the plan here, not to stdout.")
@click.option(
    "--scheduler",
    type=click.Choice(["slurm", "kubernetes", "docker", "compose"]),
    help="Print the request in this form, and not in that of the job's own scheduler.",
)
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
@options.runs
@options.config
@options.jobs
@options.no_cache
def plan(**arguments: Any) -> None:
    """Show what each job starts, the settings that fit, and what to ask the scheduler for.

    \b
    perflint plan train.sbatch           the jobs that read this file
    perflint plan --command 'LINE'       a command that is not saved yet
    perflint plan --processes 11,12,13   no script: the threads that each process should get
    """
    from perflint.cli.plan_run import Request, run

    run(Request(**arguments))
