"""How fast a trial worked, over all of its processes, once it had warmed up."""

from __future__ import annotations

import re
import statistics
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

from perflint.core.units import parse_number

UNITS = ("batches", "samples", "steps")  # as they follow the time in an agent's mark
WALL, OWN = "runs", "--metric"
WARM_UP_SHARE = 0.2
FEWEST_STEPS = 8
FEWEST_READINGS = 4
Marks = Sequence[Sequence[Sequence[float]]]  # for each process, its marks in order


class Progress:
    """The work that all processes together had done at each time."""

    def __init__(self, marks: Marks, unit: str) -> None:
        column = 1 + UNITS.index(unit)
        series = [[(mark[0], mark[column]) for mark in own] for own in marks]
        # A mark that adds nothing to this unit was made for another.
        series = [
            [
                now
                for before, now in zip([(0.0, 0.0), *own], own, strict=False)
                if now[1] > before[1]
            ]
            for own in series
        ]
        series = [own for own in series if own]
        self.processes = len(series)
        self._times = sorted({time for own in series for time, _ in own})
        self._series = [([time for time, _ in own], [done for _, done in own]) for own in series]

    @property
    def total(self) -> float:
        return sum(done[-1] for _, done in self._series)

    @property
    def began(self) -> float:
        return self._times[0]

    @property
    def ended(self) -> float:
        return self._times[-1]

    def done_at(self, time: float) -> float:
        total = 0.0
        for times, done in self._series:
            at = bisect_left(times, time)
            if at == len(times) or times[at] == time:
                total += done[min(at, len(times) - 1)]
            elif at:
                share = (time - times[at - 1]) / (times[at] - times[at - 1])
                total += done[at - 1] + share * (done[at] - done[at - 1])
        return total

    def time_of(self, work: float) -> float:
        """Of the first mark by which that much was done, or else of the last."""
        return self._times[
            min(bisect_left(self._times, work, key=self.done_at), len(self._times) - 1)
        ]


@dataclass(frozen=True)
class Measure:
    unit: str
    work: float = 0  # each trial does the same, so that all meet the same phases of the job
    seconds: float = 0  # which the command as it stands took for that
    pattern: re.Pattern[str] | None = None
    lower_is_better: bool = False

    @property
    def name(self) -> str:
        return OWN if self.unit == OWN else "wall time" if self.unit == WALL else f"{self.unit}/s"

    def is_enough(self, marks: Marks, now: float) -> bool:
        progress = Progress(marks, self.unit)
        if progress.total < WARM_UP_SHARE * self.work or not progress.total:
            return False
        spent = progress.ended - self._start(progress)
        is_slow = now - progress.began > 3 * self.seconds and progress.total >= self.work / 3
        return is_slow or (progress.total >= self.work and spent >= self.seconds / 2)

    def rate(self, marks: Marks) -> float | None:
        progress = Progress(marks, self.unit)
        if not progress.total:
            return None
        start, end = self._start(progress), progress.time_of(self.work)
        # A stretch that is too short would be mostly the batches that workers had made ahead.
        end = progress.ended if end - start < self.seconds / 2 else end
        return (
            (progress.done_at(end) - progress.done_at(start)) / (end - start)
            if end > start
            else None
        )

    def readings(self, output: str) -> list[float]:
        assert self.pattern is not None
        matches = self.pattern.finditer(output)
        numbers = (parse_number(match[1 if match.re.groups else 0] or "") for match in matches)
        return [number for number in numbers if number]

    def own_rate(self, output: str) -> float | None:
        """The median of what the job printed, the first fifth left out."""
        readings = self.readings(output)
        if not readings:
            return None
        median = statistics.median(readings[min(len(readings) - 1, 1 + len(readings) // 5) :])
        return 1 / median if self.lower_is_better else median

    def _start(self, progress: Progress) -> float:
        return progress.time_of(WARM_UP_SHARE * min(self.work, progress.total))


def choose_unit(marks: Marks, by_samples: bool) -> str | None:
    """Steps come before batches, since a validation batch is no measure of training."""
    totals = {unit: Progress(marks, unit).total for unit in UNITS}
    if by_samples and totals["batches"] >= FEWEST_STEPS:
        return "samples"
    return next((unit for unit in ("steps", "batches") if totals[unit] >= FEWEST_STEPS), None)
