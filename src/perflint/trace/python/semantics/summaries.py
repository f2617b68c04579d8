"""Remembers calls that did nothing of interest, so that the same call is not traced again.

Most of a training program is numerical helpers, called many times with arrays that we know equally
little about.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.values import Const, Unknown
from perflint.trace.python.machine.objects import Call, Either, Obj, Object, is_none, merge
from perflint.trace.python.semantics.containers import Sequence, exact_items, sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

# A call that takes fewer steps is traced again: it may be a getter, whose answer changes.
WORTH_REMEMBERING = 12


def signature(vm: Interpreter, function: Object, call: Call) -> object:
    """Everything about a call, bar the heap, that could make it behave differently."""
    process, place = vm.process, vm.timeline.place
    context = (process, vm.tensors.mode(), process.off_host, vm.guessing, place.one_rank)
    alive = [id(group) for group in vm.timeline.body.groups[-4:] if group.ends is None]
    heat = (len(place.loops) > place.rare_within, *alive)
    keywords = tuple((name, _shape(value)) for name, value in call.keywords.items())
    return function, context, heat, tuple(map(_shape, call.args)), keywords


def _shape(value: Obj) -> object:
    if isinstance(value, Const):
        return value.value
    if not isinstance(value, Object):
        return type(value), value.origin.traits
    if isinstance(value, Sequence | Either) and len(parts := list(value.parts())) < 8:
        return tuple(type(part) if isinstance(part, Sequence) else _shape(part) for part in parts)
    return value.summary_key()


def is_reusable(result: Obj) -> bool:
    """Whether a result holds no count, and nothing whose identity matters."""
    if isinstance(result, Sequence | Either):
        return all(not isinstance(p, Sequence) and is_reusable(p) for p in result.parts())
    if isinstance(result, Object):
        return result.is_anonymous()
    return type(result) is Unknown or is_none(result)


def again(vm: Interpreter, result: Obj, call: Call) -> Obj:
    """A remembered result as this call's own: it varies as this call's arguments do."""
    if type(result) is Unknown:
        return call.unknown(result.reason)
    if isinstance(result, Either):
        return merge(again(vm, option, call) for option in result.options)
    if isinstance(result, Sequence) and (items := exact_items(result)) is not None:
        return sequence(vm, (again(vm, item, call) for item in items), result.kind)
    return result
