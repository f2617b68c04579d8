"""One watched run, from the start of the job to its record. No failure here reaches the job."""

from __future__ import annotations

import contextlib
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from perflint.core.errors import PerflintError
from perflint.core.hardware import Hardware
from perflint.hardware.probe import probe, probe_linux, with_gpus
from perflint.hardware.system_files import SystemFiles
from perflint.report.redact import redact
from perflint.runs import storage
from perflint.runs.record import Run
from perflint.watch.observing import job as jobs
from perflint.watch.observing.limits import FilesOf, Limits
from perflint.watch.observing.observer import Observer, system_reader
from perflint.watch.observing.spool import Spool, with_julia_agent

SAVING_SHARE = 0.002  # of one CPU
MOST_WORDS, LONGEST_WORD = 200, 300


class Display(Protocol):
    reset: str  # what would restore the terminal

    def show(self, run: Run) -> None: ...
    def clear(self) -> None: ...


def new_run(command: Sequence[str], hardware: Hardware, cwd: str = "") -> Run:
    cpus = min(filter(None, (hardware.usable_cpus, hardware.logical_cpus, hardware.cpu_quota)))
    return Run(masked(command), cwd or os.getcwd(), platform.node(), hardware, cpus)


def masked(command: Sequence[str]) -> list[str]:
    """Each word is judged with the one before it, which may be a flag that names a secret."""
    words: list[str] = []
    for before, word in zip(["", *command], command[:MOST_WORDS], strict=False):
        lead = f"run {before} " if before.startswith("-") and "=" not in before else "run "
        shown = redact(lead + word, "shell")
        is_simple = len(word) < LONGEST_WORD and len(word.split()) == 1 and shown.startswith(lead)
        is_program = not words and "=" not in word
        words.append(word if is_program else shown.removeprefix(lead) if is_simple else "***")
    return words


@dataclass
class Watch:
    record: str | None
    duration: float | None
    display: Display
    complain: Callable[[str], None]
    # Called once, when the job has ended or the duration is over. It may add to the run.
    report: Callable[[Run], None]
    _save_due: float = field(default=0.0, init=False)
    _save_failed: bool = field(default=False, init=False)

    def command(self, command: Sequence[str]) -> int:
        """The job's exit status, which is negative for a signal. Raises CannotStart."""
        run, environment, spool = new_run(command, probe()), jobs.original_environment(), None
        try:
            spool = Spool()
            environment, command = spool.environment(environment), with_julia_agent(command)
        except OSError as error:
            run.missing.append(f"no agent ran, for want of a temporary folder: {error.strerror}")
        signals = jobs.Signals(
            spool.folder if spool else "", self.display.reset, self.display.clear
        )
        with contextlib.ExitStack() as stack:
            stack.callback(spool.close if spool else lambda: None)
            stack.enter_context(signals)
            stack.enter_context(jobs.adopting_orphans())
            observer = Observer(run, Limits(SystemFiles()), spool)
            reaped = _children_cpu()
            job = jobs.start(command, environment)
            signals.forward_to(job)
            is_whole = self._follow(
                observer, lambda seconds: jobs.ends_within(job, seconds), job.pid
            )
            run.finished, run.exit_status = job.returncode is not None, job.returncode
            run.cpu = max(run.cpu, _children_cpu() - reaped)
            if not run.finished:
                if spool is not None:
                    spool.close()
                if is_whole:
                    self._conclude(run)
                return _wait_idly(job)
        if is_whole:
            self._conclude(run)
        return job.returncode

    def pid(self, pid: int) -> None:
        reader = system_reader()
        if pid == os.getpid() or reader.status(pid) is None:
            raise PerflintError(f"no process has the pid {pid}")
        hardware, cwd = _surroundings(pid)
        run = new_run(reader.command(pid), hardware, cwd)
        run.attached = True
        run.missing.append("a running job gets no agent, so its lines and pauses are not known")
        observer = Observer(run, Limits(FilesOf(pid)), None, reader, attach_to=pid)
        observer.look()

        def ends_within(seconds: float) -> bool:
            time.sleep(seconds if observer.alive else 0)
            return not observer.alive

        with contextlib.suppress(KeyboardInterrupt):
            self._follow(observer, ends_within, pid)
        run.finished = not observer.alive
        self._conclude(run)

    def _follow(self, observer: Observer, ends_within: Callable[[float], bool], pid: int) -> bool:
        """Whether there is anything to report."""
        run, limit, has_ended = observer.run, self.duration or float("inf"), False
        try:
            while not has_ended and run.seconds < limit:
                # The first look comes early, so that even a brief job is seen.
                pause = observer.interval if run.processes or run.seconds else 0.02
                has_ended = ends_within(min(pause, limit - run.seconds))
                observer.look()
                jobs.reap(observer.orphans, but=pid)
                self.display.show(run)
                if time.monotonic() > self._save_due:
                    self._save(run)
        except Exception as error:
            self.display.clear()
            self.complain(f"watching failed ({type(error).__name__}); the job runs on")
            run.missing.append(f"watching failed after {run.seconds:.0f} s")
            return bool(run.points)
        finally:
            self.display.clear()
        return True

    def _conclude(self, run: Run) -> None:
        self._save(run)  # first, since a scheduler's SIGKILL may be on its way
        try:
            self.report(run)
        except KeyboardInterrupt:
            return
        except Exception as error:
            cause = error if isinstance(error, PerflintError) else type(error).__name__
            self.complain(f"error: no report: {cause}")
            if os.environ.get("PERFLINT_DEBUG") and not isinstance(error, PerflintError):
                sys.excepthook(type(error), error, error.__traceback__)
        self._save(run)

    def _save(self, run: Run) -> None:
        run.watcher_cpu = began = time.process_time()
        if self.record is not None:
            try:
                storage.save(run, self.record)
            except OSError as error:
                if not self._save_failed:
                    self.complain(f"cannot write {self.record}: {error.strerror}")
                self._save_failed = True
        cost = time.process_time() - began
        self._save_due = time.monotonic() + max(min(run.seconds / 20, 30), cost / SAVING_SHARE)


def _wait_idly(job: subprocess.Popen[bytes]) -> int:
    """The job's status still has to reach the caller, and its orphans still have to be reaped."""
    while sys.platform == "linux" and job.returncode is None:
        with contextlib.suppress(ChildProcessError):
            ended = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT)
            jobs.reap([ended.si_pid] if ended else [], but=job.pid)
        job.poll()
    return job.wait()


def _children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


def _surroundings(pid: int) -> tuple[Hardware, str]:
    """The machine as a running job may use it, and that job's working directory."""
    import psutil

    try:
        cwd = psutil.Process(pid).cwd()
    except psutil.AccessDenied as error:
        raise PerflintError(f"process {pid} belongs to another user") from error
    except psutil.Error as error:
        raise PerflintError(f"process {pid} has ended") from error
    if sys.platform != "linux":
        return probe(), cwd
    system = FilesOf(pid)
    return with_gpus(probe_linux(system, os.sched_getaffinity(pid)), system, os.environ), cwd
