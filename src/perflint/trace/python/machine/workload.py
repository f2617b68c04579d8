"""Tells a process's real work from what it does in passing, such as one read or one resize.

A pool that serves only the latter is idle nearly all the time, so its size does no harm.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from perflint.core.events import Compute, LoopKind, Place
from perflint.core.job import Body
from perflint.core.long_loops import LONG_LOOP
from perflint.core.values import range_of
from perflint.models.conventions import is_named

_OCCASIONAL = (LoopKind.EPOCHS, LoopKind.STRUCTURE)


class Weight(Enum):
    READ = auto()  # as MINOR, and little beside a long loop of plain Python too
    MINOR = auto()  # little beside any other library's threaded work
    MODEST = auto()  # little only beside a whole fit, or a loop of other work
    FULL = auto()


_LIGHT = (Weight.READ, Weight.MINOR)


class _Work(NamedTuple):
    runtime: str  # empty for work on one thread
    loops: frozenset[int]
    weight: Weight


@dataclass(slots=True)
class Workload:
    done: set[_Work] = field(default_factory=set)
    fits: set[frozenset[int]] = field(default_factory=set)  # the loops around each training run
    doubtful: list[tuple[Compute, Place, Weight]] = field(default_factory=list)

    def note(self, runtime: str, place: Place, weight: Weight) -> None:
        if weight not in _LIGHT and not place.rare_within:
            self.done.add(_Work(runtime, frozenset(map(id, place.loops)), weight))

    def note_fit(self, place: Place) -> None:
        self.fits.add(frozenset(map(id, place.loops)))

    def note_unmodelled(self, method: str, place: Place) -> None:
        """What a method's name shows of work whose threads we do not know."""
        if is_named("heavy_work", method):
            self.note("unknown", place, Weight.FULL)

    def settle(self, body: Body) -> None:
        """Leave what was done in passing with its calling thread alone."""
        for _, place in body.loops if self.doubtful else ():
            loop = place.loops[-1]
            if loop.kind is LoopKind.PLAIN and range_of(loop.trips)[1] >= LONG_LOOP:
                self.note("", place, Weight.FULL)  # the interpreter's own work
        for event, place, weight in self.doubtful:
            beside_gpu = body.on_gpu and _is_occasional(place)
            if event.pool and (beside_gpu or self._is_dwarfed(event.pool.runtime, place, weight)):
                event.pool = None

    def _is_dwarfed(self, runtime: str, place: Place, weight: Weight) -> bool:
        tasks = [at for at, loop in enumerate(place.loops) if loop.kind is LoopKind.TASKS]
        own = place.loops[tasks[-1] :] if tasks else place.loops
        around = frozenset(map(id, own))
        # However many files a task reads first, fitting a model to them takes longer.
        needed = frozenset(map(id, own[: bool(tasks)])) if weight in _LIGHT else around
        if any(needed <= loops for loops in self.fits):
            return True
        for work in self.done:
            if work.runtime != runtime and around <= work.loops:
                repeats = len(work.loops) > len(place.loops)
                if (weight in _LIGHT and work.runtime) or (weight is Weight.READ and repeats):
                    return True
                if work.runtime and work.weight is Weight.FULL and repeats:
                    return True
        return False


def _is_occasional(place: Place) -> bool:
    return all(loop.kind in _OCCASIONAL for loop in place.loops[place.rare_within :])
