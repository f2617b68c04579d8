"""The arguments that commands share."""

import re

import click
from click.shell_completion import CompletionItem


def _complete_hardware(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    from perflint.hardware.machines import named_machines

    names = [name for name in ("live", *named_machines()) if name.startswith(typed)]
    return [CompletionItem(name) for name in names] or [CompletionItem(typed, type="file")]


def complete_rule(_: click.Context, __: click.Parameter, typed: str) -> list[CompletionItem]:
    from perflint.models.rules import rule_codes, rule_name

    codes = [code for code in rule_codes() if code.startswith(typed.upper())]
    return [CompletionItem(code, help=rule_name(code)) for code in codes]


paths = click.argument(
    "paths", nargs=-1, type=click.Path(readable=False, allow_dash=True), metavar="[PATH]..."
)
command = click.option(
    "--command",
    metavar="LINE",
    help="Judge this shell line alone, as if run from the working directory. It is not run.",
)
stdin_filename = click.option(
    "--stdin-filename",
    metavar="NAME",
    help="With the path `-`: read standard input as this file, which need not exist.",
)
hardware = click.option(
    "--hardware",
    metavar="live|NAME|FILE",
    multiple=True,
    shell_complete=_complete_hardware,
    help="The machine that the jobs will run on: this one, a name from `perflint probe --list`, "
    "or a profile. Repeat it for several. Otherwise PERFLINT_HARDWARE, then the `hardware` "
    "setting, then this machine.",
)
runs = click.option(
    "--run",
    "runs",
    multiple=True,
    type=click.Path(readable=False),
    metavar="FILE",
    help="Take what the source leaves unknown from this record of `perflint watch --record`.",
)
config = click.option(
    "--config",
    type=click.Path(readable=False),
    metavar="FILE",
    help="Read the settings from this file, not the nearest perflint.toml or pyproject.toml.",
)
jobs = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    metavar="N",
    help="How many processes analyse the files. The result is the same for any number.",
)
no_cache = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")


def seconds(_: click.Context, __: click.Parameter, text: str | None) -> float | None:
    """Reads a length of time: 90, 90s, 10m, 1.5h or 1h30m."""
    if text is None:
        return None
    part = r"(\d+(?:\.\d+)?) ?(ms|sec|s|min|m|h|d|$) ?"
    lengths = {"ms": 0.001, "min": 60, "m": 60, "h": 3600, "d": 86400}
    spelt = text.strip().lower()
    total = sum(float(number) * lengths.get(unit, 1) for number, unit in re.findall(part, spelt))
    if not re.fullmatch(f"(?:{part})+", spelt) or not total:
        raise click.BadParameter(f"{text!r} is not a length of time, such as 90s, 10m or 2h")
    return total
