"""The statistics, on seeded noise of 14% between identical trials."""

import random

import pytest

from perflint.tune.search import Search, gain_of

SEEDS = range(400)


class Simulated:
    """Layouts are numbers. 0 is the command as it stands, and a smaller number a larger layout."""

    def __init__(self, speeds, seed=0, trials=40, noise=0.14, drift=0.0):
        self.speeds, self.left, self.noise, self.drift = speeds, trials, noise, drift
        self.random, self.log = random.Random(seed), []

    def rate(self, layout, stage):
        self.left -= 1
        self.log.append((layout, stage))
        if self.speeds[layout] is None:
            return None
        warmed = (1 + self.drift) ** len(self.log)
        return self.speeds[layout] * warmed * self.random.lognormvariate(0, self.noise)

    def trials_left(self):
        return self.left

    def neighbours(self, layout):
        return [n for n in (layout + 1, layout - 1) if 0 <= n < len(self.speeds)]

    def size(self, layout):
        return -layout, 0

    def search(self, first=6):
        search = Search(self, 0)
        search.run(range(1, min(first + 1, len(self.speeds))))
        return search

    def winner(self, first=6):
        search = self.search(first)
        return search.challenger if search.gain and search.gain.is_shown else None


@pytest.mark.parametrize(("trials", "drift"), [(40, 0), (14, 0), (40, 0.02)])
def test_at_most_one_run_in_twenty_claims_a_false_gain(trials, drift):
    claims = [Simulated([1] * 7, seed, trials, drift=drift).winner() for seed in SEEDS]
    assert sum(claim is not None for claim in claims) <= 0.05 * len(SEEDS)


def test_a_gain_of_one_and_a_half_is_found_nine_times_in_ten():
    found = [Simulated([1, 1, 1, 1.5, 1, 1, 1], seed).winner() for seed in SEEDS]
    assert found.count(3) >= 0.9 * len(SEEDS)


def test_a_gain_under_five_percent_is_a_tie_however_sure():
    assert Simulated([1, 1.04], noise=0.001).winner() is None
    assert Simulated([1, 1.07], noise=0.001).winner() == 1


def test_the_interval():
    # The logarithms have a mean of 0.693 and a standard error of 0.693 / sqrt(3).
    assert gain_of([1, 2, 4]) == pytest.approx((2, 2 / 5.596, 2 * 5.596, 3), rel=1e-3)


def test_it_climbs_beyond_its_first_candidates():
    assert Simulated([1, 1.3, 1.6, 2, 1.2], noise=0.001).winner(first=1) == 3


def test_a_tie_is_confirmed_for_the_smallest_layout_that_is_as_fast():
    assert Simulated([1, 1, 1, 0.5], noise=0.001).search().challenger == 2


def test_pairs_are_fresh_and_alternate():
    bench = Simulated([1, 2], noise=0.001)
    bench.search()
    assert [layout for layout, stage in bench.log if stage == "confirming"][:4] == [0, 1, 1, 0]


def test_a_failing_layout_is_tried_once_and_never_wins():
    bench = Simulated([1, None, 1.5], noise=0.001)
    assert bench.winner() == 2
    assert [layout for layout, _ in bench.log].count(1) == 1


@pytest.mark.parametrize("trials", [0, 1, 5, 9, 25])
def test_the_budget_is_kept(trials):
    bench = Simulated([1, 2, 3, 4, 5, 6, 7], trials=trials)
    bench.search()
    assert bench.left >= 0
