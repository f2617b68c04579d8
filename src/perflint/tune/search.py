"""Screens layouts, and then confirms the leader against the command as it stands.

The best of several noisy trials always looks like a winner. So the screening only picks a
challenger, and the verdict rests on fresh pairs alone.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple, Protocol, TypeVar

Layout = TypeVar("Layout", bound=Hashable)
LEAST_GAIN = 1.05
FEWEST_PAIRS, USUAL_PAIRS, MOST_PAIRS = 3, 5, 10
CLIMBS, STEPS_IN_A_CLIMB = 3, 3
SURVIVORS = (4, 3, 2)  # in each further round of screening
OUT_OF_REACH = 0.6  # of the leader's rate
# Student's t for a 95% interval, by the number of pairs.
_T = {2: 12.706, 3: 4.303, 4: 3.182, 5: 2.776, 6: 2.571, 7: 2.447, 8: 2.365, 9: 2.306, 10: 2.262}


class Bench(Protocol[Layout]):
    def rate(self, layout: Layout, stage: str) -> float | None:
        """One trial. None if it failed, or does not count."""

    def trials_left(self) -> float: ...
    def neighbours(self, layout: Layout) -> Iterable[Layout]: ...
    def size(self, layout: Layout) -> tuple[float, int]: ...


class Gain(NamedTuple):
    speedup: float
    low: float
    high: float
    pairs: int

    @property
    def is_shown(self) -> bool:
        return self.pairs >= FEWEST_PAIRS and self.low >= LEAST_GAIN


def gain_of(ratios: Sequence[float]) -> Gain | None:
    """A paired t interval on the logarithms."""
    if len(ratios) < 2:
        return None
    logs = list(map(math.log, ratios))
    mean, margin = statistics.mean(logs), _T[len(logs)] * statistics.stdev(logs) / len(logs) ** 0.5
    return Gain(math.exp(mean), math.exp(mean - margin), math.exp(mean + margin), len(logs))


@dataclass
class Search(Generic[Layout]):
    """Its fields hold what is known so far, so it may be interrupted at any time."""

    bench: Bench[Layout]
    baseline: Layout
    rates: dict[Layout, list[float]] = field(default_factory=dict)  # from the screening
    dropped: set[Layout] = field(default_factory=set)
    challenger: Layout | None = None
    ratios: list[float] = field(default_factory=list)
    _reserved: int = 0  # trials that are kept for the pairs

    @property
    def gain(self) -> Gain | None:
        return None if self.challenger in self.dropped else gain_of(self.ratios)

    def run(self, candidates: Sequence[Layout]) -> None:
        affordable = self.bench.trials_left()
        self._reserved = 2 * (USUAL_PAIRS if affordable >= 4 * USUAL_PAIRS else FEWEST_PAIRS)
        # However small the budget, one layout is tried.
        self._screen(candidates[:1], reserve=0)
        # The pairs will time the baseline anyway, so on a small budget it waits for them.
        self._screen([*candidates[1:3], self.baseline, *candidates[3:]])
        for _ in range(CLIMBS if self.rates else 0):
            near = self.bench.neighbours(next(iter(self.ranked()), self.baseline))
            new = [x for x in near if x not in self.rates and x not in self.dropped]
            self._screen(new[:STEPS_IN_A_CLIMB], reserve=self._reserved + 3)
        for number, survivors in enumerate(SURVIVORS):
            ranked = [layout for layout in self.ranked() if layout != self.baseline]
            close = [x for x in ranked if self.mean(x) >= OUT_OF_REACH * self.mean(ranked[0])]
            again = [*close[:survivors], self.baseline]
            if len(close) > 1 or not number:
                self._screen(again if number % 2 else again[::-1])
        self.challenger = self._choose()
        if self.challenger is not None:
            self._confirm(self.challenger)

    def mean(self, layout: Layout) -> float:
        return statistics.geometric_mean(self.rates[layout])

    def ranked(self) -> list[Layout]:
        """Fastest first."""
        return sorted((x for x in self.rates if x not in self.dropped), key=self.mean, reverse=True)

    def _screen(self, layouts: Iterable[Layout], reserve: int | None = None) -> None:
        for layout in layouts:
            if self.bench.trials_left() < 1 + (self._reserved if reserve is None else reserve):
                return
            if (rate := self._try(layout, "screening")) is not None:
                self.rates.setdefault(layout, []).append(rate)

    def _try(self, layout: Layout, stage: str) -> float | None:
        rate = None if layout in self.dropped else self.bench.rate(layout, stage)
        if rate is None:
            self.dropped.add(layout)
        return rate

    def _choose(self) -> Layout | None:
        """The smallest of those that tie with the leader, or else with the command as it stands."""
        ranked = self.ranked()
        others = [layout for layout in ranked if layout != self.baseline]
        if not others or self.baseline in self.dropped:
            return None
        best, own = self.mean(others[0]), self.mean(self.baseline) if self.baseline in ranked else 0
        if best >= LEAST_GAIN * own:
            bar = max(best / math.sqrt(LEAST_GAIN), LEAST_GAIN * own)
            return min((x for x in others if self.mean(x) >= bar), key=self.bench.size)
        level = [layout for layout in others if self.mean(layout) * LEAST_GAIN >= own]
        return min(level, key=self.bench.size, default=others[0])

    def _confirm(self, challenger: Layout) -> None:
        while len(self.ratios) < MOST_PAIRS and self.bench.trials_left() >= 2:
            order = (challenger, self.baseline)[:: 1 if len(self.ratios) % 2 else -1]
            rates = {layout: self._try(layout, "confirming") for layout in order}
            new, old = rates[challenger], rates[self.baseline]
            if new is None or old is None:
                return
            self.ratios.append(new / old)
            gain = gain_of(self.ratios)
            if gain is None or gain.pairs < FEWEST_PAIRS:
                continue
            # More pairs are worth their time only while a real gain is neither shown nor unlikely.
            is_settled = gain.is_shown or gain.speedup < LEAST_GAIN
            if gain.high < LEAST_GAIN or (is_settled and gain.pairs >= USUAL_PAIRS):
                return
