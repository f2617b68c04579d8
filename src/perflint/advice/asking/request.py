"""The request that fits a job, or each container that it starts."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from perflint.advice.asking.cpus import FAR_LARGER, Given, cpus_for, tasks_of
from perflint.advice.asking.memory import memory_for
from perflint.advice.remarks import Remark
from perflint.advice.solver import Solution
from perflint.checks.process import Process
from perflint.checks.severity import why_elsewhere
from perflint.core.job import Role
from perflint.core.resources import Scheduler
from perflint.core.spans import Span
from perflint.core.units import plural
from perflint.core.values import Trait, number_of


class Request(NamedTuple):
    """For one node."""

    scheduler: Scheduler | None  # the one that the job is written for
    span: Span | None  # what starts the container, where the job is more than that
    cpus: float
    fills_node: bool
    tasks: int  # Slurm's, among which the CPUs are shared
    gpus: int
    gpu_option: str  # as the job asks for them now, if it does
    memory_bytes: int | None  # None: all that the node has
    shm_bytes: int
    variables: tuple[tuple[str, int], ...]
    given: Given
    remarks: tuple[Remark, ...]


def requests(solution: Solution, complete: bool) -> Iterator[Request]:
    """There is none for a job that this machine cannot hold."""
    root = solution.demand.root
    if why_elsewhere(root) or any(process.resources.runs_elsewhere for process in root.walk()):
        return
    for top in list(_allocated(root)) or [root]:
        if request := _request(top, solution, complete):
            yield request


def _allocated(process: Process) -> Iterator[Process]:
    if process.resources.scheduler:
        yield process
    else:
        for child in process.children:
            yield from _allocated(child)


def _request(top: Process, solution: Solution, complete: bool) -> Request | None:
    resources = top.resources
    cpus = cpus_for(top, solution, complete)
    if cpus is None or (not complete and cpus.amount <= 1):
        return None
    tasks = tasks_of(top, cpus.caps)
    count = cpus.amount if tasks == 1 else math.ceil(cpus.amount / tasks) * tasks
    if count > resources.hardware.logical_cpus:
        return None
    gpus, unused = _gpus(top, complete)
    memory = memory_for(top, cpus._replace(amount=count), gpus, complete)
    return Request(
        scheduler=resources.scheduler,
        span=top.group.span if top.group else None,
        cpus=count,
        fills_node=count > resources.hardware.logical_cpus - 1,
        tasks=tasks,
        gpus=gpus,
        gpu_option=resources.gpus.label if resources.gpus else "",
        memory_bytes=memory.bytes,
        shm_bytes=memory.shm_bytes,
        variables=cpus.variables,
        given=cpus.given,
        remarks=(*cpus.remarks, *unused, *memory.remarks),
    )


def _gpus(top: Process, complete: bool) -> tuple[int, list[Remark]]:
    """A number that the job asks for stays, since one process may spread over several GPUs."""
    own, present = top.resources.gpus, int(number_of(top.resources.gpu_count()) or 0)
    used = 0
    for process in top.walk():
        group = process.group
        if group and Trait.GPUS in group.count.value.origin.traits:
            return present, []
        unseen = not complete and process.role is Role.RANKS
        is_user = process.body.on_gpu or unseen or (group and group.per_gpu)
        if is_user and process.role not in (Role.LOADER, Role.THREADS):
            used = max(used, process.copies // max(1, top.copies))
    if own is None:
        return min(used, present if top.resources.hardware.gpus_known else used), []
    if complete and used and present >= FAR_LARGER * used:
        users = plural(used, "process uses", "processes use")
        text = f"{own.label} asks for {present} GPUs, and {users} them"
        return present, [
            Remark(own.span, f"{text}; ask for {used} unless it spreads its model or batch")
        ]
    return present, []
