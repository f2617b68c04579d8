"""How many passes a loop makes, and how much work each of them does."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable
from enum import Enum, auto
from typing import NamedTuple

from perflint.core.cost import ONCE, Estimate
from perflint.core.events import Loop, LoopKind, Place
from perflint.core.spans import Span
from perflint.core.values import range_of

# What a loop of unknown length is taken to make. These decide, and are never printed.
LONG_LOOP = 1000
SAMPLER_LOOP = 50
SHORT_LOOP = 10
_PER_ITEM = (LoopKind.BATCHES, LoopKind.TASKS)


class Doubt(Enum):
    """Which loops of unknown length are taken to be short, beyond those that look so."""

    NONE = auto()
    CALLER = auto()  # those that an unseen caller supplies, unless they run over an array
    ITEMS = auto()  # those over an array too


class Work(NamedTuple):
    """Useful work that one line does each time it runs."""

    span: Span
    place: Place
    seconds: float
    runtime: str = ""  # the native pool that it keeps busy
    on_device: bool = False  # a GPU does it
    is_unsized: bool = False  # one operation on arrays of any size, for which `seconds` is typical

    @property
    def is_per_item(self) -> bool:
        """Whether it is done for each step or task."""
        return any(loop.kind in _PER_ITEM for loop in self.place.loops[self.place.rare_within :])


def length_of(loop: Loop, around: Iterable[Loop], doubt: Doubt = Doubt.NONE) -> Estimate:
    """A loop's passes."""
    if loop.kind is LoopKind.STRUCTURE:
        low, high = (max(0, bound) for bound in range_of(loop.trips))
        return Estimate(low, max(low, min(high, SHORT_LOOP)), high)
    return Estimate.of(loop.trips, _guess(loop, tuple(around), doubt))


def _takes_steps(loop: Loop) -> bool:
    return loop.kind is LoopKind.BATCHES or (loop.kind is LoopKind.PLAIN and loop.trains)


def _guess(loop: Loop, around: tuple[Loop, ...], doubt: Doubt) -> int:
    if loop.trains and any(map(_takes_steps, around)):
        return SHORT_LOOP  # over the parts of one batch
    if loop.kind is not LoopKind.PLAIN:
        return LONG_LOOP if loop.kind in _PER_ITEM else SHORT_LOOP
    if loop.in_model or any(map(_takes_steps, around)):
        samples = loop.infers and not any(each.trains for each in (*around, loop))
        return SAMPLER_LOOP if samples else SHORT_LOOP
    if loop.long or loop.threads is not None or loop.trains:
        return LONG_LOOP
    if loop.within_item and not loop.infers:
        return SHORT_LOOP
    if loop.over_data:
        return SHORT_LOOP if doubt is Doubt.ITEMS else LONG_LOOP
    if doubt is Doubt.CALLER:
        return 1
    is_short = doubt is Doubt.ITEMS or (loop.may_be_short and not loop.infers)
    return SHORT_LOOP if is_short else LONG_LOOP


def passes_of(loops: Iterable[Loop], place: Place, doubt: Doubt = Doubt.NONE) -> Estimate:
    """How often a line runs over all the passes of some loops. Only one guess counts."""
    total, guess = ONCE, 1.0
    for loop in loops:
        depth = place.loops.index(loop) if loop in place.loops else 0
        around = place.loops[place.rare_within : depth]
        length = length_of(loop, around, doubt)
        if not length.is_bounded or length.likely < length.high:
            least = max(1, length.low)
            guess, length = max(guess, length.likely / least), length._replace(likely=least)
        total = total.times(length)
    return total._replace(likely=total.likely * guess)


def seconds_in(
    works: Iterable[Work], loop: Loop | None, beside: Place, long: Collection[Loop] = ()
) -> float:
    """The work of one pass of a loop, or of the whole process, in a run that comes to `beside`.

    Loops among `long` are taken to be so wherever their length is unknown.
    """
    lines: dict[object, float] = {}  # an unrolled loop comes to a line many times
    for work in works:
        place = work.place
        if (loop is None or loop in place.loops) and place.is_compatible(beside):
            depth = place.loops.index(loop) + 1 if loop else 0
            if loop is None or place.rare_within < depth:
                # A line that only some passes reach is taken to run once for all of them.
                inner = place.loops[max(depth, place.rare_within) :]
                line, seconds = (work.span, place.calls, work.runtime), work.seconds
                lines[line] = max(seconds * _repeats(inner, place, long), lines.get(line, 0))
    return sum(lines.values())


def _repeats(loops: tuple[Loop, ...], place: Place, long: Collection[Loop]) -> float:
    passes = passes_of(loops, place).likely
    unknown = (each for each in loops if range_of(each.trips)[1] == math.inf)
    if any(each in long and each.kind is LoopKind.PLAIN for each in unknown):
        return max(passes, LONG_LOOP)
    return passes
