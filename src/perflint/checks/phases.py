"""Cuts a process's timeline into the stretches in which its CPU demand stays the same."""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Iterable
from typing import NamedTuple

from perflint.checks.knobs import Knob, is_chosen, pool_knob
from perflint.checks.overlap import Crowd, compatible, crowds, group_of
from perflint.checks.process import Process
from perflint.core.events import Compute, SetThreads, Threaded
from perflint.core.job import Role

MOST_HELPERS = 2


class Phase(NamedTuple):
    children: tuple[Process, ...]  # the busy groups
    floor: int  # the process's own threads when none of its pools is busy
    pools: tuple[Knob, ...]  # they take turns


def is_busy(process: Process) -> bool:
    """Whether a group's members use CPUs at all."""
    return not _waits(process) or any(map(is_busy, process.children))


def phases(process: Process, least: Threaded) -> list[Phase]:
    """A pool counts where it is at `least` so sure to start."""
    computes = sorted(process.events(Compute), key=lambda event: event.time)
    times = [event.time for event in computes]
    standing = _standing_counts(process, computes)
    everything: list[Compute | SetThreads] = [*computes, *(event for event, _ in standing)]
    alone = Phase((), int(not _waits(process)), _distinct_pools(process, everything, least))
    distinct: dict[object, Phase] = {}
    busy = [child for child in process.children if is_busy(child)]
    # A parent either steps its environments or takes batches from a loader.
    has_loader = any(child.role is Role.LOADER for child in busy)
    awaited = [
        child
        for child in busy
        if group_of(child).on_demand or (has_loader and group_of(child).environments)
    ]
    for crowd in crowds(awaited):
        distinct[crowd.members] = Phase(crowd.members, 0, ())
    for crowd in crowds([child for child in busy if child not in awaited]):
        during = computes[bisect_left(times, crowd.begins) : bisect_left(times, crowd.ends)]
        work: list[Compute | SetThreads] = [e for e in during if crowd.admits(e.place)]
        feeds = any(child.role is Role.LOADER for child in crowd.members)
        if feeds:
            work += [event for event, until in standing if _holds(event, until, crowd)]
        members = _without_helpers(crowd.members, bool(work))
        phase = Phase(members, int(feeds or bool(work)), _distinct_pools(process, work, least))
        distinct[members, phase.floor, tuple((k.key, k.amount) for k in phase.pools)] = phase
    return [alone, *distinct.values()]


def _without_helpers(members: tuple[Process, ...], parent_works: bool) -> tuple[Process, ...]:
    """A logger or a monitor: a lone process beside the real work, in which none was seen."""
    helpers = [
        member
        for member in members
        if member.count == 1
        and member.role is not Role.LOADER
        and not any(each.count > 1 or each.events(Compute) for each in member.walk())
        and not any(each.body.on_gpu or each.role is Role.LOADER for each in member.walk())
    ]
    if len(helpers) > MOST_HELPERS or (len(helpers) == len(members) and not parent_works):
        return members
    return tuple(member for member in members if member not in helpers)


def _waits(process: Process) -> bool:
    if process.role is Role.THREADS:
        return group_of(process).io_bound or not process.events(Compute)
    if process.group is None:
        return False
    # A shell around such a program waits as well.
    wraps = process.children and not process.group.language and not process.events(Compute)
    inside = bool(wraps) and all(child.body.only_waits for child in process.children)
    return process.group.io_bound or process.body.only_waits or inside


def _holds(event: SetThreads, until: float, crowd: Crowd) -> bool:
    return event.time < crowd.ends and until > crowd.begins and crowd.admits(event.place)


def _standing_counts(process: Process, computes: list[Compute]) -> list[tuple[SetThreads, float]]:
    """The counts that the user means to be used, each with the time until which it holds."""
    settings = process.events(SetThreads)
    uses = [event.time for event in computes]
    uses += [group_of(child).begins for child in process.children if child.role is Role.LOADER]
    standing = []
    for index, event in enumerate(settings):
        replacements = (
            later.time
            for later in settings[index + 1 :]
            if later.pool.runtime == event.pool.runtime and compatible(event.place, later.place)
        )
        until = next(replacements, math.inf)
        used = until == math.inf or any(event.time < time < until for time in uses)
        if used and is_chosen(event.pool):
            standing.append((event, until))
    return standing


def _distinct_pools(
    process: Process, work: Iterable[Compute | SetThreads], least: Threaded
) -> tuple[Knob, ...]:
    """One knob for each pool, shown at its most deeply nested computation."""
    pools: dict[object, Knob] = {}
    for event in sorted(work, key=lambda event: -len(event.place.loops)):
        if (knob := pool_knob(process, event)) and knob.threaded >= least:
            pools.setdefault((knob.key, knob.amount, event.place.one_rank), knob)
    return tuple(pools.values())
