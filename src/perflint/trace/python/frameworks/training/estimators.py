"""The ways to reach a scikit-learn estimator inside another, to copy one and to vary one."""

from __future__ import annotations

import copy
import math
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.values import UNKNOWN, Const
from perflint.trace.python.domains.workers import callbacks
from perflint.trace.python.machine.objects import Call, Obj, Object, merge, scalar, string
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics import externals
from perflint.trace.python.semantics.containers import (
    Content,
    Dictionary,
    Sequence,
    exact_items,
    sequence,
)

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_COMPOSITES = ("pipeline.Pipeline", "GridSearch", "RandomSearch", "Wrapper", "Committee")


@intrinsic(*(f"sklearn.{kind}.set_params" for kind in _COMPOSITES))
def _set_params(vm: Interpreter, call: Call) -> Obj:
    estimator = call.arg(0)
    grid = Dictionary(vm, {name: sequence(vm, [value]) for name, value in call.keywords.items()})
    callbacks.with_overrides(vm, estimator, grid)
    if call.more_keywords:
        _open(estimator, callbacks.DEEPEST_NESTING)
    return estimator


def _open(value: Obj, depth: int) -> None:
    """Parameters that were not resolved may belong to any of the parts."""
    if part := externals.library_part(value):
        part.is_open = True
    for inner in value.parts() if depth and isinstance(value, Object) else ():
        _open(inner, depth - 1)


@intrinsic("sklearn.pipeline.Pipeline")
def _pipeline(vm: Interpreter, call: Call) -> Obj:
    made = externals.construct(vm, "sklearn.pipeline.Pipeline", call)
    pairs = [exact_items(step) or () for step in exact_items(call.arg(0, "steps")) or ()]
    named = {string(pair[0]) or "": pair[1] for pair in pairs if len(pair) == 2}
    if (part := externals.library_part(made)) and named and "" not in named:
        part.fields["named_steps"] = Dictionary(vm, named, attributes=True)
    return made


@intrinsic("sklearn.pipeline.Pipeline.__getitem__")
def _step(vm: Interpreter, call: Call) -> Obj:
    steps, key = vm.attribute(call.arg(0), "named_steps", call.span), call.arg(1)
    if not isinstance(steps, Dictionary) or isinstance(key, Object):
        return call.unknown()
    return vm.item(steps if string(key) else sequence(vm, steps.known().values()), key, call.span)


@intrinsic("sklearn.base.clone")
def _clone(vm: Interpreter, call: Call) -> Obj:
    """The copy has parameters of its own. Any estimators inside it stay the original's."""
    original = call.arg(0, "estimator")
    if not isinstance(original, externals.LibraryObject):
        return original
    twin = copy.copy(original)
    twin.owner, twin.sites, twin.fields = twin, {**original.sites}, vm.store.slots(keyed=True)
    twin.fields.update(original.fields)
    return twin


@intrinsic("sklearn.model_selection.ParameterGrid")
def _grid(vm: Interpreter, call: Call) -> Obj:
    return _points(vm, call.arg(0, "param_grid"), call)


@intrinsic("sklearn.model_selection.ParameterSampler")
def _sampler(vm: Interpreter, call: Call) -> Obj:
    points = _points(vm, call.arg(0, "param_distributions"), call)
    if not isinstance(points, Sequence):
        return points
    # A grid of lists alone is sampled without replacement.
    asked, size = scalar(call.arg(1, "n_iter")), points.content.length
    length = calculate("min", asked, size, asked.origin) if isinstance(size, Const) else asked
    return Sequence(vm, points.content._replace(length=length), "list")


def _points(vm: Interpreter, given: Obj, call: Call) -> Obj:
    """One dictionary for each grid, which stands for all of that grid's points."""
    points, sizes = list[Obj](), list[int]()
    for grid in exact_items(given) or (given,):
        if not isinstance(grid, Dictionary) or grid.is_open:
            return call.unknown()
        axes = {key: exact_items(values) or () for key, values in grid.entries.items()}
        entries = {key: merge(values) if values else UNKNOWN for key, values in axes.items()}
        points.append(Dictionary(vm, entries))
        sizes.append(math.prod(map(len, axes.values())))
    length = Const(sum(sizes)) if all(sizes) else UNKNOWN
    return Sequence(vm, Content(tuple(points), length), "list")
