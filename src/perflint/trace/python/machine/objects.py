"""The protocol of everything that is not a scalar. The defaults say "unknown"."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from perflint.core.data import Data
from perflint.core.events import LoopKind
from perflint.core.job import Group
from perflint.core.spans import Span
from perflint.core.values import (
    NOWHERE,
    UNKNOWN,
    Bounds,
    Const,
    OneOf,
    Origin,
    Unknown,
    Value,
    derived,
    join,
)

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

NONE, TRUE, FALSE = Const(None), Const(True), Const(False)
MOST_OPTIONS = 4


@dataclass(slots=True, unsafe_hash=True)
class Pattern(Unknown):
    """Text that is known in part, with `*` for the rest."""

    text: str = "*"


@dataclass(slots=True, unsafe_hash=True)
class Chance(Unknown):
    """An undecided condition, with the outcome (if any) that is seldom, or true of one rank."""

    seldom: bool | None = None
    one_rank: bool | None = None


class Iteration(NamedTuple):
    """What a loop over something sees."""

    samples: tuple[Obj, ...] = ()  # items that stand for all; none if nothing is known of them
    trips: Value = UNKNOWN
    exact: bool = False  # the samples are all the items, in order
    kind: LoopKind = LoopKind.PLAIN
    groups: tuple[Group, ...] = ()  # workers that run for as long as the loop does
    source: Data | None = None  # the bulk data whose records these are


class Object:
    origin: Origin = NOWHERE
    runs_code = False  # reading an attribute or an item of it may run the project's code

    def covering(self, other: Obj) -> Object | None:
        """One object that can stand for both this and another value, if there is any."""
        return None

    def describe(self) -> str:
        return "an object"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        """None means that it certainly has no such attribute."""
        return unknown_from(self, reason=f"`{name}` of {self.describe()} is not modelled")

    def set_attribute(self, vm: Interpreter, name: str, value: Obj, span: Span) -> None:
        pass

    def call(self, vm: Interpreter, call: Call) -> Obj:
        return call.unknown(f"{self.describe()} is not modelled")

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        return unknown_from(self, key)

    def set_item(self, vm: Interpreter, key: Obj, value: Obj, span: Span) -> None:
        pass

    def delete_item(self, vm: Interpreter, key: Obj, span: Span) -> None:
        pass

    def contains(self, vm: Interpreter, key: Obj) -> bool | None:
        return None

    def part(self) -> Obj:
        """Any one of the things that it unpacks into."""
        return UNKNOWN

    def is_batch(self) -> bool:
        """Whether it is certainly an array of items."""
        return False

    def summary_key(self) -> object:
        """Equal for two arguments that no function could tell apart in a way that matters."""
        return self

    def is_anonymous(self) -> bool:
        """Whether nothing depends on its identity, so that two calls may share it as a result."""
        return False

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        return Iteration((unknown_from(self),))

    def as_keywords(self, vm: Interpreter) -> tuple[dict[str, Obj], bool] | None:
        """For a mapping: its known entries, and whether there may be more."""
        return None

    def unpack(self, vm: Interpreter, count: int, span: Span) -> list[Obj] | None:
        """The targets of `a, b = self`, where those differ from what iterating it gives."""
        return None

    def length(self, vm: Interpreter, span: Span) -> Value:
        return Unknown(f"the length of {self.describe()} is not known", self.origin)

    def truth(self) -> bool | None:
        return True

    def is_certain(self) -> bool:
        """False for a stand-in for something unmodelled, which may even be None."""
        return True

    def operate(self, vm: Interpreter, op: str, left: Obj, right: Obj, span: Span) -> Obj | None:
        """A binary operator of which this is either operand; None if it does not apply."""
        return None

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        """Run the body of a `with` statement, given the value for `as`."""
        body(self)

    def parts(self) -> Iterable[Obj]:
        """What is pickled along with it."""
        return ()


Obj: TypeAlias = Value | Object


@dataclass(slots=True)
class Call:
    """The arguments at one call site."""

    span: Span
    args: list[Obj] = field(default_factory=list)
    keywords: dict[str, Obj] = field(default_factory=dict)
    # The expression behind each argument, by position or name.
    sites: dict[int | str, Span] = field(default_factory=dict)
    more_args: bool = False  # an unresolved `*args` follows
    more_keywords: bool = False

    def get(self, position: int | None, name: str = "") -> Obj | None:
        """An argument, or None if it was certainly not given."""
        if position is not None and 0 <= position < len(self.args):
            return self.args[position]
        if name in self.keywords:
            return self.keywords[name]
        if self.more_keywords or (self.more_args and position is not None):
            return Unknown("it may be among arguments that were not resolved")
        return None

    def arg(self, position: int | None, name: str = "", default: Obj = UNKNOWN) -> Obj:
        found = self.get(position, name)
        return default if found is None else found

    def site(self, position: int | None, name: str = "") -> Span:
        return self.sites.get(-1 if position is None else position) or self.sites.get(
            name, self.span
        )

    def with_first(self, *first: Obj) -> Call:
        shift = len(first)
        sites = {k + shift if isinstance(k, int) else k: v for k, v in self.sites.items()}
        args = [*first, *self.args]
        return Call(self.span, args, self.keywords, sites, self.more_args, self.more_keywords)

    def without_first(self, count: int = 1) -> Call:
        sites = {
            key - count if isinstance(key, int) else key: site
            for key, site in self.sites.items()
            if not isinstance(key, int) or key >= count
        }
        args = self.args[count:]
        return Call(self.span, args, self.keywords, sites, self.more_args, self.more_keywords)

    def spread(self, vm: Interpreter, values: Obj) -> None:
        """Add `*values`."""
        seen = vm.iterate(values, self.span)
        if seen.exact and not self.more_args:
            self.args.extend(seen.samples)
        else:
            self.more_args = True

    def spread_keywords(self, vm: Interpreter, values: Obj) -> None:
        """Add `**values`."""
        mapping = values.as_keywords(vm) if isinstance(values, Object) else None
        self.keywords.update(mapping[0] if mapping else {})
        self.more_keywords = self.more_keywords or mapping is None or mapping[1]

    def everything(self) -> list[Obj]:
        return [*self.args, *self.keywords.values()]

    def unknown(self, reason: str = "") -> Unknown:
        return unknown_from(*self.args, *self.keywords.values(), reason=reason)


class Native(Object):
    """A callable whose behaviour is written here in Python."""

    def __init__(self, run: Callable[[Interpreter, Call], Obj]) -> None:
        self.run = run

    def call(self, vm: Interpreter, call: Call) -> Obj:
        return self.run(vm, call)


class Either(Object):
    """One of a few things, at least one of which is an object."""

    def __init__(self, options: tuple[Obj, ...]) -> None:
        self.options = options

    def _each(self, vm: Interpreter, action: Callable[[Obj], Obj]) -> Obj:
        # Code that uses a value has made sure that it is not None.
        return vm.branch_over([option for option in self.options if not is_none(option)], action)

    def _read(self, vm: Interpreter, action: Callable[[Obj], Obj]) -> Obj:
        if any(isinstance(option, Object) and option.runs_code for option in self.options):
            return self._each(vm, action)
        return merge([action(option) for option in self.options if not is_none(option)])

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return self._read(vm, lambda option: vm.attribute(option, name, span))

    def set_attribute(self, vm: Interpreter, name: str, value: Obj, span: Span) -> None:
        for option in self.options:
            if isinstance(option, Object):
                option.set_attribute(vm, name, value, span)

    def call(self, vm: Interpreter, call: Call) -> Obj:
        return self._each(vm, lambda option: vm.call(option, call))

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        return self._read(vm, lambda option: vm.item(option, key, span))

    def set_item(self, vm: Interpreter, key: Obj, value: Obj, span: Span) -> None:
        for option in self.options:
            if isinstance(option, Object):
                option.set_item(vm, key, value, span)

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        branch, found = vm.timeline.tick(), []
        for arm, option in enumerate(o for o in self.options if not is_none(o)):
            with vm.timeline.arm(branch, arm):
                found.append(vm.iterate(option, span))
        return Iteration(
            (merge(sample for each in found for sample in each.samples),),
            join(each.trips for each in found),
            kind=next((each.kind for each in found if each.kind != LoopKind.PLAIN), LoopKind.PLAIN),
            groups=tuple(group for each in found for group in each.groups),
        )

    def as_keywords(self, vm: Interpreter) -> tuple[dict[str, Obj], bool] | None:
        found = [o.as_keywords(vm) if isinstance(o, Object) else None for o in self.options]
        mappings = [mapping for mapping in found if mapping is not None]
        names = dict.fromkeys(name for entries, _ in mappings for name in entries)
        entries = {name: merge(m.get(name, UNKNOWN) for m, _ in mappings) for name in names}
        return entries, len(mappings) < len(found) or any(more for _, more in mappings)

    def length(self, vm: Interpreter, span: Span) -> Value:
        return join(vm.length(option, span) for option in self.options)

    def truth(self) -> bool | None:
        truths = {truth(option) for option in self.options}
        return truths.pop() if len(truths) == 1 else None

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        next(o for o in self.options if isinstance(o, Object)).manage(vm, body, span)

    def parts(self) -> Iterable[Obj]:
        return self.options


def options_of(value: Obj) -> tuple[Obj, ...]:
    return value.options if isinstance(value, Either | OneOf) else (value,)


def merge(values: Iterable[Obj]) -> Obj:
    """Something that covers each of several alternatives."""
    objects: list[Object] = []
    scalars: list[Value] = []
    for value in values:
        if not isinstance(value, Object):
            scalars.append(value)
            continue
        for option in value.options if isinstance(value, Either) else (value,):
            if not isinstance(option, Object):
                scalars.append(option)
            elif objects and (both := objects[-1].covering(option)):
                objects[-1] = both
            elif option not in objects:
                objects.append(option)
    if not objects:
        return _join_scalars(scalars) if scalars else UNKNOWN
    if len(objects) == 1 and all(objects[0].covering(value) for value in scalars):
        return objects[0]
    if len(objects) > MOST_OPTIONS:
        return Either((*objects[: MOST_OPTIONS - 1], UNKNOWN))
    return Either((*objects, join(scalars)) if scalars else tuple(objects))


def _join_scalars(scalars: list[Value]) -> Value:
    if len(scalars) == 1:
        return scalars[0]
    # `return False` on one path and `step % n == 0` on the other is still seldom true.
    chances = [value for value in scalars if isinstance(value, Chance)]
    if chances and all(
        value == chances[0]
        or (isinstance(value, Const) and chances[0].seldom is (not value.value))
        # Without distribution the only rank is the first.
        or (isinstance(value, Const) and chances[0].one_rank is value.value)
        for value in scalars
    ):
        return chances[0]
    return join(scalars)


def unknown_from(*operands: Obj, reason: str = "") -> Unknown:
    """An unknown result that depends on whatever its operands depend on."""
    known = [each for each in operands if each.origin is not NOWHERE and type(each) is not Const]
    if not known:
        return Unknown(reason) if reason else UNKNOWN
    return Unknown(reason, known[0].origin if len(known) == 1 else derived(None, *known))


def scalar(value: Obj | None) -> Value:
    """A value where a number or a word is wanted."""
    if isinstance(value, Object):
        return Unknown(f"{value.describe()} is not modelled", value.origin)
    return UNKNOWN if value is None else value


def is_none(value: Obj | None) -> bool:
    return isinstance(value, Const) and value.value is None


def string(value: Obj | None) -> str | None:
    return value.value if isinstance(value, Const) and isinstance(value.value, str) else None


def integer(value: Obj | None) -> int | None:
    return value.value if isinstance(value, Const) and isinstance(value.value, int) else None


def truth(value: Obj | None) -> bool | None:
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Object):
        return value.truth()
    if isinstance(value, Bounds):
        return True if value.low > 0 or value.high < 0 else None
    if isinstance(value, OneOf):
        truths = {bool(option.value) for option in value.options}
        return truths.pop() if len(truths) == 1 else None
    return False if value is None else None


def boolean(outcome: bool | None) -> Value:
    return UNKNOWN if outcome is None else TRUE if outcome else FALSE
