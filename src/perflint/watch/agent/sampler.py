"""The agent's one thread. It looks at the job a few times a second, and writes the snapshots."""

from __future__ import annotations

import os
import sys
import time
from _thread import allocate_lock, get_ident, start_new_thread

from . import stacks, trial, usage
from .collector import Pauses
from .ledger import IMPORTS, Ledger
from .lines import COSTLY_FAULTS, Tracer
from .state import clock, getpid, private_import, sleep, state, thread_time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

THREAD_NAME = "perflint-agent"  # by which the watcher leaves it out of the job's demand
# Looks are close together while memory rises, so that the rise goes to the right line.
CLOSE_SECONDS, YOUNG_SECONDS, USUAL_SECONDS = 0.01, 0.04, 0.2
YOUNG_UNTIL = 10.0
LARGE_RISE = 2_000_000
_process_time = time.process_time
_signal = private_import("_signal")
_set_mask = getattr(_signal, "pthread_sigmask", None)


class Sampler:
    def __init__(self) -> None:
        self._memory = usage.Usage()
        self._pauses = Pauses()
        self._tracer = Tracer(self._memory)
        self._stop: Any = None
        self._done: Any = None
        self._native_id = 0
        self._program = ""

    def begin(self, forked: bool) -> None:
        state.reset()
        self._memory.open()
        self._pauses.begin()
        self._tracer.reset()
        self._ledger = Ledger()
        self._main = get_ident()
        self._born = self._written = self._levelled = clock()
        self._anonymous = self._memory.anonymous()
        self._inherited = self._anonymous if forked else None
        self._faults, self._kernel = usage.faults_and_kernel_time()
        self._cpu, self._threads = _process_time(), 2
        self._importing, self._imports_until = not forked, 0.0
        self._own_cpu = self._own_cpu_before = 0.0
        self._totals = {"cpu": 0.0, "kernel": 0.0, "gc_seconds": 0.0, "gc_longest": 0.0}
        self._collections = 0
        self._stack: object = None
        self._exiting: float | None = None
        self._stop = None
        if forked:
            self._tracer.ask()
        self.resume()

    def resume(self) -> None:
        if state.active and self._stop is None:
            self._stop, self._done = allocate_lock(), allocate_lock()
            self._stop.acquire()
            self._done.acquire()
            # The thread starts with every signal blocked, so that it can take none of the job's.
            mask = _set_mask(_signal.SIG_BLOCK, _signal.valid_signals()) if _set_mask else None
            try:
                # Not a `threading.Thread`: the job must not find it among its own.
                start_new_thread(self._run, (self._stop, self._done))
            except RuntimeError:
                self._stop = None
            finally:
                if _set_mask:
                    _set_mask(_signal.SIG_SETMASK, mask)

    def pause(self) -> None:
        """Returns once the kernel has forgotten the thread, or has had a second to do so."""
        stop, self._stop = self._stop, None
        if stop is not None:
            stop.release()
            deadline = clock() + 1
            self._done.acquire(timeout=1)
            while os.path.exists(f"/proc/self/task/{self._native_id}") and clock() < deadline:
                sleep(0.0002)

    def finish(self) -> None:
        if state.active and state.pid == getpid():
            self._exiting = state.now()
            self.pause()
            self._attempt(self._look)
            self._attempt(self._write)
            self._retire()

    def _retire(self) -> None:
        state.active = False
        self._pauses.end()

    def _attempt(self, action: Any) -> None:
        try:
            action()
        except Exception:
            self._retire()

    def _run(self, stop: Any, done: Any) -> None:
        try:
            self._name_thread()
            wait = CLOSE_SECONDS
            while state.active and not stop.acquire(timeout=wait):
                wait = self._look()
                self._own_cpu = self._own_cpu_before + thread_time()
                if clock() > self._written + self._write_interval():
                    self._write()
            self._own_cpu_before = self._own_cpu
        except BaseException:
            self._retire()
            trial.abandon()
        finally:
            done.release()

    def _name_thread(self) -> None:
        try:
            self._native_id = int(os.readlink("/proc/thread-self").rpartition("/")[2])
            with open("/proc/thread-self/comm", "wb", buffering=0) as handle:
                handle.write(THREAD_NAME.encode())
        except OSError:
            return

    def _write_interval(self) -> float:
        if state.urgent or trial.is_on():
            return 0.1
        return min(0.25 + (clock() - self._born) / 30, 5.0)

    def _look(self) -> float:
        """Gives all that happened since the last look to the line that runs now."""
        seconds, collections, longest = self._pauses.drain()
        key = stacks.busy_thread(self._main)
        (faults, kernel), cpu = usage.faults_and_kernel_time(), _process_time()
        anonymous, threads = self._memory.anonymous(), usage.thread_count()
        rise, site = anonymous - self._anonymous, self._ledger.site(key)
        self._ledger.move(site, rise)
        site.visits += key[0] != self._stack
        self._stack = key[0]
        site.cpu += cpu - self._cpu
        site.gc_seconds += seconds
        site.threads += max(0, threads - self._threads)
        self._importing = key == IMPORTS
        if not self._importing:
            totals = self._totals
            totals["cpu"] += cpu - self._cpu
            totals["kernel"] += kernel - self._kernel
            totals["gc_seconds"] += seconds
            totals["gc_longest"] = max(totals["gc_longest"], longest)
            self._collections += collections
            # A young process is about to load its data.
            if faults - self._faults >= COSTLY_FAULTS or rise > 0 or clock() < self._born + 2:
                self._tracer.ask()
        elif rise > LARGE_RISE // 4:
            self._imports_until = state.now()
        self._anonymous, self._faults, self._kernel, self._cpu = anonymous, faults, kernel, cpu
        self._threads = max(self._threads, threads)
        self._program = self._program or stacks.program()
        trial.look(key[0])
        now = clock()
        if now > self._levelled + 0.2:
            self._levelled = now
            self._ledger.note_levels()
        young = now - self._born < YOUNG_UNTIL
        is_new = rise > LARGE_RISE and site.gained < 2 * site.peak and not self._importing
        young = young or trial.is_on()
        return CLOSE_SECONDS if is_new else YOUNG_SECONDS if young else USUAL_SECONDS

    def _write(self) -> None:
        state.check_watcher()
        state.urgent, self._written = False, clock()
        lines = self._tracer.report()
        snapshot = {
            "runtime": "Python {}.{}".format(*sys.version_info),
            "program": self._program,
            "rank": "LOCAL_RANK" in os.environ,
            "agent_cpu": self._own_cpu + self._tracer.seconds,
            "importing": self._importing,
            "imports_until": self._imports_until,
            "exiting": self._exiting,
            "inherited": self._inherited,
            "collections": self._collections,
            "sites": [_corrected(site, lines) for site in self._ledger.report()],
            "lines": lines,
            "counts": list(state.counts.values()),
            "loaders": list(state.loaders.values()),
            "children": list(state.children.values()),
            "first_step": state.first_step,
            "last_step": state.last_step,
            "trial": state.trial,
            **state.work,
            **self._totals,
        }
        try:
            state.write(snapshot)
        except FileNotFoundError:
            raise  # the watcher has cleared up
        except OSError:
            return  # a full disk may have room later


def _corrected(site: dict[str, Any], lines: list[dict[str, Any]]) -> dict[str, Any]:
    """Samples give what an operator allocates to a later line. A trace that saw it knows better."""
    size = site["held"]
    if size > LARGE_RISE and site["stack"] and site["gc_seconds"] < 0.05:
        alike = [
            line for line in lines if 0.9 * size < line["net"] < 1.1 * size and line["passes"] == 1
        ]
        if alike and all(line["stack"][0] != site["stack"][0] for line in alike):
            return dict(site, stack=alike[0]["stack"], activity=alike[0]["activity"])
    return site
