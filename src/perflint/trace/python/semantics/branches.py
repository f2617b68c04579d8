"""Runs the arms of an undecided branch from the same state, and joins what they leave."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from perflint.core.events import Place
from perflint.core.values import Bounds, Const, OneOf, Unknown
from perflint.trace.python.machine.frames import NEXT, Flow, Unwind
from perflint.trace.python.machine.objects import Chance, Obj, Object, merge
from perflint.trace.python.machine.process import merge_state
from perflint.trace.python.machine.store import MISSING, Slots, Writes
from perflint.trace.python.semantics.containers import Content, Perhaps, merge_contents, rank_own

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_SCALARS_AND_OBJECTS = (Const, Unknown, Object, Bounds, OneOf)


def explore(vm: Interpreter, arms: Sequence[Callable[[], Flow]], test: Obj | None = None) -> Flow:
    """With a `test`, the first arm is the one where it holds."""
    timeline, store = vm.process.timeline, vm.store
    before, branch = timeline.place, timeline.tick()
    flows: list[Flow] = []
    surviving: list[Writes] = []
    staying: list[Writes] = []  # in the function
    going_on: list[Place] = []
    for number, arm in enumerate(arms):
        loops, taken, *rest = narrowed(before, test, holds=number == 0)
        place = timeline.place = tuple.__new__(Place, (loops, (*taken, (branch, number)), *rest))
        if isinstance(test, Chance) and test.one_rank is (number != 0):
            vm.ranks.followers_take((branch, number))
        outer = store.begin()
        try:
            flow = arm()
        except Unwind as unwind:
            flow = unwind.flow
        finally:
            written = store.undo(outer)
        flows.append(flow)
        if flow is NEXT:
            going_on.append(place)
        elif flow >= Flow.FAIL:
            continue
        surviving.append(written)
        if flow is not Flow.RETURN:
            staying.append(written)
    timeline.place = before
    if any(surviving):
        _join(vm, surviving, staying, test if len(surviving) == len(arms) else None)
    if len(going_on) == 1 and len(flows) - flows.count(Flow.FAIL) > 1:
        # The rest of the function or loop is part of the arm that did not leave it.
        timeline.place = going_on[0]
    return min(flows)


def narrowed(before: Place, test: Obj | None, holds: bool) -> Place:
    """How often, and on which ranks, code runs that needs one outcome of a test."""
    if not isinstance(test, Chance) or (test.seldom is not holds and test.one_rank is not holds):
        return before
    return before._replace(
        rare_within=len(before.loops) if test.seldom is holds else before.rare_within,
        one_rank=before.one_rank or test.one_rank is holds,
    )


def _join(vm: Interpreter, arms: list[Writes], staying: list[Writes], test: Obj | None) -> None:
    local, put = vm.frame.scope.names, vm.store.put
    places: Writes = {}
    for arm in arms:
        places |= arm
    for place, (slots, _) in places.items():
        key = place[1]
        unchanged = (slots, slots.get(key, MISSING))
        # The locals of an arm that returned are gone; what it did to other objects is not.
        relevant = staying if slots is local and staying else arms
        values = [arm.get(place, unchanged)[1] for arm in relevant]
        put(slots, key, by_rank(test, values) or _merge(slots, values))


def by_rank(test: Obj | None, values: list[Any]) -> Obj | None:
    """A flag, or a path, that the two arms of a test on the rank set differently."""
    if not isinstance(test, Chance) or test.one_rank is None or len(values) != 2:
        return None
    first, others = values if test.one_rank else reversed(values)
    if not isinstance(first, Const) or not isinstance(others, Const):
        return None
    if {type(first.value), type(others.value)} == {bool} and first.value != others.value:
        return Chance(one_rank=bool(first.value))
    if isinstance(first.value, str) and others.value is None:
        return merge([rank_own(first), others])
    return None


def _merge(slots: Slots, values: list[Any]) -> Any:
    for value in values:
        if value is not values[0]:
            break
    else:
        return values[0]
    present = [value for value in values if value is not MISSING]
    if isinstance(present[0], Content):
        return merge_contents(present)
    if not isinstance(present[0], _SCALARS_AND_OBJECTS):
        return merge_state(values)
    if Perhaps in map(type, present):
        doubtful, present = True, [v.value if type(v) is Perhaps else v for v in present]
    else:
        doubtful = len(present) < len(values)
    return Perhaps(merge(present)) if doubtful and slots.keyed else merge(present)
