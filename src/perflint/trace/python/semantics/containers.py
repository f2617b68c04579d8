"""Lists, tuples, sets and dictionaries, known item by item or only by samples."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from itertools import takewhile
from typing import TYPE_CHECKING, Any, Final, NamedTuple

from perflint.core.arithmetic import calculate
from perflint.core.data import Data
from perflint.core.events import LoopKind
from perflint.core.spans import Span
from perflint.core.values import (
    NOWHERE,
    UNKNOWN,
    Bounds,
    Const,
    OneOf,
    Origin,
    Trait,
    Unknown,
    Value,
    derived,
    join,
    range_of,
    with_origin,
)
from perflint.trace.python.machine.frames import Flow, Unwind
from perflint.trace.python.machine.objects import (
    Iteration,
    Native,
    Obj,
    Object,
    integer,
    is_none,
    merge,
    scalar,
    string,
    unknown_from,
)
from perflint.trace.python.machine.store import Slots

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

MOST_ITEMS = 1000
MOST_SAMPLES = 6
ANY_LENGTH = Bounds(0, math.inf)
# The key under which a dictionary keeps what it holds for keys that we could not tell.
OTHER_KEYS: Final = object()


class Content(NamedTuple):
    items: tuple[Obj, ...]
    length: Value | None = None  # set when the items are only samples
    data: Data | None = None  # set when there are enough of them to matter


class Outlined(Content):
    """A list of words of unknown length, such as a command line, whose order is still known."""

    outline: tuple[Obj, ...] = ()


GAP: Final = Unknown("words that could not be worked out")  # any number of them, in an outline


def outline_of(content: Content) -> tuple[Obj, ...]:
    if content.length is None:
        return content.items
    return (content.outline if isinstance(content, Outlined) else ()) or (GAP,)


def _outlined(content: Content, outline: tuple[Obj, ...]) -> Content:
    """Only a list that begins with a word keeps its outline."""
    if not 1 < len(outline) <= MOST_ITEMS or string(outline[0]) is None:
        return content
    made = Outlined(*content)
    made.outline = tuple(
        b for a, b in zip((None, *outline), outline, strict=False) if not a is b is GAP
    )
    return made


def with_outline(vm: Interpreter, words: list[Obj]) -> Sequence:
    """The words of a text that is known in part, where each unknown one may be several."""
    return Sequence(vm, _outlined(Content(samples(words), ANY_LENGTH), tuple(words)))


class SliceKey(Object):
    def __init__(self, lower: Obj, upper: Obj, step: Obj) -> None:
        self.bounds = (lower, upper, step)
        self.origin = unknown_from(lower, upper).origin

    def known(self) -> slice | None:
        if all(is_none(bound) or integer(bound) is not None for bound in self.bounds):
            lower, upper, step = map(integer, self.bounds)
            return slice(lower, upper, step or None)
        return None


class Perhaps(Object):
    """A dictionary's entry that only some paths have made."""

    def __init__(self, value: Obj) -> None:
        self.value = value


