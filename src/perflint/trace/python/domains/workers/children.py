"""Runs code as a member of a new group of processes or threads."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.command import Environment
from perflint.core.events import Compute
from perflint.core.job import Capture, Group, Role, Start, Transfer
from perflint.core.resources import Resources
from perflint.core.spans import Span
from perflint.trace.python.domains.data import records
from perflint.trace.python.domains.workers import worker_startup
from perflint.trace.python.machine.frames import Pass, Scope, Unwind
from perflint.trace.python.machine.objects import Call, Obj, Object, string
from perflint.trace.python.machine.process import Process
from perflint.trace.python.semantics.containers import exact_items, rank_own, sequence
from perflint.trace.python.semantics.functions import underlying
from perflint.trace.python.semantics.passes import varying_passes
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@dataclass(slots=True)
class Threads:
    first: dict[Timeline, Timeline] = field(default_factory=dict)  # of each one's process
    made_in: dict[Timeline, Pass] = field(default_factory=dict)  # the loop that starts it


def start_method(vm: Interpreter, asked: Obj | None = None) -> Start:
    """How a new process starts: as asked, as the program set, or by the platform's default."""
    name = string(getattr(asked, "method", asked)) or string(vm.process.state.get("start method"))
    if name:
        return Start.FORK if name == "fork" else Start.SPAWN
    forks = vm.tracing.hardware.os == "linux" and (vm.version("python") or (3,)) < (3, 14)
    return Start.FORK if forks else Start.SPAWN


@contextmanager
def as_member(
    vm: Interpreter,
    group: Group,
    timeline: Timeline,
    env: Environment | None = None,
    imports: bool = True,
    resources: Resources | None = None,
) -> Iterator[Process]:
    """Make a group's member the current process. Nothing that it writes reaches the parent."""
    parent, outer = vm.process, (vm.passes, vm.importing, vm.catching)
    own_timeline, fork_point = parent.timeline, _fork_point(vm)
    group.language = "python"
    vm.passes, vm.importing, vm.catching = [], False, 0
    try:
        if group.start is Start.THREAD:
            parent.timeline = timeline
            threads = vm.state(Threads).first
            threads[timeline] = threads.get(own_timeline, own_timeline)
            waited, parent.waits = parent.waits, False
            with _own_counts(parent):
                yield parent
            wide = any(getattr(event, "pool", None) for event in group.body.events)
            group.io_bound = (group.io_bound or parent.waits) and not wide
            parent.waits |= waited
            return
        with vm.store.trial():
            child = vm.process = parent.child(
                timeline, group.start, env or parent.env, imports, resources
            )
            child.fork_point, child.is_loader = fork_point, group.role is Role.LOADER
            if imports and group.start is Start.SPAWN:
                worker_startup.import_as_child(vm)
            for hook in child.state.get("after fork", ()):
                vm.call(hook, Call(group.span))
            yield child
            child.finish()
            _conclude(group, child)
    except Unwind:
        pass  # the member exits, and the parent goes on
    finally:
        vm.process, parent.timeline = parent, own_timeline
        vm.passes, vm.importing, vm.catching = outer


@contextmanager
def _own_counts(process: Process) -> Iterator[None]:
    """A new thread starts without the counts that others set for themselves, and keeps its own."""
    runtimes = (name for name, each in process.catalogue.runtimes.items() if each.per_thread)
    before = {name: process.state.get(("chosen", name)) for name in runtimes}
    for name in filter(before.get, before):
        process.choose(name, None)
    try:
        yield
    finally:
        for name, chosen in before.items():
            if process.state.get(("chosen", name)) is not chosen:
                process.choose(name, chosen)


def in_thread(vm: Interpreter) -> bool:
    """Whether the code runs on a thread other than its process's first."""
    return vm.timeline in vm.state(Threads).first


@contextmanager
def on_first_thread(vm: Interpreter) -> Iterator[None]:
    """Record a thread's work as its process's own, beside none of the process's groups."""
    process, own = vm.process, vm.timeline
    first = process.timeline = vm.state(Threads).first[own]
    known = len(first.body.events)
    try:
        with first.at(first.place._replace(loops=(*first.place.loops, *own.place.loops))):
            yield
    finally:
        process.timeline = own
    for event in first.body.events[known:]:
        event.time = 0


def _fork_point(vm: Interpreter) -> tuple[Span, Scope] | None:
    frame = vm.frame
    own = next((each for each in vm.passes if each.frame is frame and each.body), None)
    if own is not None:
        return own.loop.span, frame.scope
    return (vm.span(frame.statement.at), frame.scope) if frame.statement else None


def _conclude(group: Group, child: Process) -> None:
    group.io_bound = child.only_waits
    if group.role is Role.WORKERS and child.trains and group.label.endswith("Process"):
        group.role = Role.RANKS
    group.per_gpu = group.role is Role.RANKS and child.off_host and child.joins_ranks
    if child.pinned:
        group.member_resources = child.resources
    if group.start is Start.FORK:
        known = {capture.data for capture in group.captures}
        for data, site in child.touched.items():
            if data not in known:
                group.captures.append(
                    Capture(data, Transfer.REFERENCE_COUNTS, site, records.REMEDY)
                )


def note_entry(group: Group, callee: Obj) -> None:
    function = underlying(callee)
    if function and function.node.body and function.node.name != "<lambda>" and not group.entry:
        group.entry = Span(function.module.path, *function.node.body[0].at)


def per_member(vm: Interpreter, value: Obj, passes: list[Pass]) -> Obj:
    """Mark what a loop hands to each new member as differing between the members."""
    if (items := exact_items(value)) is not None and getattr(value, "kind", "") == "tuple":
        return sequence(vm, (per_member(vm, item, passes) for item in items), "tuple")
    if isinstance(value, Object) or not varying_passes(vm, value, passes):
        return value
    return rank_own(value)


def when_passes_end(passes: list[Pass], group: Group, multiply: Callable[[Pass], None]) -> None:
    """What each pass starts, and does not wait for, is still running when the next one begins."""

    def settle(ended: Pass) -> None:
        if group.ends is None:
            multiply(ended)

    for each in passes:
        if not each.unrolled:
            each.at_end.append(partial(settle, each))


def take_turns_with_parent(vm: Interpreter, group: Group) -> None:
    """Members that serve the parent's requests are idle while it works on their answers."""
    events = vm.timeline.body.events

    def settle() -> None:
        work = (e.time for e in events if isinstance(e, Compute) and e.time > group.begins)
        if (first := min(work, default=None)) is not None:
            group.ends = min(group.ends or first, first)

    vm.process.at_exit.append(settle)
