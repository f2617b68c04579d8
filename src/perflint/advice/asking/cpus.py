"""The CPUs that one allocation or container needs."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from perflint.advice.asking.under_use import feeding
from perflint.advice.remarks import Remark
from perflint.advice.solver import Solution
from perflint.checks.budget import CpuBudget, cpu_budget
from perflint.checks.knobs import CPU_COUNTS, Caps, size_knob
from perflint.checks.process import Process
from perflint.core.events import Compute, NativePool, SetThreads
from perflint.core.job import Role
from perflint.core.resources import Resources
from perflint.core.units import plural
from perflint.core.values import Basis, Value, ancestry, at_least

FAR_LARGER = 2  # times what the job can use, and by at least:
FEWEST_WASTED_CPUS = 4
FEWEST_FOR_A_GPU = 2  # the driver and the collectives have threads that no demand shows
_HELPERS = (Role.LOADER, Role.THREADS)
# These start the tasks that Slurm was asked for.
TASK_LAUNCHERS = ("srun", "mpirun", "mpiexec", "mpiexecjl")


class Given(Enum):
    """Which counts a request is sized for."""

    AS_WRITTEN = auto()
    KEPT = auto()  # as written, in place of the recommendations that would lower them
    RECOMMENDED = auto()


class Cpus(NamedTuple):
    amount: float
    given: Given
    caps: Caps
    new_workers: int = 0
    variables: tuple[tuple[str, int], ...] = ()  # they keep default pools from growing with it
    remarks: tuple[Remark, ...] = ()


def cpus_for(top: Process, solution: Solution, complete: bool) -> Cpus | None:
    """None where the machine cannot grant enough."""
    budget, machine = cpu_budget(top.resources), cpu_budget(Resources(top.resources.hardware))
    if budget is None or machine is None:
        return None
    caps, room = solution.caps, machine.target // max(1, top.copies)
    written, needed = _demand(top, solution, {}), _demand(top, solution, caps)
    given = Given.RECOMMENDED if solution.changes else Given.AS_WRITTEN
    follows = any(_follows(process, budget) for process in top.walk())
    if any(grant.scope.process in top.walk() for grant in solution.grants):
        pinned = {p.remedy.variable: at_least(p.threads, 1) for p in _default_pools(top)}
        limits = tuple((name, n) for name, n in pinned.items() if name and n == 1)
        return Cpus(needed, given, caps, variables=limits) if needed <= room else None
    if (
        not follows
        and budget.cpus < written <= room
        and _only_allocation_is_short(solution, machine)
    ):
        return Cpus(written, Given.KEPT if solution.changes else given, {})
    if not solution.fits or needed > budget.ceiling:
        return None
    feed = feeding(top, budget.target - needed)
    if feed is None and not follows:
        feed = feeding(top, room - needed)
    added, remarks = (feed.workers, [feed.note]) if feed else (0, [])
    on_gpus = max(p.copies * p.body.on_gpu for p in top.walk() if p.role not in _HELPERS)
    least = min(room, budget.target, FEWEST_FOR_A_GPU * on_gpus // max(1, top.copies))
    count: float = max(needed + added, least)
    if follows:
        count = budget.cpus if budget.limit else room
    elif budget.limit and count <= budget.ceiling:
        if complete and budget.cpus >= max(FAR_LARGER * count, count + FEWEST_WASTED_CPUS):
            asked = f"{budget.limit.label} asks for {plural(budget.cpus, 'CPU')}"
            remarks.append(Remark(budget.limit.span, f"{asked}, and the job can use {count}"))
        else:
            count = budget.cpus
    return Cpus(count, given, caps, added, remarks=tuple(remarks))


def tasks_of(top: Process, caps: Caps) -> int:
    """The Slurm tasks on the node."""
    sizes = [size_knob(p) for p in top.walk() if p.group and p.group.label in TASK_LAUNCHERS]
    lowered = [size.under(caps) for size in sizes if size.under(caps) < size.amount]
    return max(lowered or [top.resources.tasks, *(size.amount for size in sizes)])


def _demand(top: Process, solution: Solution, caps: Caps) -> int:
    """As if the scheduler did not confine each task to its share."""

    def threads(process: Process) -> int:
        return solution.demand.peak(process, caps).threads(caps)

    steps = (p for p in top.walk() if p.group and p.group.label == "srun")
    each = (threads(step) * size_knob(step).under(caps) * step.starters for step in steps)
    return max(1, threads(top), *each)


def _only_allocation_is_short(solution: Solution, machine: CpuBudget) -> bool:
    return all(
        change.budget
        and change.budget.limit
        and not change.merges
        and (change.knob.pool is None or change.knob.amount <= machine.cores)
        for change in solution.changes.values()
    )


def _follows(process: Process, budget: CpuBudget) -> bool:
    """Whether another request would change a count here, or would not reach this process."""
    group, limit = process.group, budget.limit
    own = process.resources.cpuset
    if own and own.basis is not Basis.DEFAULT and own.span != (limit and limit.span):
        return True

    def is_sized_by_cpus(value: Value) -> bool:
        places = (origin.span for origin in ancestry(value.origin))
        return bool(
            value.origin.traits & CPU_COUNTS or (limit and limit.span and limit.span in places)
        )

    if group and group.label not in TASK_LAUNCHERS and is_sized_by_cpus(group.count.value):
        return True
    return any(
        is_sized_by_cpus(pool.setting.value)
        or at_least(pool.threads) < at_least(pool.setting.value)
        if pool.setting
        else is_sized_by_cpus(pool.threads)
        for pool in _pools(process)
    )


def _default_pools(top: Process) -> Iterator[NativePool]:
    return (pool for process in top.walk() for pool in _pools(process) if pool.setting is None)


def _pools(process: Process) -> Iterator[NativePool]:
    work = (e for e in process.body.events if isinstance(e, Compute | SetThreads))
    return (event.pool for event in work if event.pool)
