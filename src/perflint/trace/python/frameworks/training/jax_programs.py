"""JAX keeps a compiled program for each function object, so a new object is compiled anew."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.events import Rebuild
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN
from perflint.trace.python.machine.objects import FALSE, Call, Obj, truth
from perflint.trace.python.machine.registry import CALLS
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics import externals
from perflint.trace.python.semantics.containers import sequence
from perflint.trace.python.semantics.functions import Bound, Function, underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_REMEDY = "define and jit the function once, above the loop, and pass what changes as arguments"


@dataclass(slots=True)
class _Compiled:
    bodies: dict[tuple[str, syntax.At], syntax.Block] = field(default_factory=dict)


def _compile(name: str, vm: Interpreter, call: Call) -> Obj:
    function = call.arg(0, "fun")
    if vm.passes and _is_made_on_each_pass(vm, function, call.span) and not _is_traced(vm, call):
        vm.timeline.emit(Rebuild(span=call.span, label="the compiled function", remedy=_REMEDY))
    if (own := underlying(function)) is not None:
        vm.state(_Compiled).bodies[own.module.path, own.node.at] = own.node.body
    return externals.construct(vm, name, call)


for _name in ("jax.jit", "jax.pmap"):
    CALLS[_name] = partial(_compile, _name)


def _linearise(vm: Interpreter, call: Call) -> Obj:
    """The value at a point, and a new function that holds what was computed there."""
    linear = externals.LibraryObject.of_types(vm, ["jax.Compiled"])
    linear.span = call.span
    extra = [UNKNOWN] if truth(call.keywords.get("has_aux", FALSE)) else []
    return sequence(vm, [call.unknown(), linear, *extra], "tuple")


CALLS["jax.vjp"] = CALLS["jax.linearize"] = _linearise


def _is_traced(vm: Interpreter, call: Call) -> bool:
    """Whether a call is made under a compiled function, whose Python code runs only once."""
    return any(
        site.path == path and queries.within(site[1:], line.at)
        for (path, _), body in vm.state(_Compiled).bodies.items()
        for site in (*vm.timeline.place.calls, call.span)
        for line in body
    )


def _is_made_on_each_pass(vm: Interpreter, function: Obj, used_at: Span) -> bool:
    if isinstance(function, Function | externals.LibraryObject):
        made = function.span
    else:
        made = (
            function.given.span if isinstance(function, Bound) and function.given.keywords else None
        )
    innermost, caller = vm.passes[-1], vm.frame.function
    around = innermost.loop.span if innermost.frame is vm.frame else caller.span if caller else None
    if isinstance(function, Function) and function.node is vm.frame.statement:
        used_at = function.span  # a decorator stands above its function
    if made is None or around is None or made.path != used_at.path:
        return False
    return around.line < made.line <= max(around.end_line, used_at.end_line)
