"""The methods of lists and dictionaries."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Bounds, Const, range_of
from perflint.trace.python.machine.objects import NONE, Call, Obj, integer, merge
from perflint.trace.python.machine.store import MISSING
from perflint.trace.python.semantics.containers import (
    ANY_LENGTH,
    OTHER_KEYS,
    Content,
    Dictionary,
    Sequence,
    concatenate,
    failed_lookup,
    rank_own,
    samples,
    sequence,
)
from perflint.trace.python.semantics.passes import passes_since, repetitions

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def append(vm: Interpreter, target: Sequence, call: Call) -> Obj:
    item = vm.memory.store(target, call.arg(len(call.args) - 1), call.span, call.site(0))
    if vm.timeline.place.one_rank and not target.born.one_rank:
        item = rank_own(item)
    passes = [each for each in passes_since(vm, target.born) if not each.unrolled]
    if passes and target.kind == "set":  # how many of the items differ is not known
        added = Content((item,), Bounds(0, range_of(repetitions(vm, passes))[1]))
    elif passes:
        count = repetitions(vm, passes)
        added = Content((item,), count, vm.memory.records_in(item, count, passes, call.span))
    else:
        added = Content((item,))
    target.replace(vm, concatenate(target.content, added))
    return NONE


def extend(vm: Interpreter, target: Sequence, call: Call) -> Obj:
    more = vm.iterate(call.arg(0), call.span)
    items = tuple(vm.memory.store(target, item, call.span, None) for item in more.samples)
    if any(not each.unrolled for each in passes_since(vm, target.born)):
        added = Content(samples(items), ANY_LENGTH, more.source)
    else:
        added = Content(items, None if more.exact else more.trips, more.source)
    target.replace(vm, concatenate(target.content, added))
    return NONE


def _pop(vm: Interpreter, target: Sequence, call: Call) -> Obj:
    items, length, data = target.content
    position = integer(call.arg(0, default=Const(-1)))
    vm.memory.trim(target)
    repeated = any(not each.unrolled for each in passes_since(vm, target.born))
    if (
        length is None
        and not repeated
        and position is not None
        and -len(items) <= position < len(items)
    ):
        rest = list(items)
        taken = rest.pop(position)
        target.replace(vm, Content(tuple(rest)))
        return taken
    target.replace(vm, Content(samples(items), ANY_LENGTH, data))
    return merge(items)


def _disturb(vm: Interpreter, target: Sequence, call: Call) -> Obj:
    """Afterwards the items are the same or fewer, in an order that we do not track."""
    vm.memory.trim(target)
    taken = merge(target.content.items)
    target.replace(vm, Content(samples(target.content.items), ANY_LENGTH, target.content.data))
    return taken


def _reorder(vm: Interpreter, target: Sequence, call: Call) -> Obj:
    items, _, data = target.content
    target.replace(vm, Content(samples(items), target.length(vm, call.span), data))
    return NONE


def _insert(vm: Interpreter, target: Sequence, call: Call) -> Obj:
    items, length, _ = target.content
    position = integer(call.arg(0))
    if length is None and position is not None and not passes_since(vm, target.born):
        target.replace(vm, Content((*items[:position], call.arg(1), *items[position:])))
        return NONE
    append(vm, target, call.without_first())
    return _reorder(vm, target, call)


def clear(vm: Interpreter, target: Sequence, call: Call) -> Obj:
    vm.memory.trim(target, empties=True)
    target.replace(vm, Content(()))
    return NONE


SEQUENCE_METHODS: dict[str, Callable[[Interpreter, Sequence, Call], Obj]] = {
    "append": append,
    "appendleft": append,
    "add": append,
    "extend": extend,
    "update": extend,
    "insert": _insert,
    "pop": _pop,
    "popleft": _disturb,
    "remove": _disturb,
    "discard": _disturb,
    "sort": _reorder,
    "reverse": _reorder,
    "clear": clear,
    "copy": lambda vm, target, call: Sequence(vm, target.content, target.kind),
    "count": lambda vm, target, call: _count(target, call.arg(0)),
}


def _count(target: Sequence, wanted: Obj) -> Obj:
    items, length, _ = target.content
    if length is None and isinstance(wanted, Const) and all(isinstance(i, Const) for i in items):
        return Const(sum(isinstance(i, Const) and i.value == wanted.value for i in items))
    return UNKNOWN


def make_default(vm: Interpreter, target: Dictionary, key: Obj, span: Span) -> Obj:
    """A defaultdict's entry, which lives as long as the dictionary does."""
    name = key.value if isinstance(key, Const) else OTHER_KEYS
    if name not in target.entries:
        made = vm.call(target.default or UNKNOWN, Call(span))
        if isinstance(made, Sequence | Dictionary):
            made.born = target.born
        target.put(vm, name, made)
    found: Obj = target.entries[name]
    return found if name is OTHER_KEYS else target.get(key) or UNKNOWN


