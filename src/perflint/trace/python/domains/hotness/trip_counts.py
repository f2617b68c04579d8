"""How many passes a loop makes, where its test or a `break` says so."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.events import LoopKind
from perflint.core.long_loops import LONG_LOOP
from perflint.core.values import (
    Bounds,
    Unknown,
    Value,
    range_of,
)
from perflint.models.conventions import is_named
from perflint.trace.python.machine.objects import Iteration, Pattern, scalar
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.containers import Sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def of_while(vm: Interpreter, node: syntax.While) -> Value:
    """The passes of `while i < n` where the body adds one to `i`."""
    test = node.test
    if isinstance(test, syntax.Literal):
        return Bounds(1, math.inf)
    if isinstance(test, syntax.Compare) and isinstance(test.left, syntax.Name):
        counts = queries.rebound(node.body).get((test.left.name,)) == "counts"
        if counts and test.op in ("<", "<=") and not queries.calls_anything(test):
            start, stop = scalar(vm.evaluate(test.left)), scalar(vm.evaluate(test.right))
            most = range_of(calculate("-", stop, start, stop.origin))[1]
            return Bounds(0, most + (test.op == "<="), stop.origin)
    if isinstance(test, syntax.Compare) and test.op in ("<", "<="):
        # `while len(kept) < 10` makes a few passes if each of them keeps something.
        is_length = queries.called_name(test.left) == "len"
        if is_length and not queries.calls_anything(test.right) and queries.appends(node):
            most = range_of(scalar(vm.evaluate(test.right)))[1]
            if 0 <= most < LONG_LOOP:
                return Bounds(0, most + 1)
    return Unknown("it depends on the data")


def note_break(vm: Interpreter, test: syntax.Expr) -> None:
    """`if i >= 10: break` bounds the loop that `i` counts."""
    if not vm.passes or not isinstance(test, syntax.Compare) or test.op not in (">", ">=", "=="):
        return
    is_length = queries.called_name(test.left) == "len"
    counted = test.left.args[:1] if is_length and isinstance(test.left, syntax.Call) else ()
    if not is_length and not isinstance(test.left, syntax.Name):
        return
    if any(map(queries.calls_anything, (*counted, test.right))):
        return
    counter, limit = vm.evaluate(test.left), range_of(scalar(vm.evaluate(test.right)))[1]
    loop = vm.passes[-1].loop
    counts = (isinstance(counter, Bounds) and counter.low >= 0) or (
        bool(counted) and isinstance(vm.evaluate(counted[0]), Sequence)
    )
    if limit == 0 and test.op == "==":
        # Nothing is left, unless it is the loop's own count that is still zero.
        counts &= not counted and queries.path_of(test.left) not in queries.rebound(
            vm.passes[-1].body
        )
    if counts and 0 <= limit < range_of(loop.trips)[1]:
        loop.trips = Bounds(0, limit + 1)
        if limit < LONG_LOOP:
            loop.kind = LoopKind.STRUCTURE


def is_along_later_axis(node: syntax.For) -> bool:
    """`range(x.shape[1])` or `range(x.size(1))`: over columns or time steps, and not samples."""
    for part in queries.walk(node.source):
        if queries.calls_a(part, "counter") and len(part.args) == 1:
            extent = part.args[0]
            if isinstance(extent, syntax.Subscript):
                axes = (extent.key,) if getattr(extent.value, "name", "") == "shape" else ()
            else:
                axes = extent.args if queries.called_name(extent) == "size" else ()
            return any(isinstance(axis, syntax.Literal) and axis.value != 0 for axis in axes)
    return False


def is_over_data(node: syntax.For, seen: Iteration) -> bool:
    """Whether a loop's items are files or a call's results, or are spoken of as data or steps."""
    if any(isinstance(sample, Pattern) for sample in seen.samples):
        return True
    called = queries.called_name(node.source)
    is_view = is_named("loop_wrapper", called) or called in ("items", "keys", "values", "split")
    if called and not (is_view or is_named("counter", called)):
        return True  # what a call yields one by one
    parts = queries.walk((node.target, node.source))
    names = (part.name for part in parts if isinstance(part, syntax.Name | syntax.Attribute))
    return any(is_named("many_items", name) for name in names)
