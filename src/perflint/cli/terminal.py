"""Standard output holds the report and nothing else; everything else goes to standard error."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

import click

from perflint.cli.output_files import refuse_source
from perflint.core.errors import PerflintError
from perflint.core.own_files import shown_path
from perflint.report.sanitise import plain, without_workflow_commands
from perflint.report.style import Style, wants_colour

Progress = Callable[[int, int], None]

CLEAN, FOUND, WRONG_CALL, INTERRUPTED = 0, 1, 2, 130
PIPE_WIDTH = 120
QUIET_SECONDS = 1.0
REDRAW_SECONDS = 0.1
_CLEAR_LINE = "\r\x1b[K"


def emit(text: str, stream: TextIO | None = None) -> None:
    """A reader that has left, such as `head`, changes neither the work nor the exit status."""
    stream = stream or sys.stdout
    try:
        click.echo(text, stream, nl=False, color=wants_colour(stream))
    except OSError as error:
        _abandon(stream)
        if not isinstance(error, BrokenPipeError):
            raise PerflintError(f"cannot write the report: {error.strerror}") from error


def write_file(path: str, text: str, mode: str = "w") -> None:
    if mode == "w":
        refuse_source(path)
    try:
        os.makedirs(os.path.dirname(os.path.abspath(path)), exist_ok=True)
        with open(path, mode, encoding="utf-8", errors="backslashreplace", newline="\n") as handle:
            handle.write(text)
    except OSError as error:
        raise PerflintError(f"cannot write {path}: {error.strerror}") from error


def complain(message: str) -> None:
    try:
        click.echo(without_workflow_commands(f"perflint: {plain(message)}"), err=True)
    except OSError:
        _abandon(sys.stderr)


def _abandon(stream: TextIO) -> None:
    """Python flushes once more at exit, and would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def name_skipped(skipped: Iterable[tuple[str, str]]) -> None:
    from perflint.report.redact import redact_error

    for path, reason in skipped:
        complain(f"skipped {shown_path(path)}: {redact_error(reason, path)}")


def stdout_style() -> Style:
    return Style(wants_colour(sys.stdout))


def stdout_width() -> int:
    return shutil.get_terminal_size().columns if sys.stdout.isatty() else PIPE_WIDTH


@contextmanager
def progress(
    clock: Callable[[], float] = time.monotonic,
) -> Iterator[Progress | None]:
    """A counter that appears on a terminal once a run has taken a while, and leaves no trace."""
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield None
        return
    due, drawn = clock() + QUIET_SECONDS, False

    def draw(done: int, total: int) -> None:
        nonlocal due, drawn
        if (now := clock()) >= due:
            due, drawn = now + REDRAW_SECONDS, True
            print(f"{_CLEAR_LINE}Checking {done}/{total}", end="", file=sys.stderr, flush=True)

    try:
        yield draw
    finally:
        if drawn:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
