"""Binary operators on scalars, text, paths and objects."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.arithmetic import calculate
from perflint.core.spans import Span
from perflint.core.values import NOWHERE, UNKNOWN, Const, Trait, Value, derived, with_origin
from perflint.trace.python.machine.objects import (
    Either,
    Obj,
    Object,
    Pattern,
    integer,
    is_none,
    merge,
    options_of,
    string,
    unknown_from,
)
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.graph_counts import GraphCount, scale

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def binary(
    vm: Interpreter, op: str, left: Obj, right: Obj, span: Span, in_place: bool = False
) -> Obj:
    if isinstance(left, Either) or isinstance(right, Either):
        lefts, rights = ([o for o in options_of(s) if not is_none(o)][:2] for s in (left, right))
        return merge(binary(vm, op, a, b, span, in_place) for a in lefts for b in rights)
    if op == "%" and string(left) is not None:
        return text.percent_format(vm, left, right, span)
    if isinstance(left, Object) or isinstance(right, Object):
        for side in (left, right):
            if isinstance(side, Object) and (result := side.operate(vm, op, left, right, span)):
                return result
        return unknown_from(left, right)
    if op == "@":
        return vm.tensors.multiply(left, right, span)
    if _is_text(left) or _is_text(right):
        if op in ("+", "/"):
            return text.concatenate([left, right]) if op == "+" else text.join_path([left, right])
        return unknown_from(left, right)
    return numeric(op, left, right, span if not in_place else None)


def numeric(op: str, left: Value, right: Value, span: Span | None) -> Value:
    if left is UNKNOWN and right is UNKNOWN and op != "%":
        return UNKNOWN
    if isinstance(left, GraphCount) or isinstance(right, GraphCount):
        return scale(op, left, right)
    origin = derived(span, left, right)
    if op == "%" and integer(right) == 1:
        return Const(0)
    if op == "%":
        origin = origin._replace(traits=origin.traits | Trait.REMAINDER)
    elif origin.traits and Trait.REMAINDER in origin.traits:
        origin = origin._replace(traits=origin.traits & ~Trait.REMAINDER)
    return calculate(op, left, right, origin)


def unary_minus(value: Value, span: Span) -> Value:
    result = calculate("-", Const(0), value, NOWHERE)
    return with_origin(result, derived(span, value))


def _is_text(value: Value) -> bool:
    return isinstance(value, Pattern) or string(options_of(value)[0]) is not None
