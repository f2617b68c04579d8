"""Built-in functions that convert, measure and compare numbers."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.values import (
    Basis,
    Bounds,
    Const,
    OneOf,
    Origin,
    Trait,
    Value,
    from_range,
    join,
    number_of,
    range_of,
    with_origin,
)
from perflint.trace.python.machine.objects import (
    Call,
    Chance,
    Obj,
    Pattern,
    is_none,
    scalar,
    unknown_from,
)
from perflint.trace.python.machine.registry import CALLS, intrinsic
from perflint.trace.python.semantics import operators
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.containers import failed_lookup, sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

FEWEST_SAMPLES = 256


def to_number(vm: Interpreter, value: Obj, convert: Callable[[float], float]) -> Value:
    """A conversion keeps the origin: the place to edit is still where the number was written."""
    if isinstance(value, OneOf):
        options = [
            to_number(vm, option, convert) for option in value.options if not is_none(option)
        ]
        return with_origin(join(options), value.origin)
    if isinstance(value, Bounds):
        low, high = (convert(end) if math.isfinite(end) else end for end in range_of(value))
        return from_range(low, high, value.origin)
    if isinstance(value, Const):
        number = number_of(value)
        if number is None:
            return failed_lookup(vm, "it is not a number")
        return Const(convert(number), value.origin)
    if isinstance(value, Pattern | Chance):
        return unknown_from(value)
    return scalar(value)


def _convert(convert: Callable[[float], float], vm: Interpreter, call: Call) -> Obj:
    return to_number(vm, call.arg(0, default=Const(0)), convert)


_CONVERSIONS: dict[str, Callable[[float], float]] = {
    "builtins.int": int,
    "builtins.float": float,
    "builtins.round": round,
    "builtins.abs": abs,
    "math.ceil": math.ceil,
    "math.floor": math.floor,
    "math.sqrt": lambda number: math.sqrt(max(number, 0)),
}
for _name, _function in _CONVERSIONS.items():
    CALLS[_name] = partial(_convert, _function)


@intrinsic("builtins.len")
def _len(vm: Interpreter, call: Call) -> Obj:
    sized = call.arg(0)
    length = vm.length(sized, call.span)
    if range_of(length)[1] == math.inf and _is_data_set(vm, sized, call):
        length = with_origin(
            length, length.origin._replace(traits=length.origin.traits | Trait.DATA)
        )
    if length.origin.traits & Trait.MASK_CPUS:
        return with_origin(length, length.origin._replace(span=call.span, editable=True))
    return length


def _is_data_set(vm: Interpreter, value: Obj, call: Call) -> bool:
    return isinstance(value, Instance) and bool(value.method(vm, "__getitem__", call.span))


def _as_ample(value: Value) -> Value:
    """`min(workers, len(data))` guards against toy data, and leaves a real job's count alone."""
    if Trait.DATA not in value.origin.traits or range_of(value)[1] < math.inf:
        return value
    guess = f"the data has at least {FEWEST_SAMPLES} samples"
    return Bounds(FEWEST_SAMPLES, math.inf, Origin(label=guess, basis=Basis.ASSUMED))


def _extreme(op: str, vm: Interpreter, call: Call) -> Obj:
    values: list[Obj] = call.args
    if len(values) == 1:
        seen = vm.iterate(values[0], call.span)
        values = list(seen.samples) if seen.exact else []
    if not values or "key" in call.keywords:
        return call.unknown()
    numbers = [scalar(value) for value in values]
    if op == "min" and any(range_of(number)[1] <= FEWEST_SAMPLES for number in numbers):
        numbers = [_as_ample(number) for number in numbers]
    result = numbers[0]
    for number in numbers[1:]:
        result = operators.numeric(op, result, number, call.span)
    return result


CALLS["builtins.min"], CALLS["builtins.max"] = partial(_extreme, "min"), partial(_extreme, "max")


@intrinsic("builtins.divmod")
def _divmod(vm: Interpreter, call: Call) -> Obj:
    left, right = scalar(call.arg(0)), scalar(call.arg(1))
    return sequence(vm, (operators.numeric(op, left, right, None) for op in ("//", "%")), "tuple")