class Sequence(Object):
    def __init__(
        self, vm: Interpreter, content: Content, kind: str = "list", origin: Origin = NOWHERE
    ) -> None:
        self.kind, self.origin = kind, origin
        self.slots = vm.store.slots()
        self.slots["content"] = content
        self.born = vm.timeline.place
        self.process = vm.process

    @property
    def content(self) -> Content:
        content: Content = self.slots["content"]
        return content

    def replace(self, vm: Interpreter, content: Content) -> None:
        vm.store.put(self.slots, "content", content)

    def describe(self) -> str:
        return f"a {self.kind}"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        from perflint.trace.python.semantics.container_methods import SEQUENCE_METHODS

        method = SEQUENCE_METHODS.get(name)
        return Native(lambda vm, call: method(vm, self, call)) if method else None

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        items, length, data = self.content
        note_read(vm, data, self.process, span)
        if isinstance(key, SliceKey):
            part = key.known()
            if part is not None and length is None:
                return Sequence(vm, Content(items[part]), self.kind, self.origin)
            if part == slice(None):
                return Sequence(vm, self.content, self.kind, self.origin)
            most = Bounds(0, range_of(self.length(vm, span))[1])
            items = tuple(map(rank_own, items)) if Trait.RANK in key.origin.traits else items
            return Sequence(vm, Content(items, most), self.kind, unknown_from(self, key).origin)
        position = integer(key)
        if position is not None and length is None and -len(items) <= position < len(items):
            return items[position]
        if position is not None and length is None:
            return failed_lookup(vm, "the index is out of range")
        if position == 0 and (first := outline_of(self.content)[0]) is not GAP:
            return first
        return depending_on(merge(items), key)

    def set_item(self, vm: Interpreter, key: Obj, value: Obj, span: Span) -> None:
        items, length, data = self.content
        position = integer(key)
        if position is not None and length is None and -len(items) <= position < len(items):
            changed = list(items)
            changed[position] = value
            self.replace(vm, Content(tuple(changed)))
        elif isinstance(key, SliceKey):
            self.replace(vm, Content((UNKNOWN,), ANY_LENGTH))
        else:
            self.replace(vm, Content(samples((value, *items)), self.length(vm, span), data))

    def contains(self, vm: Interpreter, key: Obj) -> bool | None:
        items, length, _ = self.content
        if length is not None or not isinstance(key, Const):
            return False if length is None and not items else None
        if any(isinstance(item, Const) and item.value == key.value for item in items):
            return True
        return False if all(isinstance(item, Const) for item in items) else None

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        items, length, data = self.content
        note_read(vm, data, self.process, span)
        return Iteration(items, self.length(vm, span), length is None, source=data)

    def length(self, vm: Interpreter, span: Span) -> Value:
        items, length, _ = self.content
        if length is not None:
            return length
        return Const(len(items), self.origin._replace(editable=False))

    def truth(self) -> bool | None:
        items, length, _ = self.content
        return bool(items) if length is None else True if range_of(length)[0] > 0 else None

    def operate(self, vm: Interpreter, op: str, left: Obj, right: Obj, span: Span) -> Obj | None:
        other = right if left is self else left
        items, length, _ = self.content
        if op == "*" and not isinstance(other, Object):
            times = integer(other)
            if length is None and times is not None and times * len(items) <= MOST_SAMPLES:
                return Sequence(vm, Content(items * times), self.kind)
            total = other if len(items) == 1 and length is None else UNKNOWN
            return Sequence(vm, Content(items, total), self.kind)
        if op != "+" or (isinstance(other, Object) and not isinstance(other, Sequence)):
            return None
        sides = [side.content if isinstance(side, Sequence) else None for side in (left, right)]
        first, second = (side or Content((UNKNOWN,), ANY_LENGTH) for side in sides)
        return Sequence(vm, concatenate(first, second), self.kind)

    def parts(self) -> Iterable[Obj]:
        return self.content.items


