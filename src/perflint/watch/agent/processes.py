"""The line that starts each process, and the size of each pool."""

from __future__ import annotations

import os
import sys
from _thread import get_ident

from . import trial
from .patching import Call, Notes, after_import, wrap
from .stacks import called_by_job, caller
from .state import MOST_CHILDREN, getpid, remember, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .sampler import Sampler
    from .state import Stack

    Origin = tuple[str, str, Stack]  # a group's role, what starts it, and where that was made

_starting: dict[int, Origin] = {}  # by thread: the pool or loader that is starting its workers
_latest: dict[Any, Origin] = {}
_executors, _made = Notes(), Notes()


def install(sampler: Sampler) -> None:
    def before_fork(_: Call) -> None:
        if sys.version_info >= (3, 12):  # which warns of a fork beside another thread
            sampler.pause()

    def after_fork(call: Call) -> None:
        if state.pid != getpid():
            _starting.clear()
            sampler.begin(forked=True)
            return
        sampler.resume()
        if isinstance(call.result, int):
            _started(call.result, ("workers", "os.fork", caller()))

    # Not `register_at_fork`, which would also start a thread in a child on its way to `exec`.
    wrap(os, "fork", before_fork, after_fork)
    wrap(os, "forkpty", before_fork, after_fork)
    wrap(os, "_exit", lambda _: sampler.finish())


def note_count(kind: str, label: str, name: str, stack: Stack, value: Any, **more: Any) -> None:
    if isinstance(value, int) and not isinstance(value, bool):
        row = dict(more, kind=kind, label=label, name=name, stack=stack, value=int(value))
        key = (label, stack[:1], row["value"])
        state.urgent = state.urgent or key not in state.counts
        remember(state.counts, key, row)


def starting(origin: Origin | None) -> None:
    """Until it is called with None, the processes that this thread starts belong to `origin`."""
    if origin is None:
        _starting.pop(get_ident(), None)
    else:
        _starting[get_ident()] = origin


def _started(pid: int, origin: Origin) -> None:
    role, label, stack = _starting.get(get_ident(), origin)
    row = {"pid": pid, "role": role, "label": label, "stack": stack}
    remember(state.children, pid, row, MOST_CHILDREN)
    state.urgent = True


@after_import("multiprocessing.process", "multiprocess.process")
def _process(module: Any) -> None:
    def before(call: Call) -> None:
        call.note = getattr(call.args[0], "_target", None)  # which `start` drops

    def after(call: Call) -> None:
        if call.failed:
            return
        process, maker = call.args[0], str(getattr(call.note, "__module__", ""))
        # Where it was made comes first, as in the plan.
        lines = dict.fromkeys((*(_made.get(process) or ())[:1], *caller()))
        origin: Origin = ("workers", "Process", tuple(lines))
        if maker.startswith("torch.multiprocessing"):
            origin = ("ranks", "spawn", origin[2])
        elif "loky" in type(process).__module__:
            origin = ("workers", "joblib", origin[2])
        origin = _starting.get(get_ident(), origin)
        # A pool replaces its workers from a thread that runs none of the job's lines.
        origin = origin if origin[2] else _latest.get(maker, origin)
        remember(_latest, maker, origin)
        _started(process.pid, origin)

    wrap(module.BaseProcess, "__init__", lambda call: _made.put(call.args[0], caller()))
    wrap(module.BaseProcess, "start", before, after)


@after_import("subprocess")
def _subprocess(module: Any) -> None:
    def after(call: Call) -> None:
        if not call.failed:
            _started(call.args[0].pid, ("command", "", caller()))

    wrap(module.Popen, "__init__", after=after)


@after_import("multiprocessing.pool", "multiprocess.pool")
def _pool(module: Any) -> None:
    def before(call: Call) -> None:
        threads = isinstance(call.args[0], module.ThreadPool)
        call.note = ("workers", "ThreadPool" if threads else "Pool", caller())
        trial.override(call, 1, "processes", call.note[2])
        starting(call.note)

    def after(call: Call) -> None:
        starting(None)
        _, label, stack = call.note
        kind = "tasks" if label == "ThreadPool" else "pool"
        note_count(kind, label, "processes", stack, call.args[0]._processes)

    wrap(module.Pool, "__init__", before, after)


def _executor(executor: type, kind: str) -> None:
    def before(call: Call) -> None:
        call.note = ("workers", executor.__name__, caller())
        if kind == "pool" or called_by_job():
            trial.override(call, 1, "max_workers", call.note[2])
        else:
            call.note = None

    def after(call: Call) -> None:
        if call.note is not None:
            _executors.put(call.args[0], call.note)
            note_count(kind, call.note[1], "max_workers", call.note[2], call.args[0]._max_workers)

    wrap(executor, "__init__", before, after)


@after_import("concurrent.futures.process")
def _process_executor(module: Any) -> None:
    executor = module.ProcessPoolExecutor
    _executor(executor, "pool")
    name = "_spawn_process" if hasattr(executor, "_spawn_process") else "_adjust_process_count"
    wrap(
        executor,
        name,
        lambda call: starting(_executors.get(call.args[0])),
        lambda _: starting(None),
    )


@after_import("concurrent.futures.thread")
def _thread_executor(module: Any) -> None:
    _executor(module.ThreadPoolExecutor, "tasks")


@after_import("joblib.parallel")
def _joblib(module: Any) -> None:
    def before(call: Call) -> None:
        # Estimators make many serial ones of their own.
        if called_by_job() or call.get(1, "n_jobs") not in (None, 1):
            call.note = caller()
            trial.override(call, 1, "n_jobs", call.note)

    def after(call: Call) -> None:
        if call.note and not call.failed:
            jobs = call.args[0].n_jobs
            jobs = max(1, module.cpu_count() + 1 + jobs) if jobs < 0 else jobs
            note_count("pool", "joblib", "n_jobs", call.note, jobs)

    wrap(module.Parallel, "__init__", before, after)
