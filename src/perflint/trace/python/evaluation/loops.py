"""Runs a loop's body once for all its passes, or once for each of a few known items."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from perflint.core.events import LoopKind
from perflint.core.spans import Span
from perflint.core.values import (
    Const,
    Trait,
    Unknown,
    range_of,
)
from perflint.trace.python.machine.frames import Flow, Pass
from perflint.trace.python.machine.objects import Iteration, Obj, Object, merge, truth
from perflint.trace.python.machine.store import Slots
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics import loader_pauses
from perflint.trace.python.semantics.containers import Content, Dictionary, Sequence
from perflint.trace.python.semantics.passes import (
    CARRIED,
    looping,
    varying,
    widened,
)

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

# A loop over known items is unrolled while items x statements stays under this, which is enough
# for copying a configuration key by key.
UNROLL_LIMIT = 1200
UNROLL_WHILE_TRAINING = 24  # by then the settings have been read
# Fewer items are unrolled when the body calls the project's own code, at unknown cost.
UNROLL_STEPS = 4000


def run_for(vm: Interpreter, node: syntax.For) -> Flow:
    source = vm.evaluate(node.source)
    span = vm.span(node.at)

    def run(item: Obj) -> Flow:
        vm.memory.note_item(node.target)
        vm.assign(node.target, item)
        vm.hotness.entered(node, seen)
        return vm.execute(node.body)

    seen = vm.hotness.classify(node, vm.iterate(source, vm.span(node.source.at)))
    with vm.hotness.around(node, seen):
        flow = repeat(vm, seen, span, node.body, run)
    if flow is Flow.NEXT and node.otherwise and not queries.breaks(node.body):
        return vm.execute(node.otherwise)
    return Flow.NEXT if flow is Flow.BREAK else flow


def repeat(
    vm: Interpreter, seen: Iteration, span: Span, body: syntax.Block, run: Callable[[Obj], Flow]
) -> Flow:
    """Run one loop. The result is BREAK or RETURN only if that certainly happened."""
    paused = loader_pauses.pause_loaders(vm, seen.groups)
    training = any(each.loop.kind in (LoopKind.BATCHES, LoopKind.EPOCHS) for each in vm.passes)
    limit = UNROLL_WHILE_TRAINING if training else UNROLL_LIMIT
    unrolled = seen.exact and len(seen.samples) * queries.size(body) <= limit
    flow = Flow.NEXT
    if range_of(seen.trips)[1] > 0:
        with looping(vm, span, seen.trips, seen.kind, body) as current:
            current.unrolled, current.source = unrolled, seen.source
            current.loop.over_data = Trait.DATA in seen.trips.origin.traits or bool(seen.source)
            current.feeding[current] = seen.groups
            flow = (
                _unroll(vm, current, seen, run) if unrolled else _summarise(vm, current, seen, run)
            )
        vm.hotness.ended(current)
    for group in seen.groups:
        vm.timeline.stop(group)
    loader_pauses.resume(vm, paused)
    return flow


def _unroll(vm: Interpreter, current: Pass, seen: Iteration, run: Callable[[Obj], Flow]) -> Flow:
    began, place = vm.budget.steps, vm.timeline.place
    for number, item in enumerate(seen.samples):
        if number and vm.budget.steps - began > UNROLL_STEPS:
            current.unrolled = False
            rest = seen._replace(samples=(merge(seen.samples[number:]),))
            current.loop.trips = Const(len(seen.samples) - number, seen.trips.origin)
            return _summarise(vm, current, rest, run)
        with vm.timeline.at(place):
            flow = run(item)
        if flow not in (Flow.NEXT, Flow.CONTINUE):
            return flow
    return Flow.NEXT


def _summarise(vm: Interpreter, current: Pass, seen: Iteration, run: Callable[[Obj], Flow]) -> Flow:
    counters = _widen(vm, current)
    objects = [sample for sample in seen.samples if isinstance(sample, Object)]
    # A list of processes or loaders of several kinds: each kind gets its turn.
    each_kind = (
        len(objects) == len(seen.samples) and not seen.exact and queries.size(current.body) < 6
    )
    place, flow = vm.timeline.place, Flow.NEXT
    for sample in objects if each_kind and objects else [merge(seen.samples)]:
        with vm.timeline.at(place):
            flow = run(varying(vm, sample, current.origin))
    if range_of(seen.trips)[0] < 1:  # it may make no pass, and so count nothing
        for slots, name, before in counters:
            vm.store.put(slots, name, merge([before, slots.get(name, before)]))
    if flow in (Flow.NEXT, Flow.CONTINUE):
        return Flow.NEXT
    current.loop.trips = Const(1)  # every path leaves on the first pass
    certain = range_of(seen.trips)[0] > 0
    return flow if certain and flow is not Flow.FAIL else Flow.NEXT


def run_while(vm: Interpreter, node: syntax.While) -> Flow:
    vm.ranks.reached(node)
    if truth(vm.evaluate(node.test)) is False:
        return vm.execute(node.otherwise)
    seen = Iteration((), vm.hotness.trips_of(node))

    def run(_: Obj) -> Flow:
        vm.hotness.entered(node, seen)
        return vm.execute(node.body)

    flow = repeat(vm, seen, vm.span(node.at), node.body, run)
    return Flow.NEXT if flow is Flow.BREAK else flow


def _widen(vm: Interpreter, current: Pass) -> list[tuple[Slots, str, Obj]]:
    """Forget the first-pass values of the scalars that the body rebinds. Returns the counters."""
    counters: list[tuple[Slots, str, Obj]] = []
    for path, how in queries.rebound(current.body).items():
        slots = vm.frame.scope.names
        if len(path) == 2:
            owner = slots.get(path[0])
            fields = (
                owner.entries if isinstance(owner, Dictionary) else getattr(owner, "fields", None)
            )
            if fields is None:
                continue
            slots = fields
        before = slots.get(path[-1])
        if isinstance(before, Sequence) and how == "adds":
            continue
        if before is not None and not isinstance(before, Object):
            vm.store.put(slots, path[-1], widened(before, how == "counts", current.origin))
            if how == "counts":
                counters.append((slots, path[-1], slots[path[-1]]))
        elif isinstance(before, Sequence) and before.content == Content(()):
            vm.store.put(slots, path[-1], Unknown(CARRIED, current.origin))
    return counters
