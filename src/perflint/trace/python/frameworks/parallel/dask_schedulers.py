"""Dask: lazy collections, and the threads or processes that compute them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.events import LoopKind
from perflint.core.job import Role, Start
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Basis,
    Const,
    Origin,
    Unknown,
    Value,
    number_of,
    with_origin,
)
from perflint.trace.python.domains.data import tensors
from perflint.trace.python.domains.workers import callbacks, children, pools, transfers
from perflint.trace.python.machine.library_limits import with_defaults
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Native,
    Obj,
    Object,
    is_none,
    scalar,
    truth,
)
from perflint.trace.python.machine.registry import CALLS, VALUES, intrinsic
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.containers import Dictionary
from perflint.trace.python.semantics.functions import underlying
from perflint.trace.readings import read_hardware

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_ONE_THREAD = {f"{prefix}_NUM_THREADS": 1 for prefix in ("OMP", "MKL", "OPENBLAS")}
_PICKLER = transfers.Pickler(
    frozenset(), True, "send it once with `client.scatter`, or wrap it once in `dask.delayed`"
)
_WRITERS = ("to_parquet", "to_zarr", "to_csv", "to_netcdf")
_USES_BLAS = ("dot", "matmul", "tensordot", "svd", "svd_compressed", "qr", "cholesky", "lstsq")
_NANNY = ("distributed.nanny.pre-spawn-environ.", "distributed.nanny.environ.")
Task = tuple[Obj, Call]


@dataclass(slots=True)
class _Dask:
    tasks: list[Task] = field(default_factory=list)  # not yet computed
    config: dict[str, Obj] = field(default_factory=dict)
    client: Cluster | None = None


def _default_cpus(vm: Interpreter) -> Value:
    cpus = read_hardware("usable_cpus", vm.process.resources)
    return with_origin(cpus, cpus.origin._replace(basis=Basis.DEFAULT))


class Collection(Object):
    """An array, frame, bag or delayed value. Its methods only add to the graph."""

    def __init__(self, scheduler: str = "threads") -> None:
        self.scheduler = scheduler

    def describe(self) -> str:
        return "a Dask collection"

    def truth(self) -> bool | None:
        return None

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("compute", "persist", "load") or name.startswith(_WRITERS):
            return Native(lambda vm, call: _compute(vm, call, self.scheduler))
        return Native(self._multiply) if name in _USES_BLAS else self

    def _multiply(self, vm: Interpreter, call: Call) -> Obj:
        def block(vm: Interpreter, task: Call) -> Obj:
            tensors.busy(vm, "openblas", [], call.span, "Dask's linear algebra")
            return UNKNOWN

        vm.process.load("openblas", call.span)
        vm.state(_Dask).tasks.append((Native(block), Call(call.span)))
        return self

    def unpack(self, vm: Interpreter, count: int, span: Span) -> list[Obj] | None:
        return [self] * count

    def call(self, vm: Interpreter, call: Call) -> Obj:
        if underlying(call.arg(0)) is not None:
            vm.state(_Dask).tasks.append((call.args[0], Call(call.span, more_args=True)))
        return self

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        return self

    def operate(self, vm: Interpreter, op: str, left: Obj, right: Obj, span: Span) -> Obj | None:
        return self._multiply(vm, Call(span)) if op == "@" else self


def _collection(scheduler: str) -> Callable[[Interpreter, Span], Obj]:
    return lambda vm, span: Collection(scheduler)


VALUES["dask.array"] = VALUES["dask.dataframe"] = _collection("threads")
VALUES["dask.bag"] = _collection("processes")


@intrinsic("dask.delayed")
def _delayed(vm: Interpreter, call: Call) -> Obj:
    function = call.get(0)
    if function is None:
        return Native(_delayed)

    def defer(vm: Interpreter, call: Call) -> Obj:
        vm.state(_Dask).tasks.append((function, _for_a_task(vm, call)))
        return Collection()

    return Native(defer) if underlying(function) else Collection()


def _for_a_task(vm: Interpreter, call: Call) -> Call:
    inner = call.with_first()
    inner.args = [children.per_member(vm, value, vm.passes) for value in call.args]
    return inner


def _compute(vm: Interpreter, call: Call, default: str = "threads") -> Obj:
    tasks, vm.state(_Dask).tasks = vm.state(_Dask).tasks, []
    options: dict[str, Obj] = {
        name: setting.value
        for name in ("scheduler", "num_workers")
        if (setting := vm.process.env.variables.get(f"DASK_{name.upper()}"))
    }
    options.update({**vm.state(_Dask).config, **call.keywords})
    if "pool" in options:
        options["num_workers"] = Unknown("it is the size of the pool that Dask is given")
    cluster = vm.state(_Dask).client
    if cluster is not None and "scheduler" not in options:
        cluster.run(vm, tasks, call.span, UNKNOWN).wait(vm)
        return UNKNOWN
    scheduler = text.spelling(options.get("scheduler", Const(default)))
    count = Setting("num_workers", scalar(options.get("num_workers", _default_cpus(vm))))
    role = Role.WORKERS if scheduler in ("processes", "multiprocessing") else Role.THREADS
    if role is Role.THREADS and not scheduler.startswith("thread"):
        count = Setting("", Const(0))
    workers = pools.Workers(vm, "Dask's scheduler", call.span, role, count)
    if role is Role.WORKERS:
        workers.start, workers.pickler = Start.SPAWN, _PICKLER
        if setup := options.get("initializer") or options.get("multiprocessing.initializer"):
            workers.prepare.append(partial(vm.call, setup, Call(call.span)))
    workers.serve(vm, lambda: _work(vm, tasks, call.span), UNKNOWN, _sent(tasks)).wait(vm)
    return UNKNOWN


def _work(vm: Interpreter, tasks: list[Task], span: Span) -> Obj:
    with callbacks.serving(vm, span, LoopKind.TASKS):
        for function, call in tasks[:8]:
            vm.call(function, call)
    return UNKNOWN


def _sent(tasks: list[Task]) -> list[tuple[Obj, Span]]:
    return [
        (value, call.span) for function, call in tasks for value in (function, *call.everything())
    ]


@intrinsic("dask.config.set")
def _configure(vm: Interpreter, call: Call) -> Obj:
    given = call.args[0].known() if call.args and isinstance(call.args[0], Dictionary) else {}
    before = vm.state(_Dask).config
    vm.state(_Dask).config = {**before, **given, **call.keywords}
    return _Configured(before)


class _Configured(Object):
    """As a context manager, the settings hold only for the block."""

    def __init__(self, before: dict[str, Obj]) -> None:
        self.before = before

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        body(self)
        vm.state(_Dask).config = self.before


def _worker_variables(vm: Interpreter, call: Call) -> Iterator[Setting]:
    given = call.get(None, "env")
    named = dict(given.known()) if isinstance(given, Dictionary) else {}
    for key, value in vm.state(_Dask).config.items():
        if str(key).startswith(_NANNY):
            named[key.rpartition(".")[2]] = value
    for name, value in named.items():
        if not is_none(value):
            yield Setting(str(name), scalar(value), value.origin.span)


class Cluster(Object):
    """A `LocalCluster`, or a `Client` of one."""

    def __init__(self, vm: Interpreter, call: Call) -> None:
        workers, threads = (
            call.arg(None, name, NONE) for name in ("n_workers", "threads_per_worker")
        )
        cpus = _default_cpus(vm)
        in_process = truth(call.arg(None, "processes", Const(True))) is False
        if is_none(workers) and is_none(threads):
            workers = Const(1) if in_process else _default_workers(cpus)
        if is_none(workers):
            workers = calculate(
                "max", calculate("//", cpus, scalar(threads), cpus.origin), Const(1), cpus.origin
            )
        if is_none(threads):
            rounded_up = calculate(
                "+", cpus, calculate("-", scalar(workers), Const(1), Origin()), Origin()
            )
            threads = calculate("//", rounded_up, scalar(workers), cpus.origin)
        self.threads = Setting(
            "threads_per_worker", scalar(threads), call.sites.get("threads_per_worker")
        )
        count = Setting("n_workers", scalar(workers), call.sites.get("n_workers"))
        self.workers = pools.Workers(
            vm, "Dask workers", call.span, Role.THREADS if in_process else Role.WORKERS, count
        )
        if not in_process:
            self.workers.start, self.workers.pickler = Start.SPAWN, _PICKLER
            self.workers.env = with_defaults(vm.process.env, _ONE_THREAD, "Dask")
            self.workers.env = self.workers.env.with_settings(*_worker_variables(vm, call))

    def run(self, vm: Interpreter, tasks: list[Task], span: Span, count: Value) -> pools.Results:
        def in_worker() -> Obj:
            threads = pools.Workers(
                vm, "a Dask worker's threads", self.workers.span, Role.THREADS, self.threads
            )
            return threads.serve(vm, lambda: _work(vm, tasks, span), UNKNOWN, []).wait(vm)

        results = self.workers.serve(vm, in_worker, count, _sent(tasks))
        self.workers.finish_before_other_work(vm)
        return results

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return Native(lambda vm, call: self._method(vm, name, call))

    def _method(self, vm: Interpreter, name: str, call: Call) -> Obj:
        if name == "submit":
            return self.run(
                vm, [(call.arg(0), _for_a_task(vm, call.without_first()))], call.span, Const(1)
            )
        if name == "map":
            task = (call.arg(0), Call(call.span, keywords=call.keywords, more_args=True))
            return self.run(vm, [task], call.span, vm.length(call.arg(1), call.span))
        if name in ("compute", "persist"):
            return _compute(vm, Call(call.span))
        if name == "run" or name.startswith("register_"):
            setup = call.get(0, "setup") or call.arg(None, "plugin")
            if name.endswith("plugin"):
                setup = vm.attribute(setup, "setup", call.span)
            given = call.without_first() if name == "run" else Call(call.span, more_args=True)
            self.workers.prepare.append(partial(vm.call, setup, given))
        if name == "get_client":
            vm.state(_Dask).client = self
            return self
        self.workers.rest(vm)
        return UNKNOWN


def _default_workers(cpus: Value) -> Value:
    """Up to four CPUs, one each; then the smallest factor that is not below the square root."""
    count = int(number_of(cpus) or 0)
    factors = (n for n in range(1, count + 1) if count % n == 0 and n >= math.sqrt(count))
    return Const(count if count <= 4 else next(factors), cpus.origin) if count else UNKNOWN


CALLS["dask.compute"] = CALLS["dask.persist"] = _compute
CALLS["distributed.LocalCluster"] = Cluster


@intrinsic("distributed.Client")
def _client(vm: Interpreter, call: Call) -> Obj:
    cluster = call.get(0, "address") or Cluster(vm, call)
    # The workers of any other cluster are on other machines.
    if isinstance(cluster, Cluster):
        vm.state(_Dask).client = cluster
        return cluster
    vm.state(_Dask).config = {"scheduler": Const("remote")}
    return UNKNOWN
