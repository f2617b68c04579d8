"""Runs the project's code on a library's behalf: tasks, hooks and transforms."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from perflint.core.events import LoopKind
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Bounds, Origin, Trait, Unknown, Value, range_of
from perflint.models import library as models
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import Call, Either, Obj, Object, merge, options_of
from perflint.trace.python.semantics.arguments import Arguments
from perflint.trace.python.semantics.containers import Dictionary, Sequence, sequence
from perflint.trace.python.semantics.externals import library_part
from perflint.trace.python.semantics.passes import looping, varying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_LOOPS = {
    "row": LoopKind.PLAIN,
    "task": LoopKind.TASKS,
    "step": LoopKind.BATCHES,
    "trial": LoopKind.EPOCHS,
}
DEEPEST_NESTING = 8


@dataclass(slots=True)
class _Nesting:
    depth: int = 0


@contextmanager
def serving(vm: Interpreter, span: Span, kind: LoopKind, trips: Value = UNKNOWN) -> Iterator[Pass]:
    """A framework's loop. What a task is given differs between tasks, and so between workers."""
    with looping(vm, span, trips, kind) as current:
        current.origin = Origin(traits=Trait.NONE if kind is LoopKind.PLAIN else Trait.RANK)
        yield current


def targets(vm: Interpreter, model: models.Callback, arguments: Arguments) -> list[Obj]:
    """The callables that a callback names."""
    value = arguments.value(model.arg, model.key)
    found: list[Obj] = []
    for each in _members(value, DEEPEST_NESTING) if value is not None else ():
        if not model.method:
            found.append(each)
        elif isinstance(
            method := vm.find_attribute(each, model.method, arguments.call.span), Object
        ):
            found.append(method)
    return found


def _members(value: Obj, depth: int) -> list[Object]:
    if isinstance(value, Sequence | Dictionary | Either) and depth:
        return [member for part in list(value.parts())[:32] for member in _members(part, depth - 1)]
    return [value] if isinstance(value, Object) else []


def build_call(
    vm: Interpreter, model: models.Callback, arguments: Arguments, items: list[Obj]
) -> Call:
    """The call that a callback receives, given one item of each of its iterables."""
    call = Call(arguments.call.span)
    if model.rank_first:
        last = range_of(vm.process.ranks)[1] - 1
        call.args.append(Bounds(0, last if last > 0 else math.inf, Origin(traits=Trait.RANK)))
    for source in model.given:
        given = arguments.first([source])
        call.args.append(given.value if given else UNKNOWN)
    for item in items:
        call.spread(vm, item if model.unpacks else sequence(vm, [item]))
    if model.spread and (given := arguments.first([model.spread])):
        call.spread(vm, given.value)
    if model.keywords and (given := arguments.first([model.keywords])):
        call.spread_keywords(vm, given.value)
    if model.forwards:
        rest = arguments.call.without_first(len(arguments.params))
        call.args += rest.args
        call.keywords.update({k: v for k, v in rest.keywords.items() if k not in arguments.params})
        call.more_args, call.more_keywords = call.more_args or rest.more_args, rest.more_keywords
    return call


def run(
    vm: Interpreter, model: models.Callback, arguments: Arguments, trips: Value = UNKNOWN
) -> Obj:
    callees = targets(vm, model, arguments)
    nesting = vm.state(_Nesting)
    if not callees or nesting.depth >= DEEPEST_NESTING:
        return UNKNOWN
    nesting.depth += 1
    try:
        if model.per == "once":
            result = _invoke(vm, callees, build_call(vm, model, arguments, []), UNKNOWN)
            for made in options_of(result) if model.then else ():
                with serving(vm, arguments.call.span, LoopKind.BATCHES):
                    vm.call_method(made, model.then, Call(arguments.call.span, [UNKNOWN]))
            return result
        with serving(vm, arguments.call.span, _LOOPS[model.per], trips) as current:
            items = []
            for source in model.each:
                given = arguments.first([source])
                seen = vm.iterate(given.value if given else UNKNOWN, arguments.call.span)
                items.append(varying(vm, merge(seen.samples), current.origin))
            call = build_call(vm, model, arguments, items)
            return _invoke(vm, callees, call, Unknown("", current.origin))
    finally:
        nesting.depth -= 1


def _invoke(vm: Interpreter, callees: list[Obj], call: Call, filler: Obj) -> Obj:
    """Call each with what it is given, and `filler` for the first parameter if that is nothing."""
    if not call.args and not call.keywords and not call.more_args:
        call.args.append(filler)
    results = []
    for callee in callees:
        result = vm.call(callee, call)
        vm.memory.hand_over(result)
        vm.memory.escape(result)  # the library queues or gathers it
        results.append(result)
    return merge(results)


def with_overrides(vm: Interpreter, estimator: Obj, grid: Obj) -> None:
    """Give an estimator the values of a parameter grid, where `step__name` names a nested one's."""
    grids = grid.parts() if isinstance(grid, Sequence) else [grid]
    for table in (each for each in grids if isinstance(each, Dictionary)):
        for key, values in table.known().items():
            value = merge(values.parts()) if isinstance(values, Sequence) else UNKNOWN
            *steps, name = str(key).split("__")
            part = library_part(_step(estimator, steps))
            if part is not None:
                part.set_attribute(vm, name, value, vm.span((1, 1, 1, 1)))


def _step(estimator: Obj | None, steps: list[str]) -> Obj | None:
    for step in steps:
        part = library_part(estimator)
        pairs = (
            p
            for held in (part.parts() if part else ())
            if isinstance(held, Sequence)
            for p in held.parts()
        )
        named = (list(pair.parts()) for pair in pairs if isinstance(pair, Sequence))
        inner = next((pair[1] for pair in named if getattr(pair[0], "value", None) == step), None)
        # `make_pipeline` names each step after its class.
        held = (each for value in (part.parts() if part else ()) if (each := library_part(value)))
        inner = inner or next((e for e in held if e.types[0].lower().endswith(f".{step}")), None)
        estimator = inner or (part.fields.get(step) if part else None)
    return estimator
