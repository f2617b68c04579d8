"""Tells the loops that turn slowly, as epochs do, from those that take steps."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.events import LoopKind
from perflint.core.long_loops import LONG_LOOP
from perflint.core.rates import FIT
from perflint.core.spans import Span
from perflint.core.values import (
    Trait,
    range_of,
)
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.domains.hotness import slow_passes
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import Iteration, Obj, is_none, scalar
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.passes import mark_epochs

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

SLOW_SECONDS = 1


def note_fit(vm: Interpreter, span: Span) -> None:
    mark_epochs(vm)
    vm.timeline.spend(span, FIT.seconds)


def note_update(vm: Interpreter) -> None:
    """The innermost loop updates a model's weights."""
    if vm.passes:
        slow_passes.updating_loops(vm).add(vm.passes[-1].loop)
        vm.passes[-1].loop.trains = True


def note_epoch(vm: Interpreter, ended: Pass) -> None:
    """A long loop of training steps is an epoch, though no loader feeds it."""
    loop, updating = ended.loop, slow_passes.updating_loops(vm)
    fewest, most = range_of(loop.trips)
    if not vm.passes or loop.kind not in (LoopKind.PLAIN, LoopKind.EPOCHS) or most < LONG_LOOP:
        return
    if ended.trains and loop in updating:
        mark_epochs(vm)
    elif ended.trains and (fewest >= LONG_LOOP or loop.over_data):
        unless_a_step(vm, vm.passes[-1])


def strides(node: syntax.For) -> bool:
    """`for start in range(0, len(data), batch)`."""
    return any(
        queries.calls_a(part, "counter") and len(part.args) == 3
        for part in queries.walk(node.source)
    )


def is_long(seen: Iteration) -> bool:
    fewest, most = range_of(seen.trips)
    return fewest >= LONG_LOOP or (most >= LONG_LOOP and Trait.DATA in seen.trips.origin.traits)


def is_same_on_every_pass(vm: Interpreter, source: syntax.Expr) -> bool:
    """Whether a range spans arrays that are older than the loop around it, and so no one batch."""
    names = (part for part in queries.walk(source) if isinstance(part, syntax.Name))
    values = [vm.evaluate(name) for name in names]
    births = [each.born for each in values if isinstance(each, Array)]
    return bool(births) and all(vm.passes[-1].loop not in born.loops for born in births)


def unless_a_step(vm: Interpreter, outer: Pass) -> None:
    """A loop that makes the update itself is one of steps, and the inner one of their parts."""
    around = vm.timeline.place

    def decide() -> None:
        if not outer.trains and outer.loop not in slow_passes.updating_loops(vm):
            with vm.timeline.at(around):
                mark_epochs(vm)

    outer.at_end.append(decide)


def note_wait(vm: Interpreter, seconds: Obj) -> None:
    """The loops around a long sleep turn slowly."""
    always = bool(vm.passes) and len(vm.timeline.place.arms) == vm.passes[-1].arms
    least, most = range_of(scalar(seconds))
    if least >= SLOW_SECONDS and always:
        mark_epochs(vm)
    elif most >= SLOW_SECONDS and not is_none(seconds) and queries.is_timer(vm.frame.body):
        slow_passes.note_long_pass(vm)
