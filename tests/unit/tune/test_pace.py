import re

import pytest

from perflint.tune.pace import OWN, Measure, choose_unit


def marks(times, samples=4, steps=1):
    return [(t, n, n * samples, n * steps) for n, t in enumerate(times, start=1)]


def test_the_warm_up_is_left_out():
    slow_start = [5, 8, *(8 + n / 10 for n in range(1, 19))]
    assert Measure("batches", 20, 1).rate([marks(slow_start)]) == pytest.approx(10)


def test_ranks_add_up():
    ranks = [marks([n / 10 + lag for n in range(50)]) for lag in (0, 0.03)]
    assert Measure("batches", 80, 4).rate(ranks) == pytest.approx(20, rel=0.01)
    assert Measure("samples", 320, 4).rate(ranks) == pytest.approx(80, rel=0.01)


def test_every_layout_is_timed_on_the_same_work():
    then_a_pause = [*(n / 10 for n in range(30)), 60, 61]
    assert Measure("steps", 30, 3).rate([marks(then_a_pause)]) == pytest.approx(10)


def test_a_trial_goes_on_until_it_has_done_the_work_and_run_long_enough():
    measure = Measure("batches", 20, 2)
    assert not measure.is_enough([marks([n / 10 for n in range(15)])], 1.5)
    assert measure.is_enough([marks([n / 10 for n in range(20)])], 2)
    assert not measure.is_enough([marks([n / 100 for n in range(30)])], 0.3)
    assert not measure.is_enough([], 9)


def test_the_unit():
    assert choose_unit([marks(range(10))], by_samples=False) == "steps"
    assert choose_unit([marks(range(10), steps=0)], by_samples=False) == "batches"
    assert choose_unit([marks(range(10))], by_samples=True) == "samples"
    assert choose_unit([marks(range(3))], by_samples=False) is None


def test_a_metric_is_the_median_of_the_later_readings():
    output = "loss 3\n1 it/s\n1,200 it/s\r1,000 it/s\n1,100 it/s\n"
    pattern = re.compile(r"([\d,.]+) it/s")
    assert Measure(OWN, pattern=pattern).own_rate(output) == 1100
    assert Measure(OWN, pattern=pattern, lower_is_better=True).own_rate(output) == 1 / 1100
    assert Measure(OWN, pattern=pattern).own_rate("nothing") is None
