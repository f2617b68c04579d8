"""One guarded run of the command under one layout. It leaves no process and no file behind."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import psutil

from perflint.core.errors import PerflintError
from perflint.core.hardware import Hardware
from perflint.hardware.system_files import SystemFiles
from perflint.runs.record import Run
from perflint.tune import knobs
from perflint.tune.guard import Guard
from perflint.tune.knobs import Knob, Layout
from perflint.tune.pace import Marks
from perflint.watch.observing import job as jobs
from perflint.watch.observing.limits import Limits
from perflint.watch.observing.observer import Observer
from perflint.watch.observing.session import new_run
from perflint.watch.observing.spool import Spool, with_julia_agent

HALTING_SECONDS = 2.0  # for each process to reach the end of its step
TIDYING_SECONDS = 1.0
LARGEST_OUTPUT = 1 << 20  # bytes, from its end


@dataclass
class Attempt:
    run: Run
    output_path: str
    notes: list[dict[str, Any]] = field(default_factory=list)  # from the agents
    status: int | None = None  # None if it was stopped
    is_cut: bool = False  # by the limit on its time
    seconds: float = 0
    output: str = ""
    first_reading: float | None = None  # when it first printed the user's metric
    found_outputs: bool = False  # it rewrote files of the user's, which later trials will not see

    @property
    def marks(self) -> Marks:
        return [note["marks"] for note in self.notes if "marks" in note]

    def noted(self, name: str) -> list[Any]:
        return [note[name] for note in self.notes if name in note]

    def read_output(self) -> str:
        with open(self.output_path, "rb") as handle:
            handle.seek(max(0, os.fstat(handle.fileno()).st_size - LARGEST_OUTPUT))
            self.output = handle.read().decode(errors="replace")
        return self.output


def words_for(template: Sequence[str], own: Sequence[Knob], layout: Layout) -> list[str]:
    """The command, with its placeholders and its counts filled in."""
    words = list(template)
    for knob, value in layout:
        if knob.word is not None:
            index, start, end = knob.word
            words[index] = f"{words[index][:start]}{value}{words[index][end:]}"
    for knob in own:
        words = [w.replace(f"{{{knob.name}}}", str(knobs.value_of(knob, layout))) for w in words]
    return words


def variables_for(layout: Layout) -> dict[str, str]:
    return {name: str(v) for k, v in layout if k.word is None for name in k.variables}


def _agent_settings(layout: Layout) -> dict[str, Any]:
    counts = ((k, v) for k, v in layout if k.is_count and k.word is None)
    settings: dict[str, Any] = {
        "overrides": {tuple(line): value for knob, value in counts for line in knob.lines},
        "variables": variables_for(layout),
    }
    for knob, value in layout:
        if knob.kind == "collector":
            heap = (*knob.lines[0], knob.lines[1].line) if knob.lines else None
            settings["collector"] = (heap, knobs.RAISED_THRESHOLD * (value != knobs.FROZEN))
    return settings


@dataclass
class Runner:
    guard: Guard
    hardware: Hardware
    on_look: Callable[[], None]

    def run(
        self,
        command: Sequence[str],
        layout: Layout,
        folder: str,
        limit: float,
        is_enough: Callable[[Attempt], bool],
        timed: bool = True,
    ) -> Attempt:
        """`folder` is the trial's own. Raises CannotStart."""
        guard = self.guard
        confinement, variables = guard.for_trial(folder)
        settings = _agent_settings(layout) | {
            "timed": timed,
            "refuse_trackers": guard.refuses_trackers,
        }
        settings |= {"readable": [at.rstrip(os.sep) for at in guard.readable], "began": time.time()}
        spool = Spool({"trial": settings}, folder)
        variables |= variables_for(layout) | {"PYTHONUNBUFFERED": "1"}
        environment = spool.environment(jobs.original_environment() | variables)
        attempt = Attempt(new_run(command, self.hardware), os.path.join(folder, "output"))
        observer = Observer(attempt.run, Limits(SystemFiles()), spool)
        earlier = set(psutil.Process().children())
        with jobs.adopting_orphans(), open(attempt.output_path, "wb") as output:
            try:
                began = time.monotonic()
                job = jobs.start(
                    with_julia_agent(command),
                    environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    process_group=0 if os.name == "posix" else None,
                    preexec_fn=confinement.enter if os.name == "posix" else None,
                    close_fds=True,
                )
                self._follow(job, observer, spool, attempt, began, limit, is_enough)
            except subprocess.SubprocessError as error:
                raise PerflintError(
                    "the guard could not be set up, so the trial did not run"
                ) from error
            finally:
                with _uninterrupted():
                    _end_descendants(earlier)
        job.poll()
        attempt.read_output()
        return attempt

    def _follow(
        self,
        job: subprocess.Popen[bytes],
        observer: Observer,
        spool: Spool,
        attempt: Attempt,
        began: float,
        limit: float,
        is_enough: Callable[[Attempt], bool],
    ) -> None:
        stopping: float | None = None
        while True:
            jobs.ends_within(job, min(observer.interval, 0.5))
            attempt.seconds = time.monotonic() - began
            observer.look()
            attempt.notes = list(observer.trials.values())
            self.on_look()
            if job.returncode is not None:
                # Once one rank has halted, another may fail for want of it.
                attempt.status = job.returncode if stopping is None else None
                return
            if attempt.noted("tracker") or attempt.noted("resumed"):
                return
            if stopping is None and (is_enough(attempt) or attempt.seconds > limit):
                attempt.is_cut, stopping = not is_enough(attempt), attempt.seconds
                spool.ask_to_stop()
            if stopping is not None:
                alive = [observer.trials.get(process.id, {}) for process in observer.alive]
                has_halted = all("halted" in note for note in alive if "marks" in note)
                if has_halted or attempt.seconds > min(stopping + HALTING_SECONDS, limit):
                    return


@contextlib.contextmanager
def _uninterrupted() -> Iterator[None]:
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, jobs.FORWARDED) if os.name == "posix" else None
    try:
        yield
    finally:
        if mask is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _end_descendants(earlier: set[psutil.Process]) -> None:
    """By SIGKILL, since a trainer may take SIGTERM as its cue to save a checkpoint.

    A resource tracker gets a moment to free the semaphores and shared memory of the others.
    """
    patience = time.monotonic() + TIDYING_SECONDS
    while children := [child for child in psutil.Process().children() if child not in earlier]:
        for child in children:
            with contextlib.suppress(psutil.Error):
                for process in (*child.children(recursive=True), child):
                    with contextlib.suppress(psutil.Error):
                        tidies = process.status() != "zombie" and _tidies(process.cmdline())
                        if not tidies or time.monotonic() > patience:
                            process.kill()
        psutil.wait_procs(children, timeout=0.05)
        if time.monotonic() > patience + 30:
            return  # one that is stuck in the kernel will die when it comes out


def _tidies(command: Sequence[str]) -> bool:
    return any("resource_tracker" in word or "torch_shm_manager" in word for word in command)
