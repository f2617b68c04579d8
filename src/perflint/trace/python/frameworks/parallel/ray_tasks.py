"""Ray's tasks and actors."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.command import Environment, Setting
from perflint.core.data import DataKind
from perflint.core.events import LoopKind
from perflint.core.job import Role, Start, Transfer
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Basis,
    Const,
    Origin,
    Value,
    at_least,
    number_of,
    range_of,
    with_origin,
)
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.domains.workers import callbacks, children, pools, transfers
from perflint.trace.python.frameworks.stdlib.processes import pile_up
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
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.arguments import field_of
from perflint.trace.python.semantics.classes import Class
from perflint.trace.python.semantics.environ import Environ
from perflint.trace.python.semantics.passes import passes_since
from perflint.trace.readings import read_hardware

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

TRAIN = "Ray Train"
_PICKLER = transfers.Pickler(
    frozenset(), True, "call `ray.put` on it once, above the loop, and pass the reference"
)
# Buffers are mapped from the store. Python objects are built again by each reader.
_FROM_STORE = _PICKLER._replace(shares=frozenset(DataKind) - {DataKind.OBJECTS})


class Stored(Object):
    """A reference into the object store. Tasks get the value, and no copy is sent."""

    def __init__(self, value: Obj, again: bool = False) -> None:
        self.value, self.again = value, again

    def parts(self) -> Iterable[Obj]:
        return [self.value] if self.again else []


@dataclass(slots=True)
class _Ray:
    init: Call | None = None
    workers: dict[float | None, pools.Workers] = field(default_factory=dict)  # by a task's CPUs


def _cluster(vm: Interpreter) -> Call:
    return vm.state(_Ray).init or Call(vm.span((1, 1, 1, 1)))


@intrinsic("ray.init")
def _init(vm: Interpreter, call: Call) -> Obj:
    vm.state(_Ray).init = call
    return NONE


@intrinsic("ray.put")
def _put(vm: Interpreter, call: Call) -> Obj:
    # What was made once, and is put in the line that starts each task, is stored for each.
    value, line = call.arg(0), queries.walk(vm.frame.statement)
    is_same = isinstance(value, Array) and bool(passes_since(vm, value.born))
    return Stored(value, is_same and "remote" in map(queries.called_name, line))


@intrinsic("ray.get", "ray.wait")
def _get(vm: Interpreter, call: Call) -> Obj:
    for workers in vm.state(_Ray).workers.values():
        workers.rest(vm)
    stored = call.arg(0)
    return stored.value if isinstance(stored, Stored) else UNKNOWN


@intrinsic("ray.remote")
def _remote(vm: Interpreter, call: Call) -> Obj:
    if call.args:
        return Remote(call.args[0], {})
    return Native(lambda vm, inner: Remote(inner.arg(0), call.keywords))


def _worker_env(vm: Interpreter, options: dict[str, Obj], span: Span) -> Environment:
    env = Environ(vm, vm.process.env)
    for runtime_env in (_cluster(vm).keywords.get("runtime_env"), options.get("runtime_env")):
        if runtime_env is not None and (given := field_of(vm, runtime_env, "env_vars", span)):
            env.update(vm, Call(span, [given.value]))
    cpus = number_of(scalar(options.get("num_cpus", Const(1))))
    limit = {"OMP_NUM_THREADS": max(1, math.floor(cpus or 1))}
    return with_defaults(env.env(vm), limit, "Ray")


def _slots(vm: Interpreter, options: dict[str, Obj]) -> Value:
    """How many tasks or actors with these options the node runs at once."""
    total = _cluster(vm).keywords.get("num_cpus", NONE)
    if is_none(total):
        cpus = read_hardware("quota_or_host_floor", vm.process.resources)
        total = with_origin(cpus, cpus.origin._replace(basis=Basis.DEFAULT))
    each = scalar(options.get("num_cpus", Const(1)))
    slots = scalar(total)
    if number_of(each) not in (0, 1):
        slots = calculate("//", slots, each, slots.origin._replace(editable=False))
    if truth(options.get("num_gpus")):
        by_gpus = calculate(
            "//", vm.process.resources.gpu_count(), scalar(options["num_gpus"]), Origin()
        )
        slots = calculate("min", slots, by_gpus, slots.origin._replace(editable=False))
    return Const(int(number), slots.origin) if (number := number_of(slots)) else slots


def _resolved(vm: Interpreter, call: Call) -> Call:
    inner = call.with_first()
    values = (each.value if isinstance(each, Stored) else each for each in call.args)
    inner.args = [children.per_member(vm, value, vm.passes) for value in values]
    return inner


def _sent(call: Call) -> list[tuple[Obj, Span]]:
    sent = [(value, call.site(position)) for position, value in enumerate(call.args)]
    return sent + [(value, call.site(None, name)) for name, value in call.keywords.items()]


class Remote(Object):
    """A function or class under `@ray.remote`."""

    def __init__(self, target: Obj, options: dict[str, Obj]) -> None:
        self.target, self.options = target, options

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "options":
            return Native(lambda vm, call: Remote(self.target, {**self.options, **call.keywords}))
        if name != "remote":
            return UNKNOWN
        return Native(self._start_actor if isinstance(self.target, Class) else self._submit)

    def _workers(self, vm: Interpreter, label: str, span: Span, count: Value) -> pools.Workers:
        workers = pools.Workers(vm, label, span, Role.WORKERS, Setting("num_cpus", count))
        workers.start, workers.imports, workers.pickler = Start.SPAWN, False, _PICKLER
        workers.env = _worker_env(vm, self.options, span)
        return workers

    def _submit(self, vm: Interpreter, call: Call) -> Obj:
        # Tasks of every function share the node's slots, so they are one pool.
        known = vm.state(_Ray).workers
        key = number_of(scalar(self.options.get("num_cpus", Const(1))))
        for other in (workers for each, workers in known.items() if each != key):
            other.rest(vm)
        if key not in known:
            known[key] = self._workers(vm, "Ray tasks", call.span, _slots(vm, self.options))
            known[key].born = known[key].born._replace(loops=())
        inner = _resolved(vm, call)

        def work() -> Obj:
            with callbacks.serving(vm, call.span, LoopKind.TASKS):
                return vm.call(self.target, inner)

        known[key].serve(vm, work, Const(1), _sent(call))
        for group in known[key].busy_groups():
            transfers.copy_into(
                vm, group, [(self.target, call.span)], Transfer.PER_WORKER, _PICKLER
            )
            children.note_entry(group, self.target)
        return UNKNOWN

    def run_all(
        self,
        vm: Interpreter,
        label: str,
        call: Call,
        tasks: Value,
        at_once: Obj | None,
        stored: Iterable[Obj] = (),
    ) -> None:
        """A library's tasks, such as Tune's trials. Each is a process with these options.

        The library puts `stored` in the object store once, and each process reads it from there.
        """
        count = _slots(vm, self.options)
        if at_once is not None:
            count = calculate("min", scalar(at_once), count, scalar(at_once).origin)
        workers = self._workers(vm, label, call.span, count)
        workers.captures = [(self.target, call.span)]
        workers.role = Role.RANKS if label == TRAIN else Role.WORKERS
        workers.serve(vm, lambda: vm.call(self.target, call), tasks, [])
        for group in workers.busy_groups():
            children.note_entry(group, self.target)
            read = [(value, call.span) for value in stored]
            transfers.copy_into(vm, group, read, Transfer.PER_WORKER, _FROM_STORE)
        workers.rest(vm)

    def _has_event_loop(self, vm: Interpreter) -> bool:
        """One `async def` makes an actor serve every call on one thread."""
        assert isinstance(self.target, Class)
        classes = (each for each in self.target.lineage(vm) if isinstance(each, Class))
        members = (member for each in classes for member in each.node.body)
        return any(isinstance(each, syntax.Function) and each.is_async for each in members)

    def _start_actor(self, vm: Interpreter, call: Call) -> Obj:
        workers = self._workers(vm, "Ray actors", call.span, Const(1))
        workers.captures = _sent(call)
        actor = Actor(vm, workers)
        if (threads := self.options.get("max_concurrency")) and not self._has_event_loop(vm):
            actor.threads = Setting("max_concurrency", scalar(threads), threads.origin.span)
        pile_up(vm, actor.group, vm.passes)
        children.take_turns_with_parent(vm, actor.group)
        inner = _resolved(vm, call)
        actor.construct = lambda: vm.call(self.target, inner)
        actor.serve(vm, None, call)
        return actor


class Actor(Object):
    def __init__(self, vm: Interpreter, workers: pools.Workers) -> None:
        self.workers, self.group = workers, workers.new_group(vm)
        self.timeline = vm.timeline.start(self.group)
        self.construct: Callable[[], Obj] = lambda: UNKNOWN
        self.instance: Obj | None = None
        self.threads: Setting | None = None  # that serve its calls at once
        self.state: dict[object, object] = {}

    def serve(self, vm: Interpreter, method: str | None, call: Call) -> Obj:
        repeated = any(not each.unrolled for each in passes_since(vm, self.group.place))
        if method is not None and repeated:
            transfers.copy_into(vm, self.group, _sent(call), Transfer.PER_TASK, _PICKLER)
        inner = _resolved(vm, call)
        queued = self._calls_queued(vm) if self.threads else 1
        calls = UNKNOWN if vm.partial or passes_since(vm, self.group.place) else Const(1)
        with self.workers.inside(vm, self.group, self.timeline, Const(1)):
            vm.process.state.update(self.state)
            self.instance = self.instance or self.construct()
            if method is not None:
                self._run(vm, method, inner, queued, calls)
            self.state = dict(vm.process.state)
        return UNKNOWN

    def _calls_queued(self, vm: Interpreter) -> float:
        """How many calls the innermost loop sends before it waits for any."""
        each = vm.passes[-1] if vm.passes else None
        if each is None or each.unrolled or each.loop in self.group.place.loops:
            return 1
        waits = not {"get", "wait"}.isdisjoint(map(queries.called_name, queries.walk(each.body)))
        waits |= any(  # in a comprehension
            queries.called_name(node) == "get" and "remote" in map(queries.called_name, node.args)
            for node in queries.walk(vm.frame.statement)
        )
        return 1 if waits else range_of(each.loop.trips)[1] / at_least(self.group.count.value, 1)

    def _run(self, vm: Interpreter, method: str, call: Call, queued: float, calls: Value) -> None:
        def work() -> Obj:
            with callbacks.serving(vm, call.span, LoopKind.TASKS, calls):
                return vm.call_method(self.instance or UNKNOWN, method, call)

        if self.threads is None or queued < 2:
            work()
            return
        threads = pools.Workers(vm, "a Ray actor", call.span, Role.THREADS, self.threads)
        threads.serve(vm, work, UNKNOWN if queued == math.inf else Const(int(queued)), [])
        threads.rest(vm)

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return ActorMethod(self, name)


class ActorMethod(Object):
    def __init__(self, actor: Actor, name: str) -> None:
        self.actor, self.name = actor, name

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "options":
            return Native(lambda vm, call: self)
        return Native(lambda vm, call: self.actor.serve(vm, self.name, call))