class Dictionary(Object):
    """A dict; with `attributes`, also a namespace or a configuration node."""

    types: tuple[str, ...] = ()  # the library classes of which it is an instance
    open_key: Obj | None = None  # the latest key that was not known

    def __init__(
        self,
        vm: Interpreter,
        entries: Mapping[object, Obj] | Mapping[str, Obj] | None = None,
        attributes: bool = False,
        shared: Slots | None = None,
    ) -> None:
        self.entries: Slots = vm.store.slots(keyed=True) if shared is None else shared
        self.entries.update(entries or {})
        self.attributes: bool = attributes
        self.born = vm.timeline.place
        self.process = vm.process
        self.default: Obj | None = None  # a defaultdict's factory
        self.data: Data | None = None

    @property
    def is_open(self) -> bool:
        return OTHER_KEYS in self.entries

    def resolved(self) -> dict[Any, Obj]:
        """The entries as a reader sees them, which in a configuration may refer to others."""
        return self.entries

    def deep_copy(self, vm: Interpreter) -> Dictionary | None:
        """A copy, from a kind of dictionary that has to make its own."""
        return None

    def known(self) -> dict[Any, Obj]:
        """The entries whose keys are known. A doubtful one has an unknown value."""
        return {
            key: Unknown(f"`{key}` is set on some paths only") if isinstance(v, Perhaps) else v
            for key, v in self.entries.items()
            if key is not OTHER_KEYS
        }

    def get(self, key: Obj, default: Obj | None = None) -> Obj | None:
        """The entry, else the default; None if it is certainly missing and there is none."""
        if isinstance(key, OneOf):
            found = [self.get(option, default) for option in key.options]
            return merge(value for value in found if value is not None)
        if not isinstance(key, Const):
            values = [v.value if isinstance(v, Perhaps) else v for v in self.entries.values()]
            values += [] if default is None else [default]
            return depending_on(merge(values), key)
        value = self.entries.get(key.value)
        if isinstance(value, Perhaps):
            return value.value if default is None else merge([value.value, default])
        if value is None and self.is_open:
            other = self.entries[OTHER_KEYS]
            other = other.value if isinstance(other, Perhaps) else other
            return other if isinstance(other, Unknown) else merge([other, UNKNOWN])
        return default if value is None else value

    def put(self, vm: Interpreter, key: object, value: Obj) -> None:
        vm.store.put(self.entries, key, value)

    def invalidate(self, vm: Interpreter, reason: str) -> None:
        """Something that we could not follow may have changed any entry."""
        for key, value in list(self.entries.items()):
            if not isinstance(value, Object) or isinstance(value, Dictionary | Sequence | Perhaps):
                self.put(vm, key, Unknown(reason))
        self.put(vm, OTHER_KEYS, Unknown(reason))

    def update(self, vm: Interpreter, other: Obj, span: Span) -> None:
        mapping = other.as_keywords(vm) if isinstance(other, Object) else None
        if mapping is not None and not isinstance(other, Dictionary):
            other = Dictionary(vm, mapping[0])
            if mapping[1]:
                other.entries[OTHER_KEYS] = UNKNOWN
        if not isinstance(other, Dictionary):
            pairs = vm.iterate(other, span) if isinstance(other, Sequence) else Iteration()
            if not pairs.exact and not pairs.samples:
                self.invalidate(vm, f"line {span.line} updates it from an unknown source")
            for pair in pairs.samples:
                key, value = (vm.item(pair, Const(position), span) for position in (0, 1))
                self.set_item(vm, key, value, span)
            return
        if other.is_open:
            self.invalidate(vm, f"line {span.line} updates it with keys that are not known")
        for name, value in list(other.resolved().items()):
            if isinstance(value, Perhaps) and name in self.entries:
                value = merge([value.value, self.known().get(name, UNKNOWN)])
            self.put(vm, name, value)

    def describe(self) -> str:
        return "a dictionary"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        from perflint.trace.python.semantics.container_methods import DICTIONARY_METHODS

        if self.attributes and name in self.entries:
            return self.get(Const(name))
        if method := DICTIONARY_METHODS.get(name):
            return Native(lambda vm, call: method(vm, self, call))
        if self.attributes and name == "__dict__":
            return Dictionary(vm, shared=self.entries)
        return self.get(Const(name)) if self.attributes else None

    def set_attribute(self, vm: Interpreter, name: str, value: Obj, span: Span) -> None:
        self.put(vm, name, value)

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        from perflint.trace.python.semantics.container_methods import make_default

        note_read(vm, self.data, self.process, span)
        if self.default is not None:
            return make_default(vm, self, key, span)
        found = self.get(key)
        return failed_lookup(vm, "the key was not seen to be set") if found is None else found

    def set_item(self, vm: Interpreter, key: Obj, value: Obj, span: Span) -> None:
        if isinstance(key, Const):
            self.put(vm, key.value, value)
        elif isinstance(key, OneOf):
            for option in key.options:
                before = self.get(option)
                self.put(
                    vm, option.value, Perhaps(value) if before is None else merge([before, value])
                )
        else:
            other, self.open_key = self.entries.get(OTHER_KEYS), key
            self.invalidate(vm, f"line {span.line} sets a key that is not known")
            self.put(vm, OTHER_KEYS, other if isinstance(other, Sequence) else value)

    def contains(self, vm: Interpreter, key: Obj) -> bool | None:
        if not isinstance(key, Const):
            return None if self.entries or vm.passes else False
        if key.value in self.entries:
            return None if isinstance(self.entries[key.value], Perhaps) else True
        return None if self.is_open else False

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        keys: list[Obj] = [Const(key) for key in self.entries if key is not OTHER_KEYS]
        if self.is_open:
            return Iteration((UNKNOWN,), self.length(vm, span), source=self.data)
        return Iteration(tuple(keys), self.length(vm, span), exact=True)

    def as_keywords(self, vm: Interpreter) -> tuple[dict[str, Obj], bool] | None:
        return {str(key): value for key, value in self.known().items()}, self.is_open

    def length(self, vm: Interpreter, span: Span) -> Value:
        return ANY_LENGTH if self.is_open else Const(len(self.entries))

    def truth(self) -> bool | None:
        certain = any(
            k is not OTHER_KEYS and not isinstance(v, Perhaps) for k, v in self.entries.items()
        )
        return True if certain else None if self.entries else False

    def operate(self, vm: Interpreter, op: str, left: Obj, right: Obj, span: Span) -> Obj | None:
        if op != "|":
            return None
        union = Dictionary(vm)
        union.update(vm, left, span)
        union.update(vm, right, span)
        return union

    def parts(self) -> Iterable[Obj]:
        return [v.value if isinstance(v, Perhaps) else v for v in self.entries.values()]


