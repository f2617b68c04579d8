"""Single processes and threads, which loops start by the dozen."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, TypeGuard

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.events import LoopKind
from perflint.core.job import Group, Role, Start, Transfer
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Bounds,
    Const,
    Value,
    at_least,
    derived,
    number_of,
    range_of,
)
from perflint.trace.python.domains.workers import children, pipes, transfers
from perflint.trace.python.domains.workers.gates import Gates
from perflint.trace.python.frameworks.stdlib.throttles import throttle_of
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.launch import Launch
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Native,
    Obj,
    Object,
    is_none,
    string,
    truth,
)
from perflint.trace.python.machine.registry import CALLS, CONSTRUCTORS, intrinsic
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.externals import External
from perflint.trace.python.semantics.functions import underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@dataclass(slots=True)
class _Started:
    throttled: dict[Span, list[Group]] = field(default_factory=dict)  # by the throttle's place
    awaited: dict[Span, list[Group]] = field(default_factory=dict)  # by the call that makes them


def multiply(vm: Interpreter, group: Group, arms: int, ended: Pass) -> None:
    """A member was started on each pass of a loop, with `arms` undecided branches open."""
    trips: Value = ended.loop.trips
    if arms > ended.arms or range_of(trips)[0] < 1:
        trips = Bounds(
            1, max(1, range_of(trips)[1]) if arms > ended.arms else math.inf, trips.origin
        )
    elif number_of(trips) == 1:
        vm.state(Launch).note_fan_out(trips)
    before = group.count.value
    total = (
        trips
        if number_of(before) == 1
        else calculate("*", before, trips, derived(None, before, trips))
    )
    if (slots := vm.state(Gates).slots.get(group)) is not None:
        # As for a pool, tasks of unknown number are taken to fill the slots.
        fills = arms <= ended.arms and range_of(trips)[1] == math.inf
        total = slots if fills else calculate("min", total, slots, derived(None, total, slots))
    group.count = Setting(total.origin.label, total, ended.loop.span)
    group.defines_work = True


def pile_up(vm: Interpreter, group: Group, passes: list[Pass], arms: int | None = None) -> None:
    """Count a member for each pass of the loops that made it, whether they have ended or not."""
    grow = partial(multiply, vm, group, len(vm.timeline.place.arms) if arms is None else arms)
    if _is_throttled(vm, group, passes, grow):
        return
    earlier = [each for each in passes if each not in vm.passes and not each.unrolled]
    starting = [each for each in vm.passes if each not in passes and not each.unrolled]
    for ended in earlier:
        if starting:
            # They were made beforehand, and this loop may wait for each that it starts.
            children.when_passes_end(starting[-1:], group, partial(_count_made, grow, ended))
        else:
            grow(ended)
    children.when_passes_end([each for each in passes if each in vm.passes], group, grow)


def _is_throttled(
    vm: Interpreter, group: Group, passes: list[Pass], grow: Callable[[Pass], None]
) -> bool:
    """Count only as many members as the loop lets run at once, if it holds any back."""
    throttle = throttle_of(vm)
    if throttle is None:
        return False
    vm.state(Gates).slots[group] = throttle.most
    repeating = [each for each in passes if each in vm.passes and not each.unrolled]
    for each in repeating:
        each.at_end.append(partial(grow, each))
    # An unrolled loop starts a group on each pass, and so the oldest must make room.
    started = vm.state(_Started).throttled.setdefault(throttle.span, [])
    started.append(group)
    for old in started[: -1 if repeating else -at_least(throttle.most, 1)]:
        old.ends = min(old.ends or group.begins, group.begins)
    return True


def _count_made(grow: Callable[[Pass], None], made_by: Pass, started_by: Pass) -> None:
    grow(made_by)


class Task(Object):
    """A `Process` or a `Thread`."""

    def __init__(
        self, vm: Interpreter, call: Call, start: Start | None, owner: Instance | None
    ) -> None:
        self.made, self.start, self.owner = call, start, owner
        self.passes, self.arms = list(vm.passes), len(vm.timeline.place.arms)
        if owner is not None:
            # The object is made by the caller's loop, not by any inside its constructor.
            self.passes = [each for each in vm.passes if each.loop in owner.born.loops]
            self.arms = len(owner.born.arms)
        self.group: Group | None = None

    def describe(self) -> str:
        return "a process"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "start":
            return Native(self._start)
        if name == "run":
            return Native(lambda vm, call: self._run_target(vm))
        if name in ("join", "terminate", "kill", "close", "is_alive"):
            return Native(self._stop)
        return UNKNOWN

    def _stop(self, vm: Interpreter, call: Call) -> Obj:
        if self.group is not None:
            vm.timeline.stop(self.group)
        return UNKNOWN

    def _start(self, vm: Interpreter, call: Call) -> Obj:
        start = self.start or children.start_method(vm)
        is_thread = start is Start.THREAD
        self.group = group = Group(
            role=Role.THREADS if is_thread else Role.WORKERS,
            label="Thread" if is_thread else "Process",
            span=call.span if self.owner else self.made.span,
            count=Setting("", Const(1)),
            start=start,
        )
        timeline = vm.timeline.start(group)
        vm.state(Gates).take()
        if is_thread and self.passes:
            vm.state(children.Threads).made_in[timeline] = self.passes[-1]
        if start is Start.SPAWN:
            sent = [
                (value, self.made.site(None, name)) for name, value in self.made.keywords.items()
            ]
            sent += [(self.owner, call.span)] if self.owner else []
            transfers.copy_into(vm, group, sent, Transfer.PER_WORKER)
        ranks = next((each.loop.trips for each in self.passes if not each.unrolled), None)
        own: Obj | None = None
        with children.as_member(vm, group, timeline) as member:
            if ranks is not None and not is_thread:
                member.ranks = ranks
            own = self.owner.method(vm, "run", call.span) if self.owner else None
            children.note_entry(group, own or self.made.arg(1, "target"))
            if self.owner is not None and own is not None:
                for name, value in list(self.owner.fields.items()):
                    vm.store.put(
                        self.owner.fields, name, children.per_member(vm, value, self.passes)
                    )
                vm.call(own, Call(call.span))
            else:
                self._run_target(vm)
        if (slots := vm.state(Gates).take()) is not None:
            vm.state(Gates).slots[group] = slots
        if _is_awaited_by_queue(vm, own or self.made.arg(1, "target"), call.span):
            self.passes = _end_with_their_results(vm, group, self.passes)
        # A thread that prefetches from a loader ends with its epoch.
        feeds = group.role is Role.THREADS and any(g.role is Role.LOADER for g in group.body.groups)
        pile_up(vm, group, [] if feeds else self.passes, self.arms)
        if not is_thread and _serves_requests(own or self.made.arg(1, "target"), group):
            children.take_turns_with_parent(vm, group)
            _note_pipe_servers(vm, own or self.made.arg(1, "target"), group)
        if is_thread and self._is_errand(group):
            vm.timeline.stop(group)
        return NONE

    def _is_errand(self, group: Group) -> bool:
        """A thread that plots or saves in the background is over before others pile up."""
        loop = self.passes[-1] if self.passes else None
        if loop and loop.loop.kind in (LoopKind.BATCHES, LoopKind.EPOCHS):
            return True
        one_of_many = loop is not None and self.arms <= loop.arms
        wide = group.body.groups or any(getattr(e, "pool", None) for e in group.body.events)
        return not one_of_many and not wide and truth(self.made.arg(None, "daemon", NONE)) is True

    def _run_target(self, vm: Interpreter) -> Obj:
        call = Call(self.made.span)
        if (args := self.made.get(3, "args")) is not None:
            call.spread(vm, args)
        if (keywords := self.made.get(4, "kwargs")) is not None:
            call.spread_keywords(vm, keywords)
        call.args = [children.per_member(vm, value, self.passes) for value in call.args]
        vm.memory.escape(*call.everything())  # it reads them while its starter goes on
        call.keywords = {
            k: children.per_member(vm, v, self.passes) for k, v in call.keywords.items()
        }
        return vm.call(self.made.arg(1, "target"), call)

    def parts(self) -> Iterable[Obj]:
        return self.made.everything()


def _is_awaited_by_queue(vm: Interpreter, target: Obj, start: Span) -> bool:
    """Whether a member ends by putting its result on a queue, which its starter then reads."""
    function = underlying(target)
    if function is None:
        return False
    nodes = list(queries.walk(function.node.body))
    loops = (node for node in nodes if isinstance(node, syntax.For | syntax.While))
    repeated = {id(node) for loop in loops for node in queries.walk(loop.body)}
    puts = [node for node in nodes if queries.called_name(node) == "put"]
    if not puts or not repeated.isdisjoint(map(id, puts)):
        return False
    reads = filter(_reads_a_queue, queries.walk(vm.frame.body))
    return any(read.at[0] > start.line for read in reads)


def _reads_a_queue(node: object) -> TypeGuard[syntax.Call]:
    return isinstance(node, syntax.Call) and queries.called_name(node) == "get" and not node.args


def _end_with_their_results(vm: Interpreter, group: Group, passes: list[Pass]) -> list[Pass]:
    """The loops in which members pile up: those that do not wait for the results on each pass."""
    earlier = vm.state(_Started).awaited.setdefault(group.span, [])
    for each in earlier:
        if each.place.calls != group.place.calls:
            each.ends = min(each.ends or group.begins, group.begins)
    earlier.append(group)
    own = (each for each in passes if each.frame is vm.frame)
    return [each for each in own if not any(map(_reads_a_queue, queries.walk(each.body)))]


def _serves_requests(target: Obj, group: Group) -> bool:
    """Whether single-threaded members take their work from a pipe or a queue."""
    function = underlying(target)
    if function is None or any(getattr(event, "pool", None) for event in group.body.events):
        return False
    nodes = list(queries.walk(function.node.body))
    lookups = {id(node.function) for node in nodes if isinstance(node, syntax.Call) and node.args}
    return any(
        isinstance(node, syntax.Attribute)
        and node.name in ("recv", "get")
        and id(node) not in lookups
        for node in nodes
    )


def _note_pipe_servers(vm: Interpreter, target: Obj, group: Group) -> None:
    """Members that answer a pipe are environments if they call `step`."""
    function = underlying(target)
    nodes = queries.walk(function.node.body) if function else ()
    if not any(isinstance(node, syntax.Attribute) and node.name == "recv" for node in nodes):
        return
    steps = queries.walk(function.node.body) if function else ()
    group.environments = any(queries.called_name(node) == "step" for node in steps)
    pipes.note_servers(vm, function, group)


def _register(name: str, start: Start | None) -> None:
    def as_base(vm: Interpreter, instance: Instance, call: Call) -> None:
        instance.base = Task(vm, call, start, instance)

    CALLS[name] = lambda vm, call: Task(vm, call, start, None)
    CONSTRUCTORS[name] = as_base


_register("multiprocessing.Process", None)
_register("multiprocessing.context.SpawnProcess", Start.SPAWN)
_register("multiprocessing.context.ForkProcess", Start.FORK)
_register("threading.Thread", Start.THREAD)


@intrinsic("_thread.start_new_thread")
def _start_new_thread(vm: Interpreter, call: Call) -> Obj:
    """Nothing can join such a thread, so code uses it to run a function and wait on a queue."""
    inner = Call(call.span)
    inner.spread(vm, call.arg(1))
    vm.call(call.arg(0), inner)
    return UNKNOWN


class Context(Object):
    """The multiprocessing module, with a start method of its own."""

    def __init__(self, method: Obj) -> None:
        self.method = method

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        start = children.start_method(vm, self)
        if name == "Process":
            return External(
                f"multiprocessing.context.{'Fork' if start is Start.FORK else 'Spawn'}Process"
            )
        member = External.named(vm, f"multiprocessing.{name}", span)
        if name != "Pool":
            return member

        def make_pool(vm: Interpreter, call: Call) -> Obj:
            call.keywords["context"] = self
            return vm.call(member, call)

        return Native(make_pool)


@intrinsic("multiprocessing.get_context")
def _get_context(vm: Interpreter, call: Call) -> Obj:
    return Context(call.arg(0, "method", NONE))


@intrinsic("multiprocessing.set_start_method")
def _set_start_method(vm: Interpreter, call: Call) -> Obj:
    vm.process.put("start method", call.arg(0, "method"))
    return NONE


@intrinsic("multiprocessing.get_start_method")
def _get_start_method(vm: Interpreter, call: Call) -> Obj:
    chosen = vm.process.state.get("start method")
    if string(chosen) is None and not is_none(call.arg(0, "allow_none", NONE)):
        return NONE
    return Const(children.start_method(vm).value)
