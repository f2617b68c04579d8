"""The memory and the /dev/shm that one allocation or container needs."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

from perflint.advice.asking.cpus import Cpus
from perflint.advice.remarks import Remark
from perflint.checks.knobs import Caps, size_knob
from perflint.checks.mem import shared_memory_too_small as shared
from perflint.checks.memory_demand import memory_of
from perflint.checks.overlap import crowds, group_of
from perflint.checks.process import Process, process_tree
from perflint.checks.registry import check_all
from perflint.core.finding import Severity
from perflint.core.hardware import GIB
from perflint.core.job import Role
from perflint.core.resources import Limit
from perflint.core.units import format_bytes
from perflint.core.values import Basis

# Allowances, since the source shows neither the libraries nor most of the data.
BYTES_PER_PROCESS = GIB
BYTES_PER_GPU_PROCESS = 4 * GIB
DATA_HEADROOM = 1.5
GRANTABLE = 0.9  # of a node; the system keeps the rest
FAR_LARGER = 4


class Memory(NamedTuple):
    bytes: int | None  # None: all that the node has
    shm_bytes: int
    remarks: tuple[Remark, ...] = ()


def memory_for(top: Process, cpus: Cpus, gpus: int, complete: bool) -> Memory:
    machine, own = top.resources.hardware, top.resources.memory
    copies = max(1, top.copies)
    node = min(filter(None, (machine.memory_bytes, machine.memory_limit_bytes)), default=math.inf)
    most = node * GRANTABLE / copies
    data = memory_of(top, cpus.caps) // max(1, top.count)
    known_shm, shm = _shm(top, cpus.caps, True), _shm(top, cpus.caps, False)
    shm += cpus.new_workers * shared.UNKNOWN_NEED_PER_WORKER
    allowance = _allowance(top, cpus.caps) + cpus.new_workers * BYTES_PER_PROCESS
    # CPUs and GPUs that are taken leave their share of the node's memory to nobody else.
    share = max(cpus.amount / machine.logical_cpus, gpus / max(1, machine.gpus)) * node * GRANTABLE
    estimate = data * DATA_HEADROOM + allowance + shm
    fitting = _whole(min(most, max(estimate, share if share < math.inf else 0)))
    remarks = []
    if own and own.amount and own.amount >= data + known_shm:
        if complete and own.amount >= FAR_LARGER * fitting:
            seen = (
                f"its data of known size is {format_bytes(data)}"
                if data
                else "it shows no bulk data"
            )
            text = f"{own.label} asks for {format_bytes(own.amount)}, and {seen}"
            remarks.append(Remark(own.span, f"{text}; `perflint watch` measures the peak"))
        fitting = int(own.amount)
    amount = _without_findings(top, fitting, most) if fitting >= data + known_shm else None
    return Memory(amount, _shm_to_ask(top, known_shm, shm, amount or most), tuple(remarks))


def _shm_to_ask(top: Process, known: int, wanted: int, memory: float) -> int:
    """It counts against the memory, so a guess takes half of that at most."""
    own = top.resources.shm
    enough = max(known, shared.CONTAINER_DEFAULT_BYTES + 1) if wanted else 0
    if own and own.amount and own.basis is not Basis.DEFAULT and own.amount >= enough:
        return int(own.amount)
    return max(math.ceil(known / GIB) * GIB, _whole(min(wanted, memory / 2))) if wanted else 0


def _shm(process: Process, caps: Caps, only_known: bool) -> int:
    """What one member's workers keep there at one time."""

    def of_group(child: Process) -> int:
        count, used = size_knob(child).under(caps), group_of(child).shm_bytes
        own = (used or 0) * count // max(1, child.count) * (1 if only_known else shared.HEADROOM)
        if not only_known and used is None and child.role is Role.LOADER:
            own = count * shared.UNKNOWN_NEED_PER_WORKER
        if not only_known and child.role is Role.RANKS and child.body.on_gpu and count > 1:
            own = max(own, GIB)  # for their collectives
        return own + count * _shm(child, caps, only_known)

    return max((sum(map(of_group, c.members)) for c in crowds(process.children)), default=0)


def _allowance(process: Process, caps: Caps) -> int:
    def of_group(child: Process) -> int:
        return size_knob(child).under(caps) * _allowance(child, caps)

    below = max((sum(map(of_group, c.members)) for c in crowds(process.children)), default=0)
    is_launcher = process.role is Role.COMMAND and not (process.group and process.group.language)
    if process.role is Role.THREADS or (is_launcher and below):
        return below
    on_gpu = process.body.on_gpu and process.role is not Role.LOADER
    return below + (BYTES_PER_GPU_PROCESS if on_gpu else BYTES_PER_PROCESS)


def _without_findings(top: Process, amount: int, most: float) -> int | None:
    """Copies that are small beside a node may be a warning beside a request."""
    on_the_node = _findings(top, None)
    while not _findings(top, Limit(amount, "the request")) <= on_the_node:
        if amount >= (larger := _whole(min(2 * amount, most))):
            return None
        amount = larger
    return amount


def _findings(top: Process, memory: Limit | None) -> set[object]:
    root = process_tree(top.job)
    twin = next(process for process in root.walk() if process.group is top.group)
    for process in twin.walk():
        process.resources = replace(process.resources, memory=memory)
    grave = (finding for finding in check_all(root) if finding.severity > Severity.NOTE)
    return {(finding.code, finding.primary.span, finding.severity) for finding in grave}


def _whole(size: float) -> int:
    return max(1, int(size // GIB)) * GIB
