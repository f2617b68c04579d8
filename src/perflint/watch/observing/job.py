"""Starts a command as the shell would have, and hands on the signals that are meant for it."""

from __future__ import annotations

import contextlib
import errno
import os
import select
import signal
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from perflint.core.errors import PerflintError

NOT_FOUND, NOT_EXECUTABLE = 127, 126
_SET_CHILD_SUBREAPER = 36
_NAMES = ("SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM", "SIGUSR1", "SIGUSR2", "SIGALRM", "SIGURG")
FORWARDED = tuple(getattr(signal, name) for name in _NAMES if hasattr(signal, name))
# It stands beside the job with the signals blocked. If one is pending here too, it was sent to the
# whole group, as a terminal and a scheduler do, and the job has it already. If its input ends,
# the watcher was killed, and it clears up.
_WITNESS = """
import os, signal, sys, time
while asked := os.read(0, 1):
    time.sleep(0.03)
    shared = asked[0] in signal.sigpending() and signal.sigwait(asked)
    os.write(1, b"y" if shared else b"n")
import shutil
shutil.rmtree(os.environ["SPOOL"], ignore_errors=True)
if os.isatty(2):
    os.write(2, os.environ["RESET"].encode())
"""


class CannotStart(PerflintError):
    def __init__(self, program: str, error: OSError) -> None:
        missing = error.errno == errno.ENOENT and not os.path.exists(program)
        cause = "no such command" if missing else error.strerror
        if error.errno == errno.ENOENT and not missing:
            cause = "the interpreter on its first line was not found"
        super().__init__(f"cannot run {program}: {cause}")
        self.status = NOT_FOUND if error.errno == errno.ENOENT else NOT_EXECUTABLE


def start(
    command: Sequence[str], env: Mapping[str, str], **options: Any
) -> subprocess.Popen[bytes]:
    """With every descriptor that this process was given, such as an MPI launcher's."""
    options = {"env": env, "close_fds": False, **options}
    try:
        try:
            return subprocess.Popen(command, **options)
        except OSError as error:
            if error.errno != errno.ENOEXEC:
                raise
            return subprocess.Popen(["/bin/sh", *command], **options)
    except OSError as error:
        raise CannotStart(command[0], error) from error


def original_environment() -> dict[str, str]:
    """Without the LC_CTYPE that Python gives itself in the C locale."""
    environment = dict(os.environ)
    with contextlib.suppress(OSError), open("/proc/self/environ", "rb") as handle:
        if b"\0LC_CTYPE=" not in b"\0" + handle.read():
            environment.pop("LC_CTYPE", None)
    return environment


@contextlib.contextmanager
def adopting_orphans() -> Iterator[None]:
    """A process whose parent ends then stays in this one's tree."""
    _set_subreaper(True)
    try:
        yield
    finally:
        _set_subreaper(False)


def _set_subreaper(wanted: bool) -> None:
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, int(wanted), 0, 0, 0)


def ends_within(job: subprocess.Popen[bytes], seconds: float) -> bool:
    if job.poll() is None:
        try:
            descriptor = os.pidfd_open(job.pid)
        except (AttributeError, OSError):  # without Linux 5.3, the wait has to poll
            with contextlib.suppress(subprocess.TimeoutExpired):
                job.wait(seconds)
        else:
            select.select([descriptor], [], [], max(seconds, 0))
            os.close(descriptor)
    return job.poll() is not None


def reap(pids: Sequence[int], but: int) -> None:
    for pid in pids:
        if pid != but:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(pid, os.WNOHANG)


def exit_like(status: int) -> int:
    """Ends this process by the signal that ended the job, as a calling shell needs to see."""
    if status < 0:
        import resource

        sys.stdout.flush()
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    return status if status >= 0 else 128 - status


class Signals:
    """While it is entered, no signal that the job should get ends the watcher."""

    def __init__(self, spool: str, terminal_reset: str, before_stop: Callable[[], None]) -> None:
        self._variables = {"SPOOL": spool, "RESET": terminal_reset}
        self._before_stop = before_stop
        self._job: subprocess.Popen[bytes] | None = None
        self._witness: subprocess.Popen[bytes] | None = None
        self._previous: dict[int, Any] = {}
        self._queue: list[int] = []
        self._is_sending = False

    def __enter__(self) -> Signals:
        handlers: dict[int, Any] = dict.fromkeys(FORWARDED, self._receive)
        if os.name == "posix":
            handlers[signal.SIGTSTP] = self._stop
            self._start_witness()
            if signal.getsignal(signal.SIGCHLD) == signal.SIG_IGN:
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)  # or the job's status would be lost
        for number, handler in handlers.items():
            if signal.getsignal(number) != signal.SIG_IGN:  # under nohup, the job ignores it too
                self._previous[number] = signal.signal(number, handler)
        return self

    def __exit__(self, *_: object) -> None:
        if self._witness is not None:
            self._witness.kill()
            self._witness.communicate()
        for number, handler in self._previous.items():
            signal.signal(number, handler)

    def forward_to(self, job: subprocess.Popen[bytes]) -> None:
        self._job = job
        while self._queue:  # these came before it could get any
            job.send_signal(self._queue.pop(0))

    def _start_witness(self) -> None:
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, FORWARDED)
        try:
            with contextlib.suppress(OSError):
                self._witness = subprocess.Popen(
                    [sys.executable, "-ISc", _WITNESS],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=None if self._variables["RESET"] else subprocess.DEVNULL,
                    env={**os.environ, **self._variables},
                    bufsize=0,
                )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _receive(self, number: int, _: object) -> None:
        self._queue.append(number)
        if self._job is None or self._is_sending:
            return
        self._is_sending = True
        while self._queue:
            if not self._job_has(number := self._queue.pop(0), self._job.pid):
                self._job.send_signal(number)
        self._is_sending = False

    def _job_has(self, number: int, pid: int) -> bool:
        witness = self._witness
        if witness is None or witness.stdin is None or witness.stdout is None:
            return number == signal.SIGINT  # which most often comes from the terminal
        try:
            witness.stdin.write(bytes([number]))
            return witness.stdout.read(1) == b"y" and os.getpgid(pid) == os.getpgrp()
        except OSError:
            return False

    def _stop(self, number: int, _: object) -> None:
        self._before_stop()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
        signal.signal(number, self._stop)
