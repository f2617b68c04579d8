"""MEM005: forked workers end up with their own copies of many objects, or of a cache."""

from collections.abc import Iterator

from perflint.checks.copies import Copies, amount, copies_finding, judge, size_label
from perflint.checks.memory_demand import captured_by
from perflint.checks.process import Process
from perflint.core.cost import BULK, UNSIZED
from perflint.core.data import Data, DataKind
from perflint.core.events import Retain, Retained
from perflint.core.finding import Finding, Label
from perflint.core.job import Role, Transfer


def check(root: Process) -> Iterator[Finding]:
    for process in root.walk():
        if process.role in (Role.LOADER, Role.WORKERS, Role.RANKS) and process.copies:
            yield from _objects(process)
        if process.role in (Role.LOADER, Role.WORKERS):
            yield from _caches(process)


def _objects(process: Process) -> Iterator[Finding]:
    for capture in captured_by(process):
        data = capture.data
        if capture.transfer is not Transfer.REFERENCE_COUNTS or data.kind is DataKind.ARRAY:
            continue
        copies = Copies(process, data, process.copies + process.starters, process.starters)
        bulk = data.training_data and process.copies > 1
        if cost := judge(copies, BULK if bulk else UNSIZED):
            yield copies_finding(
                "MEM005",
                copies,
                cost,
                message=f"{copies.holders} copies {copies.name} by reading it{amount(copies)}",
                primary=Label(data.span, size_label(data, "many small objects")),
                advice=capture.remedy
                or "pack the records into 1 array, or 1 buffer of bytes with offsets",
                labels=[Label(capture.site, "a read writes each object's reference count")],
            )


def _caches(process: Process) -> Iterator[Finding]:
    for event in process.events(Retain):
        if event.what is not Retained.CACHE:
            continue
        data = event.data or Data(DataKind.OTHER, event.span)
        copies = Copies(process, data, process.copies)
        per_sample = process.role is Role.LOADER
        cost = judge(copies, BULK if per_sample else UNSIZED)
        if cost and process.copies > 1:
            yield copies_finding(
                "MEM005",
                copies,
                cost,
                message=f"{copies.holders} fills a cache of its own{amount(copies)}",
                primary=Label(event.span, size_label(data, "grows with every sample")),
                advice=event.remedy
                or "keep 1 cache: fill a shared array or mapped files before the workers start",
                labels=[Label(data.span, "the cache")],
            )
