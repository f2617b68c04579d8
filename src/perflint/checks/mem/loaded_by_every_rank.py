"""MEM003: every rank or worker loads the same bulk data into its own memory."""

from collections.abc import Iterator

from perflint.checks.copies import (
    Copies,
    amount,
    copies_finding,
    is_bulk,
    judge,
    may_be_several,
    size_label,
)
from perflint.checks.memory_demand import size_of
from perflint.checks.process import Process
from perflint.core.cost import BULK, UNSIZED, Estimate
from perflint.core.data import Data, DataKind
from perflint.core.events import Load, LoopKind
from perflint.core.finding import Finding, Label
from perflint.core.job import Role

# The other kinds are mostly checkpoints and settings.
_NOTEWORTHY_UNSIZED = (DataKind.ARRAY, DataKind.FRAME, DataKind.DATASET)


def check(root: Process) -> Iterator[Finding]:
    for process, event in root.every(Load):
        if process.role is Role.THREADS or not _is_repeated(event) or not may_be_several(process):
            continue
        data, parent = event.data, process.parent
        twice = parent is not None and any(e.span == event.span for e in parent.events(Load))
        in_parents = process.starters if twice else 0
        copies = Copies(process, data, process.copies + in_parents, in_parents)
        if cost := judge(copies, None if event.varies_with else _unsized(data)):
            yield copies_finding(
                "MEM003",
                copies,
                cost,
                message=f"{copies.holders} loads {copies.name} for itself{amount(copies)}",
                primary=Label(event.span, size_label(data, "read into private memory")),
                advice=event.remedy or data.remedy or _advice(data),
            )


def _is_repeated(event: Load) -> bool:
    """Whether every member that runs the body keeps the same data."""
    if not event.kept or event.data.varies or event.data.kind is DataKind.MEMORY_MAP:
        return False
    per_task = any(loop.kind is LoopKind.TASKS for loop in event.place.loops)
    return (not per_task or _is_one_large_file(event)) and not event.place.one_rank


def _is_one_large_file(event: Load) -> bool:
    """Whether all tasks read the same file of known size, and no member of an archive."""
    data = event.data
    is_named = bool(data.source) and "*" not in data.source and not event.varies_with
    # Deserialising it again for every task is GC002's to report.
    repeating = event.place.loops[event.place.rare_within :]
    again = any(loop.kind is LoopKind.TASKS for loop in repeating)
    return (
        is_named
        and not (again and event.deserialises)
        and size_of(data) > 0
        and not data.source.endswith(".npz")
    )


def _unsized(data: Data) -> Estimate | None:
    if data.kind is DataKind.MODEL:
        return None
    if is_bulk(data):
        return BULK
    return UNSIZED if data.kind in _NOTEWORTHY_UNSIZED else None


def _advice(data: Data) -> str:
    if data.kind is DataKind.MODEL:
        return "load the weights in 1 process and send them to the others, or straight to the GPU"
    return "keep 1 copy: map the file into memory, or give each process only its own shard"
