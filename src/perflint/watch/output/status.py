"""One live line at the foot of a terminal, below the rows in which the job's output scrolls."""

import contextlib
import os

from perflint.core.units import format_bytes, plural
from perflint.runs.record import Run
from perflint.watch.diagnosis.case import about, duration
from perflint.watch.output import facts

QUIET_SECONDS = 2.0
REDRAW_SECONDS = 1.0
_STDERR = 2
_SAVE, _RESTORE, _MAKE_ROOM = "\x1b7", "\x1b8", "\x1bD\x1b[A"
_RESET = f"{_SAVE}\x1b[r\x1b[999;1H\x1b[2K{_RESTORE}"


class StatusLine:
    def __init__(self, wanted: bool = True) -> None:
        is_capable = os.name == "posix" and os.environ.get("TERM", "dumb") != "dumb"
        self.reset = _RESET if wanted and is_capable and os.isatty(_STDERR) else ""
        self._rows = 0  # the terminal's height while the line is shown
        self._due = QUIET_SECONDS

    def show(self, run: Run) -> None:
        if not self.reset or not run.points or run.seconds < self._due:
            return
        self._due = run.seconds + REDRAW_SECONDS
        columns, rows = _free_terminal()
        if rows < 5:
            self.clear()
            return
        room = "" if rows == self._rows else _MAKE_ROOM
        text = status(run)[: columns - 1]
        self._rows = rows
        _write(f"{room}{_SAVE}\x1b[1;{rows - 1}r\x1b[{rows};1H\x1b[0;2m\x1b[2K{text}{_RESTORE}")

    def clear(self) -> None:
        if self._rows:
            self._rows = 0
            _write(_RESET)


def status(run: Run) -> str:
    now = run.points[-1]
    parts = [
        f"perflint {duration(run.seconds)}",
        plural(now.processes, "process", "processes"),
        f"{about(now.demand)} runnable on {plural(run.cpus, 'CPU')}",
        format_bytes(now.memory),
        *(f"{about(rate)} {name}/s" for name, rate in list(facts.rates(run).items())[:1]),
    ]
    return " | ".join(parts)


def _free_terminal() -> tuple[int, int]:
    """No size while the job is in the background, or is reading single keys as a pager does."""
    import termios

    with contextlib.suppress(OSError, termios.error):
        is_foreground = os.tcgetpgrp(_STDERR) == os.getpgrp()
        if is_foreground and termios.tcgetattr(_STDERR)[3] & termios.ICANON:
            size = os.get_terminal_size(_STDERR)
            return size.columns, size.lines
    return 0, 0


def _write(text: str) -> None:
    with contextlib.suppress(OSError):
        os.write(_STDERR, text.encode())
