"""functools, contextlib, copy and typing."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Trait
from perflint.trace.python.domains.allocation import sample_caches
from perflint.trace.python.machine.objects import FALSE, NONE, Call, Native, Obj, Object, is_none
from perflint.trace.python.machine.registry import intrinsic, intrinsic_value
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.containers import Dictionary, Sequence
from perflint.trace.python.semantics.functions import (
    Bound,
    Function,
    Wrapped,
    as_decorator,
    underlying,
)

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

DEEPEST_COPY = 6


@intrinsic("functools.partial")
def _partial(vm: Interpreter, call: Call) -> Obj:
    return Bound(call.arg(0), call.without_first())


@intrinsic("functools.wraps")
def _wraps(vm: Interpreter, call: Call) -> Obj:
    def rename(vm: Interpreter, use: Call) -> Obj:
        if isinstance(wrapper := use.arg(0), Function) and (wrapped := underlying(call.arg(0))):
            wrapper.name = wrapped.name
        return use.arg(0)

    return Native(rename)


@intrinsic("functools.cache")
def _cache(vm: Interpreter, call: Call) -> Obj:
    return _remembering(call.arg(0), unbounded=True)


@intrinsic("functools.lru_cache")
def _lru_cache(vm: Interpreter, call: Call) -> Obj:
    if underlying(call.arg(0)) is not None:
        return _remembering(call.arg(0), unbounded=False)
    unbounded = is_none(call.get(0, "maxsize"))
    return Native(lambda vm, call: _remembering(call.arg(0), unbounded))


@intrinsic("functools.cached_property")
def _cached_property(vm: Interpreter, call: Call) -> Obj:
    own = underlying(call.arg(0))
    if own is None:
        return call.arg(0)
    own.binding = "property"

    def around(vm: Interpreter, function: Obj, call: Call) -> Obj:
        with vm.timeline.rarely():
            value = vm.call(function, call)
        if isinstance(owner := call.arg(0), Instance):
            owner.set_attribute(vm, own.node.name, value, call.span)
        return value

    return Wrapped(call.arg(0), around)


def _remembering(function: Obj, unbounded: bool) -> Obj:
    def around(vm: Interpreter, function: Obj, call: Call) -> Obj:
        if not any(Trait.RANK in argument.origin.traits for argument in call.everything()):
            with vm.timeline.rarely():
                return vm.call(function, call)
        result = vm.call(function, call)
        if unbounded and vm.process.is_loader and (own := underlying(function)):
            sample_caches.keep(vm, own, result, own.span)
        return result

    return Wrapped(function, around)


class Managed(Object):
    """A call to a `@contextmanager` function: the `with` body runs where it yields."""

    def __init__(self, function: Function, call: Call) -> None:
        self.function, self.arguments = function, call

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        budget = vm.budget
        limit, calls = budget.limit, vm.timeline.place.calls

        def resume(value: Obj) -> None:
            inner, budget.limit = budget.limit, limit
            with vm.timeline.at(vm.timeline.place._replace(calls=calls)):
                body(value)
            budget.limit = inner

        self.function.run(vm, self.arguments, on_yield=resume)

    def call(self, vm: Interpreter, call: Call) -> Obj:
        return as_decorator(self, call)


@intrinsic("contextlib.contextmanager", "contextlib.asynccontextmanager")
def _contextmanager(vm: Interpreter, call: Call) -> Obj:
    function = call.arg(0)
    if not isinstance(function, Function):
        return function
    return Wrapped(function, lambda vm, _, call: Managed(function, call))


@intrinsic("contextlib.closing", "contextlib.nullcontext", "asyncio.run")
def _first_argument(vm: Interpreter, call: Call) -> Obj:
    return call.arg(0, default=NONE)


@intrinsic("typing.cast")
def _cast(vm: Interpreter, call: Call) -> Obj:
    return call.arg(1)


@intrinsic_value("typing.TYPE_CHECKING")
def _type_checking(vm: Interpreter, span: Span) -> Obj:
    return FALSE


@intrinsic("copy.copy")
def _copy(vm: Interpreter, call: Call) -> Obj:
    return duplicate(vm, call.arg(0), 1)


@intrinsic("copy.deepcopy")
def _deepcopy(vm: Interpreter, call: Call) -> Obj:
    return duplicate(vm, call.arg(0), DEEPEST_COPY)


def duplicate(vm: Interpreter, value: Obj, depth: int) -> Obj:
    """A copy of containers and instances, down to a depth. All else is as good as immutable."""
    if not depth or not isinstance(value, Sequence | Dictionary | Instance):
        return value
    vm.budget.steps += 1
    if vm.budget.steps > vm.budget.limit:
        return value if depth > 1 or isinstance(value, Instance) else UNKNOWN
    if isinstance(value, Sequence):
        items = tuple(duplicate(vm, item, depth - 1) for item in value.content.items)
        return Sequence(vm, value.content._replace(items=items), value.kind, value.origin)
    if isinstance(value, Dictionary) and depth > 1 and (own := value.deep_copy(vm)):
        return own
    twin = copy.copy(value)
    source = value.entries if isinstance(value, Dictionary) else value.fields
    slots = vm.store.slots(source.keyed)
    slots.update({key: duplicate(vm, item, depth - 1) for key, item in source.items()})
    if isinstance(twin, Dictionary):
        twin.entries = slots
    else:
        twin.fields = slots
        if isinstance(twin.base, Dictionary):
            base = duplicate(vm, twin.base, depth)
            twin.base = base if isinstance(base, Object) else None
    return twin
