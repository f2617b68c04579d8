"""joblib: which backend serves a `Parallel`, and the limits that it puts on its workers."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.data import DataKind
from perflint.core.events import LoopKind
from perflint.core.job import Role, Start
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Basis, Const, Origin, number_of
from perflint.models.library import Reading
from perflint.trace.python.domains.data import file_contents
from perflint.trace.python.domains.workers import callbacks, children, pools, transfers
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import (
    Call,
    Native,
    Obj,
    Object,
    is_none,
    options_of,
    scalar,
    truth,
)
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.machine.store import MISSING
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.containers import Content, Dictionary, Sequence
from perflint.trace.python.semantics.externals import library_part
from perflint.trace.python.semantics.functions import underlying
from perflint.trace.readings import read_hardware

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

LIMITED = ("OMP", "OPENBLAS", "MKL", "BLIS", "NUMBA", "NUMEXPR")
# Numeric arrays over 1 MB reach the workers as memory maps, those inside data frames too.
_PICKLER = transfers.Pickler(
    frozenset({DataKind.ARRAY, DataKind.MEMORY_MAP, DataKind.FRAME}),
    True,
    "pass NumPy arrays, which joblib maps instead of copying, or pass each task only its own part",
)
_WITH_TEXT = _PICKLER._replace(shares=_PICKLER.shares - {DataKind.FRAME})
_MAPPING = ("max_nbytes", "mmap_mode")  # None for either switches the maps off
_UNMAPPED = transfers.Pickler(
    frozenset({DataKind.MEMORY_MAP}),
    True,
    "leave max_nbytes and mmap_mode at their defaults, so that joblib maps arrays",
)


def choose_backend(
    vm: Interpreter, workers: pools.Workers, arguments: Arguments, prefers_threads: bool
) -> None:
    config: Dictionary = vm.process.state.get("joblib") or Dictionary(vm)

    def option(name: str) -> Obj | None:
        value = arguments.value(name) or config.get(Const(name))
        return None if is_none(value) else value

    backend, depth = option("backend"), vm.process.pool_depth
    shares = text.spelling(option("require")) == "sharedmem"
    threads = prefers_threads or shares or text.spelling(option("prefer")) == "threads"
    configured = config.get(Const("backend"))
    # Where joblib has to switch to threads by itself, it drops the configured count.
    switches = threads if configured is None or is_none(configured) else shares
    keeps_count = not switches or text.spelling(configured) == "threading"
    n_jobs = config.get(Const("n_jobs")) if keeps_count else None
    if n_jobs and workers.count.value.origin.basis is Basis.DEFAULT:
        asked = Setting("n_jobs", scalar(n_jobs))
        workers.count = pools.counted_down(vm, asked, "usable_cpus") or workers.count
    most = vm.process.env.variables.get("LOKY_MAX_CPU_COUNT")
    if most and (number_of(scalar(option("n_jobs"))) or 0) < 0:
        count, cpus = workers.count.value, number_of(most.value)
        lowered = calculate("min", count, Const(int(cpus)) if cpus else UNKNOWN, count.origin)
        workers.count = workers.count._replace(value=lowered)
    name = text.spelling(backend) if backend else "threading" if threads or depth else "loky"
    workers.serial_below = 2
    elsewhere = name not in ("loky", "threading", "multiprocessing")
    if depth > 1 or elsewhere or (vm.process.is_daemon and name != "threading"):
        workers.count = workers.count._replace(value=Const(1, workers.count.value.origin))
    given = (arguments.call.keywords.get(key) or config.get(Const(key)) for key in _MAPPING)
    workers.pickler, workers.env = _UNMAPPED if any(map(is_none, given)) else _PICKLER, None
    if name == "threading":
        workers.role, workers.start = Role.THREADS, Start.THREAD
    elif name == "loky":
        workers.start, workers.imports = Start.SPAWN, False
        _limit_workers(vm, workers, option("inner_max_num_threads"))
    workers.nests = True


def _limit_workers(vm: Interpreter, workers: pools.Workers, inner: Obj | None) -> None:
    env, origin = vm.process.env, Origin(label="set by joblib", basis=Basis.DEFAULT)
    cpus = read_hardware("usable_cpus", vm.process.resources)
    share = calculate("max", calculate("//", cpus, workers.count.value, origin), Const(1), origin)
    names = [f"{prefix}_NUM_THREADS" for prefix in LIMITED]
    # A variable that is already set passes through undivided.
    limits = [
        Setting(name, scalar(inner or share)) for name in names if inner or env.get(name) is None
    ]
    workers.env = env.with_settings(*limits)


class Delayed(Object):
    def __init__(self, vm: Interpreter, function: Obj, call: Call) -> None:
        self.function, self.arguments = function, call
        self.passes: list[Pass] = list(vm.passes)

    def run(self, vm: Interpreter) -> Obj:
        call = self.arguments.with_first()
        call.args = [children.per_member(vm, value, self.passes) for value in call.args]
        return vm.call(self.function, call)

    def parts(self) -> Iterable[Obj]:
        return [self.function, *self.arguments.everything()]


@intrinsic("joblib.delayed")
def _delayed(vm: Interpreter, call: Call) -> Obj:
    function = call.arg(0)
    return Native(lambda vm, call: Delayed(vm, function, call))


@intrinsic("joblib.Parallel.__call__")
def _run_tasks(vm: Interpreter, call: Call) -> Obj:
    part = library_part(call.arg(0))
    if part is None or part.workers is None:
        return UNKNOWN
    seen = vm.iterate(call.arg(1), call.span)
    tasks = [
        task for each in seen.samples for task in options_of(each) if isinstance(task, Delayed)
    ]

    def work() -> Obj:
        with callbacks.serving(vm, call.span, LoopKind.TASKS, seen.trips):
            for task in tasks[:4]:
                task.run(vm)
        return UNKNOWN

    sent: list[tuple[Obj, Span]] = [] if seen.exact else [(t, t.arguments.span) for t in tasks]
    bodies = [own.node.body for task in tasks if (own := underlying(task.function))]
    if part.workers.pickler is _PICKLER and any(map(file_contents.handles_text, bodies)):
        part.workers.pickler = _WITH_TEXT  # columns of strings are pickled
    part.workers.serve(vm, work, seen.trips, sent)
    for group in part.workers.busy_groups() if tasks else ():
        children.note_entry(group, tasks[0].function)
    part.workers.rest(vm)
    return Sequence(vm, Content((UNKNOWN,), seen.trips))


class Configuration(Object):
    def __init__(self, before: object) -> None:
        self.before = before

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        body(self)
        vm.process.put("joblib", self.before)


def _configure(vm: Interpreter, call: Call, **defaults: Obj) -> Obj:
    before = vm.process.state.get("joblib", MISSING)
    options = {**({} if before is MISSING else before.entries), **defaults, **call.keywords}
    options.update(zip(("backend", "n_jobs"), call.args, strict=False))
    vm.process.put("joblib", Dictionary(vm, options))
    return Configuration(before)


@intrinsic("joblib.parallel_config")
def _parallel_config(vm: Interpreter, call: Call) -> Obj:
    return _configure(vm, call)


@intrinsic("joblib.parallel_backend")
def _parallel_backend(vm: Interpreter, call: Call) -> Obj:
    return _configure(vm, call, n_jobs=Const(-1, Origin(call.span, "parallel_backend")))


@intrinsic("joblib.cpu_count")
def _cpu_count(vm: Interpreter, call: Call) -> Obj:
    from perflint.trace.python.calls.modelled import counted_here

    physical = truth(call.get(0, "only_physical_cores"))
    reading: Reading = "usable_cores" if physical else "usable_cpus"
    return counted_here(vm, reading, Arguments(vm, call, ()), "joblib.cpu_count")


pools.POOL_KINDS["joblib"] = partial(choose_backend, prefers_threads=False)
pools.POOL_KINDS["joblib_threads"] = partial(choose_backend, prefers_threads=True)