def sequence(vm: Interpreter, items: Iterable[Obj], kind: str = "list") -> Sequence:
    return Sequence(vm, Content(tuple(items)), kind)


def exact_items(value: Obj | None) -> tuple[Obj, ...] | None:
    if isinstance(value, Sequence) and value.content.length is None:
        return value.content.items
    return None


def samples(items: Iterable[Obj]) -> tuple[Obj, ...]:
    """A few items that stand for many: the first objects, and one value for all the scalars."""
    every = list(items)
    objects = list(dict.fromkeys(item for item in every if isinstance(item, Object)))
    scalars = [item for item in every if not isinstance(item, Object)]
    return (*objects[:MOST_SAMPLES], *([join(scalars)] if scalars else []))


def _length_of(content: Content) -> Value:
    return Const(len(content.items)) if content.length is None else content.length


def concatenate(first: Content, second: Content) -> Content:
    items = (*first.items, *second.items)
    if first.length is None and second.length is None and len(items) <= MOST_ITEMS:
        return Content(items)
    if first.length is None and not first.items:
        return second
    before, added = _length_of(first), _length_of(second)
    length = calculate("+", before, added, derived(None, before, added))
    whole = Content(samples(items), length, first.data or second.data)
    return _outlined(whole, (*outline_of(first), *outline_of(second)))


def merge_contents(contents: list[Content]) -> Content:
    if all(c.length is None and len(c.items) == len(contents[0].items) for c in contents):
        return Content(tuple(map(merge, zip(*(c.items for c in contents), strict=True))))
    items = samples(item for content in contents for item in content.items)
    data = next((content.data for content in contents if content.data), None)
    columns = zip(*map(outline_of, contents), strict=False)
    common = takewhile(lambda column: all(each is column[0] for each in column), columns)
    whole = Content(items, join(map(_length_of, contents)), data)
    return _outlined(whole, (*(column[0] for column in common), GAP))


def depending_on(value: Obj, key: Obj) -> Obj:
    """A scalar picked by a key varies as the key does."""
    if isinstance(value, Object | Const) or key.origin is NOWHERE:
        return value
    return with_origin(value, derived(None, value, scalar(key)))


def rank_own(value: Obj) -> Obj:
    """A scalar that was picked for this rank or worker, and so differs from the others'."""
    if isinstance(value, Object):
        return value
    return with_origin(value, value.origin._replace(traits=value.origin.traits | Trait.RANK))


def failed_lookup(vm: Interpreter, reason: str) -> Unknown:
    """Go to the handler if there is one. Otherwise we must have missed what made the entry."""
    if vm.catching:
        raise Unwind(Flow.FAIL)
    return Unknown(reason)


def note_read(vm: Interpreter, data: Data | None, owner: object, span: Span) -> None:
    if data is None or owner is vm.process:
        return
    # What a pool maps over is read by the parent, which sends each worker its items.
    tasks = vm.passes[-1].loop if vm.passes and not vm.process.is_loader else None
    if tasks is None or tasks.kind is not LoopKind.TASKS or tasks.span != span:
        vm.process.touched.setdefault(data, span)
