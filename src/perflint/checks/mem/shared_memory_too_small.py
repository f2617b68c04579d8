"""MEM006: workers pass their batches through a /dev/shm that is too small."""

import math
from collections.abc import Iterator

from perflint.checks.budget import holders, source_of
from perflint.checks.labels import assumptions, group_labels, related
from perflint.checks.overlap import group_of
from perflint.checks.process import Process
from perflint.core.cost import BULK, UNSIZED, Cost, Estimate, Unit
from perflint.core.finding import Evidence, Finding, Label
from perflint.core.hardware import GIB
from perflint.core.job import Role
from perflint.core.resources import Limit
from perflint.core.units import format_bytes
from perflint.core.values import Basis

CONTAINER_DEFAULT_BYTES = 64 * 2**20
BATCHES_IN_FLIGHT = 2  # for each worker
HEADROOM = 2
UNKNOWN_NEED_PER_WORKER = GIB


def check(root: Process) -> Iterator[Finding]:
    for process in root.walk():
        if process.group is None or process.job.partial or not process.copies:
            continue
        machine = process.resources.hardware
        limit = process.resources.shm or Limit(
            machine.shm_bytes, source_of(machine), None, Basis.PROBED
        )
        used = process.group.shm_bytes
        if limit.amount is None or used == 0 or (used is None and process.role is not Role.LOADER):
            continue
        containers = holders(process, "shm")
        need = (used or 0) * process.starters // containers
        if need > limit.amount:
            held = Estimate.exactly(need)
        elif used is None and limit.amount <= CONTAINER_DEFAULT_BYTES:
            # The machine at hand may be a small container that only edits the code.
            at_hand = limit.basis is Basis.PROBED and machine.source == "probe"
            held = UNSIZED if at_hand else BULK
        else:
            continue
        cost = Cost(held, max(1, limit.amount), Unit.BYTES)
        yield _finding(process, limit, max(1, process.copies // containers), need, cost)


def _finding(process: Process, limit: Limit, workers: int, need: int, cost: Cost) -> Finding:
    group, size = group_of(process), int(limit.amount or 0)
    gibibytes = math.ceil((HEADROOM * need or workers * UNKNOWN_NEED_PER_WORKER) / GIB)
    remedy = limit.remedy.format(n=f"{gibibytes}g")
    labels = [Label(group.span, "its workers use /dev/shm"), *group_labels(process)]
    if limit.span is not None:
        labels.insert(0, Label(limit.span, f"{format_bytes(size)} of /dev/shm"))
    members, batches = process.members(workers), workers * BATCHES_IN_FLIGHT
    demand = f"{members} keep {format_bytes(need)} there"
    if not need:
        demand = f"{members} x {BATCHES_IN_FLIGHT} batches in flight"
        demand += f": a batch over {format_bytes(size / batches)} will not fit"
    return Finding(
        code="MEM006",
        severity=cost.severity,
        message=f"the data of {members} passes through {format_bytes(size)} of /dev/shm",
        primary=labels[0],
        related=related(labels[0].span, labels),
        evidence=Evidence(need or None, size, "bytes", workers, need // workers or None),
        demand=demand,
        budget=f"{format_bytes(size)} of /dev/shm ({limit.label})",
        advice=f"give it {gibibytes} GiB of /dev/shm" + (f": {remedy}" if remedy else ""),
        assumptions=assumptions(process),
        cost=cost,
        rests_on_machine=limit.basis is Basis.PROBED,
    )
