"""`perflint watch` and `perflint report`: from their arguments to a report and an exit status."""

import gc
import os
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TextIO

from perflint.cli import terminal
from perflint.core.errors import PerflintError
from perflint.core.finding import Severity
from perflint.report.style import Style, wants_colour
from perflint.runs import storage
from perflint.runs.record import Run
from perflint.watch.observing.job import CannotStart, exit_like
from perflint.watch.observing.session import Watch
from perflint.watch.output import facts, json_report, page, text
from perflint.watch.output.status import StatusLine
from perflint.watch.review import Review, Reviewer


@dataclass
class _Reporter:
    stream: TextIO
    output_format: str
    output_file: str | None
    fail_on: str | None
    fails: bool = field(default=False, init=False)

    def show(self, reviews: Sequence[Review]) -> None:
        if self.fail_on is not None:
            found = (finding.severity for review in reviews for finding in review.report.findings)
            self.fails = any(severity >= Severity[self.fail_on.upper()] for severity in found)
        if self.output_file is not None:
            terminal.write_file(self.output_file, self._render(reviews, False, terminal.PIPE_WIDTH))
            terminal.complain(facts.closing_line(reviews))
            return
        width = shutil.get_terminal_size().columns if self.stream.isatty() else terminal.PIPE_WIDTH
        terminal.emit(self._render(reviews, wants_colour(self.stream), width), self.stream)

    def _render(self, reviews: Sequence[Review], colour: bool, width: int) -> str:
        if self.output_format == "json":
            return json_report.render(reviews)
        if self.output_format == "html":
            return page.render(reviews)
        return text.render(reviews, self.output_format == "full", Style(colour), width)


def run_watch(
    command: Sequence[str],
    record: str | None,
    duration: float | None,
    pid: int | None,
    no_status: bool,
    select: Sequence[str],
    ignore: Sequence[str],
    config: str | None,
    **reporting: Any,
) -> int:
    gc.enable()  # this process may last for days
    reviewer, reporter = Reviewer(select, ignore, config), _Reporter(sys.stderr, **reporting)
    _check_targets(record, reporter.output_file)

    def report(run: Run) -> None:
        reporter.show([reviewer.of_run(run, command or run.command)])

    watch = Watch(record, duration, StatusLine(not no_status), terminal.complain, report)
    status = 0
    try:
        if pid is None:
            status = watch.command(command)
        else:
            watch.pid(pid)
    except CannotStart as error:
        terminal.complain(f"error: {error}")
        return error.status
    return exit_like(status) or (terminal.FOUND if reporter.fails else terminal.CLEAN)


def run_report(
    records: Sequence[str],
    select: Sequence[str],
    ignore: Sequence[str],
    config: str | None,
    **reporting: Any,
) -> int:
    reviewer, reporter = Reviewer(select, ignore, config), _Reporter(sys.stdout, **reporting)
    reporter.show([reviewer.of_record(path) for path in records])
    return terminal.FOUND if reporter.fails else terminal.CLEAN


def _check_targets(record: str | None, output_file: str | None) -> None:
    """Before the job starts, so that hours of it are not watched in vain."""
    if record and output_file and os.path.realpath(record) == os.path.realpath(output_file):
        raise PerflintError("--record and --output-file name the same file")
    is_taken = record and os.path.exists(record) and not storage.is_record(record)
    if record and is_taken and (os.path.getsize(record) or not os.path.isfile(record)):
        raise PerflintError(f"{record} is not a record, and would be destroyed; name another file")
    for path in filter(None, (record, output_file)):
        check_writable(path)


def check_writable(path: str) -> None:
    folder = os.path.dirname(os.path.abspath(path))
    try:
        os.makedirs(folder, exist_ok=True)
    except OSError as error:
        raise PerflintError(f"cannot write {path}: {error.strerror}") from error
    if not os.access(path if os.path.exists(path) else folder, os.W_OK):
        raise PerflintError(f"cannot write {path}: Permission denied")
