"""The loops that are running, and the values that change from pass to pass."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.events import Loop, LoopKind, Place
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Bounds,
    Origin,
    Unknown,
    Value,
    ancestry,
    derived,
    range_of,
    with_origin,
)
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import Obj, Object, is_none
from perflint.trace.python.parsing import syntax
from perflint.trace.python.semantics.containers import Sequence, sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


CARRIED = "a loop changes it"


@contextmanager
def looping(
    vm: Interpreter,
    span: Span,
    trips: Value = UNKNOWN,
    kind: LoopKind = LoopKind.PLAIN,
    body: syntax.Block = (),
) -> Iterator[Pass]:
    """Everything inside happens on each pass of a loop, whether written out or a framework's."""
    if kind is LoopKind.BATCHES:
        mark_epochs(vm)
    timeline = vm.timeline
    current = Pass(Loop(span, trips, kind), Origin(), vm.frame, body, arms=len(timeline.place.arms))
    vm.passes.append(current)
    try:
        with timeline.inside(current.loop):
            yield current
    finally:
        vm.passes.pop()
        for groups in current.feeding.values():
            for group in groups:
                timeline.stop(group)
        for action in current.at_end:
            action()


def mark_epochs(vm: Interpreter, but_last: int = 0) -> None:
    """The loops around a pass over the data, or a whole fit, turn slowly."""
    for loop in vm.timeline.mark_epochs(len(vm.timeline.place.loops) - but_last):
        loop.is_slow = True


def passes_since(vm: Interpreter, born: Place) -> list[Pass]:
    """The running loops that began after something was made."""
    return [each for each in vm.passes if each.loop not in born.loops]


def varying_passes(vm: Interpreter, value: Obj, among: list[Pass] | None = None) -> list[Pass]:
    """The loops from whose pass to pass a value may change."""
    behind = {id(origin) for origin in ancestry(value.origin)}
    return [each for each in (vm.passes if among is None else among) if id(each.origin) in behind]


def repetitions(vm: Interpreter, passes: list[Pass]) -> Value:
    """How often the current line runs over all the passes of these loops."""
    total = passes[0].loop.trips
    for each in passes[1:]:
        total = calculate("*", total, each.loop.trips, derived(None, total, each.loop.trips))
    if len(vm.timeline.place.arms) > passes[0].arms:
        return Bounds(0, range_of(total)[1], total.origin)
    return total


def varying(vm: Interpreter, sample: Obj, origin: Origin) -> Obj:
    """A sample as one pass sees it: marked as differing from pass to pass."""
    if isinstance(sample, Sequence) and sample.kind == "tuple" and sample.content.length is None:
        return sequence(vm, (varying(vm, item, origin) for item in sample.content.items), "tuple")
    if isinstance(sample, Object):
        return sample
    parents = (origin, sample.origin)
    traits = origin.traits | sample.origin.traits
    return with_origin(sample, sample.origin._replace(parents=parents, traits=traits))


def widened(value: Value, counts: bool, origin: Origin) -> Value:
    if counts and not is_none(value) and math.isfinite(low := range_of(value)[0]):
        return Bounds(low, math.inf, origin)
    return Unknown(CARRIED, origin)


def is_carried(value: Obj) -> bool:
    """Whether a value is what a variable held at the end of the pass before."""
    return isinstance(value, Unknown) and value.reason == CARRIED


def is_repeating(vm: Interpreter) -> bool:
    return any(not each.unrolled for each in vm.passes)
