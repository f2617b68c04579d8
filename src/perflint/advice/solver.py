"""Finds counts that fit together: ranks x (threads + workers) in the CPUs, copies in memory."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from perflint.advice.work import is_indivisible
from perflint.checks.budget import CpuBudget, cpu_budget, memory_budget
from perflint.checks.cpu.ineffective_setting import Fault, faults
from perflint.checks.cpu_demand import CpuDemand, Moment
from perflint.checks.knobs import Caps, Knob, asked, size_knob
from perflint.checks.memory_demand import memory_of
from perflint.checks.overrun import (
    ADJUSTABILITY,
    Overrun,
    Scope,
    adjustability,
    cause_of,
    repeated_launcher,
    scopes,
    sees_past_the_limit,
    wide_pools,
    worst_overrun,
)
from perflint.checks.process import Process
from perflint.core.command import Why
from perflint.core.events import Compute, Threaded
from perflint.core.job import Role
from perflint.core.resources import Limit, Resources
from perflint.core.values import Basis

FEWEST_FEEDERS = 2


class Change(NamedTuple):
    """A count to lower, or a missing limit to add."""

    knob: Knob
    value: int
    copies: int  # how many processes within the budget hold the count
    budget: CpuBudget | None  # None where it is memory that runs out
    merges: bool = False  # the one task that is left needs the CPUs of them all


class Grant(NamedTuple):
    """CPUs to ask for, in place of a limit that nobody chose or that would starve a GPU."""

    limit: Limit
    cpus: int  # for each task; under a limit that the user chose, for all that share it
    scope: Scope


@dataclass(slots=True)
class Step:
    """One cause of an overrun, and the keys of the counts that cure it."""

    overrun: Overrun
    keys: list[Hashable]
    grant: Grant | None = None
    lacking: int = 0  # the CPUs that it needs with every count at its least, if there are fewer


@dataclass(slots=True)
class Solution:
    demand: CpuDemand
    steps: list[Step] = field(default_factory=list)
    changes: dict[Hashable, Change] = field(default_factory=dict)
    caps: dict[Hashable, int] = field(default_factory=dict)
    fits: bool = True  # False where no count can make it fit

    def other_faults(self) -> list[Fault]:
        """The ineffective settings that no overrun accounts for, one for each pool."""
        pools = (change.knob.pool for change in self.changes.values() if self._is_reported(change))
        covered = {entry.statement for pool in pools if pool for entry in pool.ignored}
        found = []
        for fault in faults(self.demand.root):
            if fault.entry.statement not in covered:
                found.append(fault)
                pool = fault.pool.pool if fault.pool else None
                covered.update(e.statement for e in (fault.entry, *(pool.ignored if pool else ())))
        return found

    def _is_reported(self, change: Change) -> bool:
        return any(change.knob.key in step.keys for step in self.steps)

    @property
    def grants(self) -> list[Grant]:
        return [step.grant for step in self.steps if step.grant]

    def changes_of(self, step: Step) -> list[Change]:
        """The cause's own change comes first."""
        cause = step.overrun.cause
        keys = sorted(dict.fromkeys(step.keys), key=lambda key: not cause or key != cause.key)
        return [self.changes[key] for key in keys]


def solve(root: Process) -> Solution:
    # What is sure comes first, so that a pool that may never start cannot hide it.
    doubts = {event.threaded for _, event in root.every(Compute)} - {Threaded.SURELY}
    solution = Solution(CpuDemand(root, Threaded.SURELY))
    for scope in scopes(root):
        _solve_scope(solution, scope)
    for least in sorted(doubts, reverse=True):
        solution.demand = CpuDemand(root, least)
        # No limit on a further pool helps a job that cannot fit, or whose request is to grow.
        for scope in scopes(root) if solution.fits and not solution.grants else ():
            _solve_scope(solution, scope)
    _fit_memory(solution, root)
    return solution


def _solve_scope(solution: Solution, scope: Scope) -> None:
    demand, caps = solution.demand, solution.caps
    while overrun := worst_overrun(demand, scope, caps):
        if _launches_once(solution, overrun) or _lifts_limit(solution, overrun):
            return
        step = _record(solution, Step(overrun, _lower(solution, overrun, scope.budget)))
        if (least := overrun.moment.threads(caps)) > scope.budget.ceiling:
            solution.fits, step.lacking = False, least * scope.replicas
            return
    for overrun in wide_pools(demand, scope, caps):
        _record(solution, Step(overrun, _lower(solution, overrun, scope.budget)))
    # What is left is within the slack that loaders get: worth a recommendation, not a finding.
    while (moment := scope.peak(demand, caps)).threads(caps) > scope.budget.ceiling:
        slight = Overrun(scope, moment, cause_of(moment, caps, scope.budget))
        if not _lower(solution, slight, scope.budget):
            return


