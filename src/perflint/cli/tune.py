"""`perflint tune`: its arguments."""

import re
from typing import Any

import click

from perflint.cli import options
from perflint.cli.output_files import OUTPUT_FILE
from perflint.cli.watch import RUNS_A_COMMAND

_PATH = click.Path(readable=False)


def _pattern(_: click.Context, __: click.Parameter, text: str | None) -> re.Pattern[str] | None:
    try:
        return None if text is None else re.compile(text, re.MULTILINE)
    except re.error as error:
        raise click.BadParameter(f"not a regular expression: {error}") from error


def _knobs(_: click.Context, __: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    knobs = {}
    for text in given:
        name, _equals, listed = text.partition("=")
        values = list(dict.fromkeys(value.strip() for value in listed.split(",")))
        if not re.fullmatch(r"[\w-]+", name) or len(values) < 2 or name in knobs:
            raise click.BadParameter("give each name once, with two or more values: NAME=1,2,4")
        knobs[name] = values
    return knobs


@click.command(context_settings=RUNS_A_COMMAND)
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED, metavar="-- COMMAND")
@click.option(
    "--budget",
    metavar="TIME",
    default="10m",
    show_default=True,
    callback=options.seconds,
    help="The most time that all trials together may take.",
)
@click.option("-y", "--yes", is_flag=True, help="Start without asking.")
@click.option(
    "--metric",
    metavar="REGEX",
    callback=_pattern,
    help="Measure by a rate that the job prints: the pattern's first group.",
)
@click.option("--lower-is-better", is_flag=True, help="The number of --metric is a time.")
@click.option(
    "--vary",
    metavar="NAME=1,2,4",
    multiple=True,
    callback=_knobs,
    help="Try these values for {NAME} in the command. The first is the one to beat.",
)
@click.option("--writable", type=_PATH, multiple=True, help="Let trials really write here.")
@click.option("--readable", type=_PATH, multiple=True, help="Let trials load this checkpoint.")
@click.option("--network", is_flag=True, help="Let trials use the network.")
@click.option("--apply", is_flag=True, help="Write the best layout into the source.")
@click.option("--output-format", type=click.Choice(["full", "json", "html"]), default="full")
@click.option("-o", "--output-file", type=OUTPUT_FILE, help="Write the answer here.")
@options.config
def tune(**arguments: Any) -> int:
    """Find the fastest split of processes, threads and loader workers, by timed trials.

    The command runs many times, each for a few seconds of steps. No file is edited for that, and
    what a trial writes is discarded.

    \b
    perflint tune -- python train.py
    perflint tune --vary ranks=1,2,4 -- torchrun --nproc-per-node {ranks} train.py

    Exit status: 0 for an answer, even that nothing is faster, and 2 if there can be none.
    """
    for name in arguments["vary"]:
        if not any(f"{{{name}}}" in word for word in arguments["command"]):
            raise click.UsageError(f"--vary {name}: the command has no {{{name}}}")
    if arguments["lower_is_better"] and arguments["metric"] is None:
        raise click.UsageError("--lower-is-better needs --metric")
    from perflint.cli.tune_run import Request, run

    return run(Request(**arguments))
