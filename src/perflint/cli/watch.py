"""`perflint watch` and `perflint report`: their arguments."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from perflint.cli import options
from perflint.cli.output_files import OUTPUT_FILE

Command = TypeVar("Command", bound=Callable[..., Any])
FORMATS = ("full", "concise", "json", "html")
# Everything after the command's first word is the command's own, with or without `--`.
RUNS_A_COMMAND = {"allow_interspersed_args": False}


def _reporting(command: Command) -> Command:
    rules: dict[str, Any] = {"multiple": True, "metavar": "RULES"}
    rules["shell_complete"] = options.complete_rule
    shared = (
        click.option("--output-format", type=click.Choice(FORMATS), default="full"),
        click.option("-o", "--output-file", type=OUTPUT_FILE, help="Write the report here."),
        click.option("--select", help="Report only these rules.", **rules),
        click.option("--ignore", help="Leave these rules out.", **rules),
        click.option(
            "--fail-on",
            type=click.Choice(["note", "warning", "error"]),
            help="Exit with status 1 for a finding this grave, if nothing else failed.",
        ),
        options.config,
    )
    for option in reversed(shared):
        command = option(command)
    return command


@click.command(context_settings=RUNS_A_COMMAND)
@click.argument("command", nargs=-1, type=click.UNPROCESSED, metavar="-- COMMAND")
@click.option(
    "--record",
    type=click.Path(dir_okay=False, readable=False),
    help="Save the run here as it goes, for `perflint report` and --run.",
)
@click.option(
    "--duration",
    metavar="TIME",
    callback=options.seconds,
    help="Report after this long, such as 90s or 10m, and leave the job running.",
)
@click.option("--pid", type=click.IntRange(min=1), help="Observe a running job, from outside only.")
@click.option("--no-status", is_flag=True, help="Show no live line on the terminal.")
@_reporting
def watch(**arguments: Any) -> int:
    """Run a command, and name its faults with measured numbers.

    The command keeps its input, output and signals, and perflint exits with its status. The report
    goes to standard error.

    \b
    perflint watch -- torchrun --nproc-per-node 2 train.py
    perflint watch --record run.json --duration 5m -- bash launch.sh
    """
    if bool(arguments["command"]) == (arguments["pid"] is not None):
        raise click.UsageError("give a command after --, or --pid, and not both")
    from perflint.cli.watch_run import run_watch

    return run_watch(**arguments)


@click.command()
@click.argument(
    "records", nargs=-1, required=True, metavar="FILE...", type=click.Path(readable=False)
)
@_reporting
def report(**arguments: Any) -> int:
    """Report on runs that `perflint watch --record` saved, one file for each node."""
    from perflint.cli.watch_run import run_report

    return run_report(**arguments)
