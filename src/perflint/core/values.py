"""What the analysis knows about a number or a word, and where that knowledge came from.

A value that is missing altogether is `None`, which is never the same as `Unknown`.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import Flag, StrEnum, auto
from functools import lru_cache
from typing import NamedTuple, Protocol, TypeAlias

from perflint.core.spans import Span

Scalar: TypeAlias = int | float | str | bool | None
MOST_ALTERNATIVES = 8
LARGEST = 2**128  # no count or size is this large, or infinite


class Basis(StrEnum):
    EXPLICIT = "explicit"  # written in the project, a flag's default included
    DEFAULT = "default"  # chosen by a library, launcher or scheduler
    PROBED = "probed"  # read from the hardware
    ASSUMED = "assumed"  # our guess: the origin's label is printed as an assumption


class Trait(Flag):
    """What a value depends on. Traits survive arithmetic."""

    NONE = 0
    HOST_CPUS = auto()  # a CPU count blind to the affinity mask and the quota: os.cpu_count()
    MASK_CPUS = auto()  # a CPU count that sees the mask and not the quota: nproc
    GPUS = auto()  # the number of GPUs
    RANK = auto()  # differs between the members of a group: a rank, or a worker's task
    DATA = auto()  # the length of an array
    REMAINDER = auto()  # the result of `%`, which as a condition holds only now and then


class Origin(NamedTuple):
    """Where a value was last computed. Passing it on, or converting its type, keeps the origin."""

    span: Span | None = None
    label: str = ""  # the setting's name as the user knows it: WORKERS, --workers, data.workers
    basis: Basis = Basis.EXPLICIT
    parents: tuple[Origin, ...] = ()
    traits: Trait = Trait.NONE
    editable: bool = False  # writing a number over the span would change this value

    # Origins share their parents, so a tuple's own hash and equality take exponential time.
    def __hash__(self) -> int:
        return hash(self[:2])

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Origin):
            return False
        pairs, seen = [(self, other)], set[tuple[int, int]]()
        for one, two in pairs:
            if one is not two and (ids := (id(one), id(two))) not in seen:
                if (one[:3], one[4:], len(one.parents)) != (two[:3], two[4:], len(two.parents)):
                    return False
                seen.add(ids)
                pairs += zip(one.parents, two.parents, strict=True)
        return True

    def __ne__(self, other: object) -> bool:
        return not self == other


NOWHERE = Origin()
# Looking up a member of an enumeration is slow, and so is testing a flag for truth.
_NO_TRAITS, _EXPLICIT = Trait.NONE, Basis.EXPLICIT
_made = tuple.__new__  # a named tuple from all of its fields, at half the cost of a call


class Traceable(Protocol):
    @property
    def origin(self) -> Origin: ...


# Values are never changed. They are not frozen, which would triple the cost of making one.
@dataclass(slots=True, unsafe_hash=True)
class Const:
    value: Scalar
    origin: Origin = NOWHERE


@dataclass(slots=True, unsafe_hash=True)
class Bounds:
    """A number known only to lie in a closed range, whose ends may be infinite."""

    low: float
    high: float
    origin: Origin = NOWHERE


@dataclass(slots=True, unsafe_hash=True)
class OneOf:
    options: tuple[Const, ...]
    origin: Origin = NOWHERE


@dataclass(slots=True, unsafe_hash=True)
class Unknown:
    reason: str = ""
    origin: Origin = NOWHERE


Value: TypeAlias = Const | Bounds | OneOf | Unknown
UNKNOWN = Unknown()


def number_of(value: Value | None) -> int | float | None:
    """The exact number that a value holds or spells, if any."""
    if not isinstance(value, Const) or value.value is None:
        return None
    number = _parse(value.value) if isinstance(value.value, str) else value.value
    return number if number is not None and abs(number) < LARGEST else None


@lru_cache(maxsize=4096)
def _parse(word: str) -> int | float | None:
    for parse in (int, float):
        try:
            return parse(word)
        except ValueError:
            continue
    return None


def text_of(value: Value | None) -> str | None:
    """The exact word that a value holds, with a number spelt out."""
    if isinstance(value, Const) and value.value is not None:
        return str(value.value)
    return None


def range_of(value: Value | None) -> tuple[float, float]:
    """The least and the greatest number that a value may be."""
    if isinstance(value, Bounds):
        return value.low, value.high
    if isinstance(value, Unknown):
        return -math.inf, math.inf
    if isinstance(value, Const) and isinstance(value.value, int) and abs(value.value) < LARGEST:
        return value.value, value.value
    options = value.options if isinstance(value, OneOf) else (value,)
    numbers = [number for option in options if (number := number_of(option)) is not None]
    if len(numbers) < len(options):
        return -math.inf, math.inf
    return min(numbers), max(numbers)


def at_least(value: Value | None, floor: int = 0) -> int:
    """The lower bound of a count."""
    low = range_of(value)[0]
    return int(low) if floor < low < math.inf else floor


def from_range(low: float, high: float, origin: Origin, reason: str = "") -> Value:
    """The most exact value that covers a range."""
    if low == high and math.isfinite(low):
        return Const(low, origin)
    if math.isfinite(low) or math.isfinite(high):
        return Bounds(low, high, origin)
    return Unknown(reason, origin)


def with_origin(value: Value, origin: Origin) -> Value:
    if type(value) is Const:
        return Const(value.value, origin)
    if type(value) is Unknown:
        return Unknown(value.reason, origin)
    return replace(value, origin=origin)


def labelled(value: Value, label: str) -> Value:
    """Name a value after the first setting that holds it."""
    origin = value.origin
    if origin.label or origin.span is None:
        return value
    return with_origin(value, _made(Origin, (origin.span, label, *origin[2:])))


def derived(span: Span | None, *operands: Traceable, label: str = "") -> Origin:
    """The origin of an expression that computes a value from others."""
    traits, parents = _NO_TRAITS, []
    for operand in operands:
        origin = operand.origin
        if origin is not NOWHERE:
            parents.append(origin)
            if origin.traits is not traits and origin.traits is not _NO_TRAITS:
                traits = origin.traits if traits is _NO_TRAITS else traits | origin.traits
    return _made(Origin, (span, label, _EXPLICIT, tuple(parents), traits, span is not None))


def ancestry(origin: Origin) -> list[Origin]:
    """An origin and everything behind it, nearest first, each once."""
    found, seen = [origin], {id(origin)}
    for current in found:
        for parent in current.parents:
            if id(parent) not in seen:
                seen.add(id(parent))
                found.append(parent)
    return found


def join(values: Iterable[Value]) -> Value:
    """A value that covers each of several alternatives, such as the arms of a branch."""
    alternatives = list(values)
    first = alternatives[0]
    for value in alternatives:
        if value is not first:
            break
    else:
        return first
    options: dict[tuple[type, Scalar], Const] = {}
    for value in alternatives:
        if isinstance(value, Unknown):
            return Unknown(value.reason, derived(None, *alternatives))
        if isinstance(value, Bounds):
            break
        for option in value.options if isinstance(value, OneOf) else (value,):
            options.setdefault((type(option.value), option.value), option)
    else:
        if len(options) == 1:
            return first
        if len(options) <= MOST_ALTERNATIVES:
            return OneOf(tuple(options.values()), derived(None, *alternatives))
    lows, highs = zip(*map(range_of, alternatives), strict=True)
    origin = derived(None, *alternatives)
    return from_range(min(lows), max(highs), origin, "it differs between branches")


def as_word(value: Value) -> Value:
    """A known value as the text that a command line or an environment would hold."""
    return Const(str(value.value), value.origin) if isinstance(value, Const) else value
