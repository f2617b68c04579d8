import math

import pytest

from perflint.core.cost import BULK, UNSIZED, Cost, Estimate, Unit
from perflint.core.units import format_seconds
from perflint.core.values import UNKNOWN, Bounds, Const


@pytest.mark.parametrize(
    ("amount", "beside", "unit", "severity"),
    [
        (Estimate.exactly(16), 16, Unit.THREADS, "note"),
        (Estimate.exactly(17), 16, Unit.THREADS, "warning"),
        (Estimate.exactly(32), 16, Unit.THREADS, "error"),
        (Estimate(17, 64, 64), 16, Unit.THREADS, "warning"),
        (Estimate.exactly(10), 100, Unit.BYTES, "note"),
        (Estimate.exactly(100), 100, Unit.BYTES, "warning"),
        (Estimate.exactly(101), 100, Unit.BYTES, "error"),
        (BULK, 100, Unit.BYTES, "warning"),
        (UNSIZED, 100, Unit.BYTES, "note"),
        (Estimate.exactly(9), 100, Unit.SECONDS, "note"),
        (Estimate.exactly(9000), 100, Unit.SECONDS, "warning"),
    ],
)
def test_severity(amount, beside, unit, severity):
    assert str(Cost(amount, beside, unit).severity) == severity


def test_a_large_share_of_next_to_nothing_is_a_note():
    assert str(Cost(Estimate.exactly(0.5), 0.01, Unit.SECONDS, least=1).severity) == "note"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (Const(7), (7, 7, 7)),
        (Bounds(0, 40), (0, 40, 40)),
        (Bounds(500, math.inf), (500, 500, math.inf)),
        (UNKNOWN, (0, 100, math.inf)),
    ],
)
def test_a_guess_serves_only_without_an_upper_bound(value, expected):
    assert Estimate.of(value, 100) == expected


def test_nothing_times_an_unbounded_amount_is_nothing():
    assert UNSIZED.times(BULK) == (0, 0, math.inf)


@pytest.mark.parametrize(
    ("seconds", "text"),
    [(2.5e-10, "0.25 ns"), (0.0814, "81 ms"), (0.999, "1 s"), (90, "90 s"), (600, "10 min")],
)
def test_times_are_given_to_two_figures(seconds, text):
    assert format_seconds(seconds) == text
