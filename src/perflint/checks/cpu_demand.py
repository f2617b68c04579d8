"""The CPU arithmetic: sequence takes the maximum, concurrency adds and nesting multiplies."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from perflint.checks.budget import cpu_budget
from perflint.checks.knobs import Caps, Knob, size_knob
from perflint.checks.overlap import group_of
from perflint.checks.phases import Phase, phases
from perflint.checks.process import Process
from perflint.core.events import Compute, Threaded
from perflint.core.job import Role
from perflint.core.resources import Resources
from perflint.core.values import Basis


class Share(NamedTuple):
    """Members of a group, all at the same moment."""

    size: Knob
    moment: Moment
    alone: bool = False  # one member does the work of one rank, and the others wait for it
    each_at_most: float = math.inf  # the CPUs that each member is confined to
    all_at_most: float = math.inf

    def count(self, caps: Caps) -> int:
        count = self.size.under(caps)
        return min(count, 1) if self.alone else count

    def threads(self, caps: Caps, firm: bool = False) -> int:
        process, count = self.size.process, self.count(caps)
        if firm and process.role is Role.LOADER:
            return 0
        each = self.moment.threads(caps, firm)
        if each == 1 and process.role is Role.THREADS and _is_default(self.size):
            # A default thread pool has a few spare threads, on purpose, for those that wait.
            count = min(count, process.resources.hardware.logical_cpus)
        return int(min(count * min(each, self.each_at_most), self.all_at_most))


class Moment(NamedTuple):
    """What one process and everything below it keep busy at one time."""

    process: Process
    floor: int
    pool: Knob | None
    shares: tuple[Share, ...]

    def own(self, caps: Caps) -> int:
        return max(self.floor, self.pool.under(caps) if self.pool else 0)

    def threads(self, caps: Caps, firm: bool = False) -> int:
        """With `firm`, only those that never idle.

        Loader workers idle, and so does a parent's single thread beside its pool of workers.
        """
        own, below = self.own(caps), sum(share.threads(caps, firm) for share in self.shares)
        return below if firm and below and own == 1 else own + below

    def knobs(self, caps: Caps, copies: int = 1) -> Iterator[tuple[Knob, int]]:
        """Every count in it, outermost first, with how many processes hold that count."""
        if self.pool:
            yield self.pool, copies
        for share in filter(lambda share: share.size.amount, self.shares):
            if not share.alone:
                yield share.size, copies
            yield from share.moment.knobs(caps, copies * share.count(caps))


class CpuDemand:
    """Finds a job's busiest moments under any caps."""

    def __init__(self, root: Process, least: Threaded = Threaded.POSSIBLY) -> None:
        self.root = root
        self.phases = {process: phases(process, least) for process in root.walk()}
        self._has_leader = {
            process
            for process, stretches in self.phases.items()
            if any(map(_is_started_by_one, process.children))
            or any(_is_leaders(pool) for phase in stretches for pool in phase.pools)
            or _take_turns(process)
        }

    def knobs(self) -> list[Knob]:
        """Every count in the job."""
        sizes = [size_knob(process) for process in self.phases if process.group]
        return [*sizes, *(pool for alone, *_ in self.phases.values() for pool in alone.pools)]

    def peak(self, process: Process, caps: Caps, firm: bool = False, leads: bool = True) -> Moment:
        """One member's busiest moment. Only the one that `leads` does the work of one rank."""
        shares: dict[Process, Share] = {}
        for phase in self.phases[process]:
            for child in phase.children:
                if child not in shares and (leads or not _is_started_by_one(child)):
                    shares[child] = self.share(child, caps, firm)
        moments = (_moment(process, phase, shares, caps, leads) for phase in self.phases[process])
        return max(moments, key=lambda moment: (moment.threads(caps, firm), moment.threads(caps)))

    def share(self, process: Process, caps: Caps, firm: bool) -> Share:
        """What a whole group adds to its parent."""
        assert process.parent is not None
        group, outer = group_of(process), process.parent.resources
        each = _confinement(group.body.pinned or group.member_resources, group.resources or outer)
        share = Share(
            size_knob(process),
            self.peak(process, caps, firm),
            each_at_most=each,
            all_at_most=_confinement(group.resources, outer),
        )
        if process.count > 1 and process in self._has_leader:
            together = share._replace(moment=self.peak(process, caps, firm, leads=False))
            choices = (together, share._replace(alone=True))
            return max(choices, key=lambda choice: choice.threads(caps, firm))
        return share


def has_own_cpus(inner: Resources | None, outer: Resources) -> bool:
    return inner is not None and (inner.cpuset, inner.quota) != (outer.cpuset, outer.quota)


def _confinement(inner: Resources | None, outer: Resources) -> float:
    """The most that something with its own CPU limit adds to the demand around it."""
    if inner is None or not has_own_cpus(inner, outer):
        return math.inf
    budget = cpu_budget(inner)
    if budget is None or (inner.runs_elsewhere and not outer.runs_elsewhere):
        return 0
    return budget.target


def _moment(
    process: Process,
    phase: Phase,
    shares: dict[Process, Share],
    caps: Caps,
    leads: bool,
) -> Moment:
    pools = (pool for pool in phase.pools if leads or not _is_leaders(pool))
    pool = max(pools, key=lambda knob: knob.under(caps), default=None)
    below = tuple(shares[child] for child in phase.children if child in shares)
    return Moment(process, phase.floor if leads or not _take_turns(process) else 0, pool, below)


def _take_turns(process: Process) -> bool:
    """Whether threads do all their work under a lock."""
    return process.role is Role.THREADS and all(e.place.one_rank for e in process.events(Compute))


def _is_started_by_one(child: Process) -> bool:
    return group_of(child).place.one_rank or group_of(child).in_turn


def _is_leaders(pool: Knob) -> bool:
    return pool.work is not None and pool.work.place.one_rank


def _is_default(size: Knob) -> bool:
    return size.value.origin.basis is Basis.DEFAULT or not (size.setting and size.setting.site)
