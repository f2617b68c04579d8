"""What a fault costs, beside the work or the room that there is. This sets every severity."""

from __future__ import annotations

import math
from enum import IntEnum, StrEnum
from typing import NamedTuple

from perflint.core.values import Value, range_of


class Severity(IntEnum):
    NOTE = 1
    WARNING = 2
    ERROR = 3

    def __str__(self) -> str:
        return self.name.lower()


class Estimate(NamedTuple):
    """An amount between two bounds. With no upper one, `likely` is a guess: never print it."""

    low: float
    likely: float
    high: float

    @staticmethod
    def exactly(amount: float) -> Estimate:
        return Estimate(amount, amount, amount)

    @staticmethod
    def of(value: Value | None, guess: float) -> Estimate:
        """A count or a size. The guess serves where it has no upper bound."""
        low, high = (max(0, bound) for bound in range_of(value))
        return Estimate(low, high if high < math.inf else max(low, guess), high)

    @property
    def is_bounded(self) -> bool:
        return self.high < math.inf

    def times(self, other: Estimate) -> Estimate:
        return Estimate(*(a * b if a and b else 0 for a, b in zip(self, other, strict=True)))

    def plus(self, other: Estimate) -> Estimate:
        return Estimate(*(a + b for a, b in zip(self, other, strict=True)))


ONCE = Estimate.exactly(1)
# Amounts of unknown size: one that grows with the job's data, and one with no sign of that.
BULK = Estimate(0, math.inf, math.inf)
UNSIZED = Estimate(0, 0, math.inf)


class Unit(StrEnum):
    SECONDS = "seconds"  # lost, beside those of the other work in the same passes
    BYTES = "bytes"  # held without need, beside the memory
    THREADS = "threads"  # busy at once, beside the CPUs


MATERIAL_SHARE = 0.1
NOTICEABLE_SECONDS = 1.0
# The shares above which a cost is a warning, and from which it is an error.
_SHARES = {
    Unit.SECONDS: (MATERIAL_SHARE, math.inf),
    Unit.BYTES: (MATERIAL_SHARE, math.nextafter(1, 2)),
    Unit.THREADS: (1, 2),
}


class Cost(NamedTuple):
    amount: Estimate
    beside: float
    unit: Unit
    least: float = 0  # an amount below this goes unnoticed, whatever its share
    text: str = ""  # the estimate in words, where the finding's arithmetic does not give it

    @property
    def severity(self) -> Severity:
        """A warning needs a likely cost, and an error a certain one."""
        warning, error = _SHARES[self.unit]
        if self.beside and self.amount.low / self.beside >= error:
            return Severity.ERROR
        likely = self.amount.likely
        material = likely > warning * self.beside and likely >= self.least
        return Severity.WARNING if material else Severity.NOTE
