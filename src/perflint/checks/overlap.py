"""Which groups and events of one body can be under way together."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from perflint.checks.process import Process
from perflint.core.events import Place
from perflint.core.job import Group

# Undecided branches multiply the combinations. Any subset of them is still a lower bound.
MOST_COMBINATIONS = 32


class Crowd(NamedTuple):
    """Groups that are all alive from `begins` to `ends`."""

    members: tuple[Process, ...]
    begins: float
    ends: float

    def admits(self, place: Place) -> bool:
        return all(compatible(place, group_of(member).place) for member in self.members)


def group_of(process: Process) -> Group:
    assert process.group is not None, "the root is in no group"
    return process.group


def compatible(first: Place, second: Place) -> bool:
    """Whether one run can come to both places."""
    return first.is_compatible(second)


def crowds(children: Sequence[Process]) -> Iterator[Crowd]:
    """For each stretch between two starts or ends, the largest sets that can run together."""
    starting: dict[float, list[Process]] = {}
    for child in children:
        starting.setdefault(group_of(child).begins, []).append(child)
    times = sorted({*starting, *map(_end, children)})
    alive: list[Process] = []
    for begins, ends in pairwise(times):
        alive = [child for child in (*alive, *starting.get(begins, ())) if _end(child) > begins]
        if alive:
            yield from (Crowd(members, begins, ends) for members in _combinations(alive))


def _end(process: Process) -> float:
    ends = group_of(process).ends
    return math.inf if ends is None else ends


def _combinations(alive: list[Process]) -> Iterable[tuple[Process, ...]]:
    arms: dict[int, set[int]] = {}
    for child in alive:
        for branch, arm in group_of(child).place.arms:
            arms.setdefault(branch, set()).add(arm)
    found = [tuple(alive)]
    for branch, taken in arms.items():
        if len(taken) > 1:
            split = (
                tuple(c for c in members if dict(group_of(c).place.arms).get(branch, arm) == arm)
                for members in found
                for arm in sorted(taken)
            )
            found = list(dict.fromkeys(filter(None, split)))[:MOST_COMBINATIONS]
    return found