def _record(solution: Solution, step: Step) -> Step:
    """Add a step, or join it to an earlier one with the same cause."""
    cause = step.overrun.cause
    for earlier in solution.steps:
        first = earlier.overrun.cause
        if cause and first and (cause.key in earlier.keys or _both_unlimited(cause, first)):
            earlier.keys += step.keys
            return earlier
    solution.steps.append(step)
    return step


def _both_unlimited(first: Knob, second: Knob) -> bool:
    """Whether two pools lack a limit in the same processes, or at the same line of work."""
    if first.setting or second.setting or not (first.work and second.work):
        return False
    return first.process is second.process or first.work.span == second.work.span


def _launches_once(solution: Solution, overrun: Overrun) -> bool:
    """Where every task starts all the ranks, the cure is one task and not fewer workers."""
    tasks = repeated_launcher(overrun.moment)
    if tasks is None:
        return False
    size = size_knob(tasks)
    solution.caps[size.key] = 1
    solution.changes[size.key] = Change(size, 1, 1, overrun.budget, merges=True)
    solution.steps.append(Step(overrun._replace(cause=size), [size.key]))
    return True


def _lifts_limit(solution: Solution, overrun: Overrun) -> bool:
    """Where the allocation is the fault, ask for more CPUs and keep the counts."""
    scope, limit = overrun.scope, overrun.budget.limit
    if limit is None or not (limit.basis is Basis.DEFAULT or _would_starve(solution, overrun)):
        return False
    machine = cpu_budget(Resources(scope.budget.resources.hardware))
    blind = overrun.cause is not None and sees_past_the_limit(overrun.cause, scope.budget)
    if blind or machine is None or machine.target // scope.replicas <= scope.budget.ceiling:
        return False
    cpus = machine.target // scope.replicas
    room = machine._replace(cpus=cpus, cores=max(1, machine.cores // scope.replicas), limit=limit)
    keys: list[Hashable] = []
    while (moment := scope.peak(solution.demand, solution.caps)).threads(solution.caps) > cpus:
        if not (lowered := _lower(solution, overrun._replace(moment=moment), room)):
            break
        keys += lowered
    tasks = scope.budget.cpus if limit.basis is Basis.DEFAULT else 1
    each = math.ceil(moment.threads(solution.caps) / tasks)
    solution.steps.append(Step(overrun, keys, Grant(limit, each, scope)))
    return True


def _would_starve(solution: Solution, overrun: Overrun) -> bool:
    """Whether fitting the allocation leaves a GPU with next to no workers to feed it."""
    fitted = _fitted(overrun.moment, solution.caps, overrun.budget)
    return any(
        size.under(fitted) < min(size.amount, FEWEST_FEEDERS)
        for size, _ in overrun.moment.knobs(solution.caps)
        if not size.pool and size.process.role is Role.LOADER
        if any(above.body.on_gpu for above in size.process.lineage())
    )


def _lower(solution: Solution, overrun: Overrun, budget: CpuBudget) -> list[Hashable]:
    """Make one moment fit. Returns the keys of the counts that it lowered."""
    moment, caps = overrun.moment, solution.caps
    fitted = _fitted(moment, caps, budget)
    held = list(moment.knobs(fitted))
    lowered = {knob.key: knob for knob, _ in held if knob.under(fitted) < knob.under(caps)}
    for key, knob in lowered.items():
        copies = sum(count for other, count in held if other.key == key)
        solution.changes[key] = Change(knob, fitted[key], max(1, copies), budget)
        caps[key] = fitted[key]
    return list(lowered)


def _fitted(moment: Moment, before: Caps, budget: CpuBudget) -> Caps:
    """Pools shrink before groups do: one thread in each of many workers wastes least."""
    knobs = [knob for knob, _ in moment.knobs(before)]
    pools = [knob for knob in knobs if knob.pool]
    caps = before
    for pool in pools:
        caps = _capped(caps, [pool], _meant(pool))
    if caps != before and moment.threads(caps) <= budget.target:
        return caps
    if moment.threads(_capped(caps, pools, 1)) > budget.target:
        return _with_smaller_groups(moment, caps, budget.target)

    def on_own_cores(trial: Caps) -> bool:
        return (
            moment.threads(trial) <= budget.target and moment.threads(trial, True) <= budget.cores
        )

    width = _largest(caps, pools, on_own_cores)
    if budget.numa_nodes > 1:
        copies = sum(n for knob, n in moment.knobs(caps) if knob.pool and knob.under(caps) > 1)
        width = min(width, budget.threads_each(copies))
    return _capped(caps, pools, width)


def _meant(pool: Knob) -> int:
    """The size that a pool should have whatever else changes."""
    if any(above.role is Role.LOADER for above in pool.process.lineage()):
        return 1
    entry = pool.ignored()
    wanted = asked(entry) if entry and entry.why is not Why.OTHER_LIBRARY else None
    return wanted or pool.amount


def _with_smaller_groups(moment: Moment, caps: Caps, target: int) -> Caps:
    knobs = [knob for knob, _ in moment.knobs(caps)]
    pools = [knob for knob in knobs if knob.pool]
    tiers = _tiers(knob for knob in knobs if not knob.pool and not is_indivisible(knob.process))

    def fits(trial: Caps) -> bool:
        return moment.threads(trial) <= target

    if tiers:
        # The workers get one thread each. Their parents keep theirs, up to half of the CPUs.
        shrunk = {size.process for size in tiers[0][0]}
        caps = _capped(caps, [p for p in pools if shrunk.intersection(p.process.lineage())], 1)
        without = _capped(caps, tiers[0][0], 0)
        width = _largest(without, pools, lambda trial: moment.threads(trial) <= target // 2)
        caps = _capped(caps, pools, width)
    for sizes, floor in tiers:
        if not fits(_capped(caps, sizes, floor)):
            caps = _capped(caps, pools, 1)
        caps = _capped(caps, sizes, _largest(caps, sizes, fits, floor))
        if fits(caps):
            return caps
    return _capped(caps, pools, 1)


def _tiers(knobs: Iterable[Knob]) -> list[tuple[list[Knob], int]]:
    """The groups in the order in which they shrink, each lot with its smallest size."""
    lots: dict[tuple[int, int], list[Knob]] = {}
    for size in sorted(knobs, key=adjustability, reverse=True):
        if size.amount > 1 or size.process.role is Role.LOADER:
            lots.setdefault(adjustability(size), []).append(size)
    before_ranks = [lot for order, lot in lots.items() if order[0] > ADJUSTABILITY[Role.RANKS]]
    ranks = [lot for order, lot in lots.items() if order[0] <= ADJUSTABILITY[Role.RANKS]]
    loaders = [lot for lot in before_ranks if lot[0].process.role is Role.LOADER]
    return [
        *((lot, 1) for lot in before_ranks),
        *((lot, 0) for lot in loaders),
        *((lot, 1) for lot in ranks),
    ]


def _fit_memory(solution: Solution, root: Process) -> None:
    if not memory_of(root, solution.caps):
        return
    sizes = [size_knob(process) for process in root.walk() if process.count > 1]
    sizes = [size for size in sizes if not is_indivisible(size.process)]
    for size in sorted(sizes, key=adjustability, reverse=True):
        _fit_copies(solution, root, size)


def _fit_copies(solution: Solution, root: Process, size: Knob) -> None:
    memory, caps = memory_budget(size.process).bytes or math.inf, solution.caps

    def need(trial: Caps) -> int:
        return memory_of(root, trial, size.process)

    if need(caps) > max(memory, need(_capped(caps, [size], 1))):
        caps[size.key] = _largest(caps, [size], lambda trial: need(trial) <= memory)
        solution.changes[size.key] = Change(size, caps[size.key], size.process.starters, None)


def _capped(caps: Caps, knobs: Iterable[Knob], most: int) -> Caps:
    return {**caps, **{knob.key: most for knob in knobs if knob.under(caps) > most}}


def _largest(caps: Caps, knobs: list[Knob], fits: Callable[[Caps], bool], floor: int = 1) -> int:
    """The largest common cap on some knobs that fits, or else the floor."""
    low, high = floor, max((knob.under(caps) for knob in knobs), default=floor)
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if fits(_capped(caps, knobs, middle)) else (low, middle - 1)
    return low
