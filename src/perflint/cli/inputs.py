"""Reads standard input for the commands that take `-`."""

import os
import sys
from collections.abc import Sequence

import click

from perflint.core.errors import PerflintError
from perflint.project import encoding
from perflint.project.disk import MIB, MOST_NOTEBOOK_BYTES
from perflint.project.kinds import Kind, kind_of

STDIN = "-"


def with_standard_input(paths: Sequence[str], name: str | None) -> tuple[list[str], dict[str, str]]:
    """The paths with `name` in the place of `-`, and the text that stands for that file."""
    if name is None:
        if STDIN in paths:
            raise click.UsageError(
                "`-` needs --stdin-filename NAME, such as job.yaml: the name tells the file's kind"
            )
        return list(paths), {}
    if paths and STDIN not in paths:
        raise click.UsageError("--stdin-filename needs `-` among the paths")
    kind = kind_of(name)
    if kind is Kind.INERT or os.path.isdir(name) or not os.path.basename(name):
        raise click.UsageError(
            f"--stdin-filename {name}: name a script, config or manifest, such as job.yaml"
        )
    text = read_standard_input(name)
    # A renderer that fails prints nothing, and that must not pass for a clean manifest.
    if not text.strip() and kind not in (Kind.PYTHON, Kind.JULIA):
        raise PerflintError("standard input is empty")
    return [name if path == STDIN else path for path in paths or [STDIN]], {name: text}


def read_standard_input(name: str = "") -> str:
    if sys.stdin is None:
        raise PerflintError("standard input is closed")
    data = sys.stdin.buffer.read(MOST_NOTEBOOK_BYTES + 1)
    if len(data) > MOST_NOTEBOOK_BYTES:
        raise PerflintError(f"standard input is larger than {MOST_NOTEBOOK_BYTES // MIB} MiB")
    try:
        return encoding.decode(name, data).text
    except ValueError as error:
        raise PerflintError(f"standard input cannot be read: {error}") from error