def _get(vm: Interpreter, target: Dictionary, call: Call) -> Obj:
    return target.get(call.arg(0), call.arg(1, "default", NONE)) or NONE


def _pop_entry(vm: Interpreter, target: Dictionary, call: Call) -> Obj:
    key = call.arg(0)
    found = target.get(key, call.get(1, "default"))
    vm.memory.overwrite(target, key, NONE)
    vm.memory.trim(target)
    if isinstance(key, Const):
        vm.store.put(target.entries, key.value, MISSING)
    return failed_lookup(vm, "the key was not seen to be set") if found is None else found


def _setdefault(vm: Interpreter, target: Dictionary, call: Call) -> Obj:
    key, default = call.arg(0), call.arg(1, default=NONE)
    vm.memory.escape(default)
    if isinstance(default, Sequence | Dictionary):
        default.born = target.born
    elif vm.passes:
        vm.memory.defaulted(target, key, default, call.span)
    if not isinstance(key, Const):
        default = vm.memory.keep_under(target, key, default, call.span)
        target.put(vm, OTHER_KEYS, default)
        return default
    value = target.get(key, default) or default
    target.put(vm, key.value, value)
    return value


def update(vm: Interpreter, target: Dictionary, call: Call) -> Obj:
    vm.memory.escape(*call.everything())
    other = call.arg(0)
    named = {**(other.known() if isinstance(other, Dictionary) else {}), **call.keywords}
    for name, value in named.items():
        vm.memory.overwrite(target, Const(name), value)
    if call.args:
        target.update(vm, other, call.span)
    if vm.passes and isinstance(other, Dictionary) and (key := other.open_key):
        value = other.entries.get(OTHER_KEYS, UNKNOWN)
        target.put(vm, OTHER_KEYS, vm.memory.keep_under(target, key, value, call.span))
    if call.more_keywords:
        target.invalidate(vm, f"line {call.span.line} updates it with keys that are not known")
    for name, value in call.keywords.items():
        target.put(vm, name, value)
    return NONE


def _view(vm: Interpreter, target: Dictionary, pick: Callable[[Obj, Obj], Obj]) -> Obj:
    items = [pick(Const(key), value) for key, value in target.known().items()]
    if not target.is_open:
        return sequence(vm, items)
    other = pick(UNKNOWN, target.get(UNKNOWN) or UNKNOWN)
    return Sequence(vm, Content((other,), ANY_LENGTH, target.data))


def _clear_entries(vm: Interpreter, target: Dictionary, call: Call) -> Obj:
    vm.memory.trim(target)
    vm.memory.emptied(target)
    for key in list(target.entries):
        vm.store.put(target.entries, key, MISSING)
    return NONE


def _popitem(vm: Interpreter, target: Dictionary, call: Call) -> Obj:
    vm.memory.trim(target)
    return UNKNOWN


DICTIONARY_METHODS: dict[str, Callable[[Interpreter, Dictionary, Call], Obj]] = {
    "get": _get,
    "pop": _pop_entry,
    "popitem": _popitem,
    "setdefault": _setdefault,
    "update": update,
    "clear": _clear_entries,
    "copy": lambda vm, target, call: Dictionary(vm, target.entries, target.attributes),
    "keys": lambda vm, target, call: _view(vm, target, lambda key, value: key),
    "values": lambda vm, target, call: _view(vm, target, lambda key, value: value),
    "items": lambda vm, target, call: _view(vm, target, lambda *pair: sequence(vm, pair, "tuple")),
}
