"""`perflint tune`: from its arguments to an answer and an exit status."""

import contextlib
import gc
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass

import click

from perflint.advice.writing import write
from perflint.cli import terminal
from perflint.cli.watch_run import check_writable
from perflint.core.errors import PerflintError
from perflint.core.own_files import shown_path
from perflint.hardware.probe import probe
from perflint.report.sanitise import plain, without_workflow_commands
from perflint.report.style import Style
from perflint.settings import load_settings
from perflint.tune import guard as guards
from perflint.tune import output
from perflint.tune.answer import Answer, answer_of, last_lines, shown_template
from perflint.tune.guard import Guard
from perflint.tune.tuner import Failed, Tuner
from perflint.watch.diagnosis.case import duration

_CLEAR_LINE = "\r\x1b[K"


@dataclass(frozen=True)
class Request:
    command: tuple[str, ...]
    budget: float
    yes: bool
    metric: re.Pattern[str] | None
    lower_is_better: bool
    vary: dict[str, list[str]]
    writable: tuple[str, ...]
    readable: tuple[str, ...]
    network: bool
    apply: bool
    output_format: str
    output_file: str | None
    config: str | None


def run(request: Request) -> int:
    gc.enable()
    if not request.yes and not (sys.stdin and sys.stdin.isatty()):
        raise PerflintError("tune runs the command many times; without a terminal, give --yes")
    load_settings(".", request.config)  # refuses bad settings before anything runs
    if request.output_file is not None:
        check_writable(request.output_file)
    with _scratch() as scratch, _Progress() as progress:
        guard = Guard(request.command, scratch, request.writable, request.readable, request.network)
        if not _agrees(request, guard):
            return terminal.WRONG_CALL
        settings = (request.vary, request.budget, request.metric, request.lower_is_better)
        tuner = Tuner(
            request.command, *settings, guard, scratch, probe(), request.config, progress.show
        )
        try:
            with _made(guard.writable):
                tuner.run()
        except Failed as failure:
            progress.clear()
            _say("".join(f"    {plain(line)}\n" for line in last_lines(failure.output)))
            raise
    answer = answer_of(tuner)
    _deliver(answer, request)
    if tuner.interrupted:
        return terminal.INTERRUPTED
    return terminal.CLEAN if not request.apply or _apply(answer) else terminal.WRONG_CALL


def _agrees(request: Request, guard: Guard) -> bool:
    lines = [
        f"perflint tune will run this command many times, for up to {duration(request.budget)}:",
        f"    {shown_template(request.command)}",
        "That is usually 15 to 40 trials. A job that takes steps is stopped early in each.",
        *(f"  - {term}" for term in guard.terms()),
    ]
    _say("".join(f"{plain(line)}\n" for line in lines))
    return request.yes or click.confirm("Start?", err=True)


def _say(text: str) -> None:
    terminal.emit(without_workflow_commands(text), sys.stderr)


def _deliver(answer: Answer, request: Request) -> None:
    if request.output_format == "json":
        text = output.as_json(answer)
    elif request.output_format == "html":
        text = output.as_page(answer)
    else:
        text = output.as_text(
            answer, Style(False) if request.output_file else terminal.stdout_style()
        )
    if request.output_file is None:
        terminal.emit(text)
    else:
        terminal.write_file(request.output_file, text)
        terminal.complain(answer.closing_line)


def _apply(answer: Answer) -> bool:
    """Whether all went well. Half of a layout was never measured, so it is all or nothing."""
    if left := [s.knob.name for s in answer.settings if s.withheld and s.place]:
        terminal.complain(f"error: nothing was written, since {left[0]} has to be set by hand")
        return False
    failures = write(answer.changes)
    for message in failures:
        terminal.complain(f"error: {message}")
    for change in () if failures else answer.changes:
        terminal.complain(f"wrote {shown_path(change.path)}")
    if any(setting.place is None for setting in answer.settings):
        terminal.complain(f"the rest is in the command: {answer.command}")
    elif not answer.changes:
        terminal.complain("nothing to apply")
    return not failures


@contextlib.contextmanager
def _scratch() -> Iterator[str]:
    """On a disk, since checkpoints land there, and outside /tmp, so that /tmp can be covered."""
    is_usual = os.access("/var/tmp", os.W_OK) and "TMPDIR" not in os.environ
    folder = os.path.realpath(
        tempfile.mkdtemp(prefix="perflint-", dir="/var/tmp" if is_usual else None)
    )
    try:
        yield folder
    finally:
        guards.remove(folder)


@contextlib.contextmanager
def _made(paths: list[str]) -> Iterator[None]:
    """Only a path that exists can be opened to a trial. One with a suffix is taken for a file."""
    new = [path for path in paths if not os.path.exists(path)]
    for path in new:
        is_file = bool(os.path.splitext(path)[1])
        os.makedirs(os.path.dirname(path) if is_file else path, exist_ok=True)
        if is_file:
            open(path, "x").close()
    try:
        yield
    finally:
        for path in new:
            with contextlib.suppress(OSError):
                if os.path.isdir(path):
                    os.rmdir(path)
                elif not os.path.getsize(path):
                    os.unlink(path)


class _Progress:
    """One line that is redrawn on a terminal, and elsewhere a line for each trial."""

    def __init__(self) -> None:
        self._redraws = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._last = ""

    def __enter__(self) -> "_Progress":
        return self

    def __exit__(self, *_: object) -> None:
        self.clear()

    def show(self, doing: str, left: float) -> None:
        line = f"at most {duration(max(left, 1))} left; {plain(doing)}"
        if self._redraws:
            print(
                _CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1],
                end="",
                file=sys.stderr,
                flush=True,
            )
        elif doing != self._last:
            terminal.complain(line)
        self._last = doing

    def clear(self) -> None:
        if self._redraws and self._last:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)
