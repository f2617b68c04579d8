"""MEM004: bulk data is serialised into every worker, or into every task."""

from collections.abc import Iterator

from perflint.checks.copies import Copies, amount, copies_finding, is_bulk, judge, size_label
from perflint.checks.memory_demand import captured_by, size_of
from perflint.checks.process import Process
from perflint.core.cost import BULK, UNSIZED, Cost, Estimate, Unit
from perflint.core.data import DataKind
from perflint.core.finding import Finding, Label
from perflint.core.job import Capture, Transfer
from perflint.core.rates import PARSED_BYTE
from perflint.core.units import format_bytes, format_seconds

COSTLY_PER_TASK_BYTES = 50 * 10**6
_QUIET_UNSIZED = (DataKind.MODEL, DataKind.OTHER, DataKind.OBJECTS)


def check(root: Process) -> Iterator[Finding]:
    for process in root.walk():
        for capture in captured_by(process):
            if capture.transfer is not Transfer.REFERENCE_COUNTS and process.copies:
                yield from _judged(process, capture)


def _judged(process: Process, capture: Capture) -> Iterator[Finding]:
    data, size = capture.data, size_of(capture.data)
    copies = Copies(process, data, process.copies + process.starters, process.starters)
    unsized = None if data.kind in _QUIET_UNSIZED else UNSIZED
    bulk = is_bulk(data) and (process.copies > 1 or capture.transfer is Transfer.PER_TASK)
    cost = judge(copies, BULK if bulk else unsized)
    slow = capture.transfer is Transfer.PER_TASK and size >= COSTLY_PER_TASK_BYTES
    if slow:
        # How many tasks hold their copy at one time is not known, so it is never an error.
        cost = _sending(size)
    if cost is None:
        return
    if capture.transfer is Transfer.PER_TASK:
        weight = f" ({format_bytes(size)})" if size else ""
        message = f"{copies.name}{weight} is serialised again for every task"
        advice = "hand it to each worker 1 time, or let the workers map it from a file"
    else:
        message = f"{copies.name} is copied into {copies.holders}{amount(copies)}"
        advice = "keep 1 copy: put it in shared memory, or let the workers map it from a file"
    yield copies_finding(
        "MEM004",
        copies,
        cost,
        message=message,
        primary=Label(capture.site, "carries it to the workers"),
        advice=capture.remedy or advice,
        labels=[Label(data.span, size_label(data, "the data"))],
        size_decides=not slow,
    )


def _sending(size: int) -> Cost:
    """The parent sends the tasks one at a time, so no work of theirs hides this."""
    each = Estimate.exactly(size).times(PARSED_BYTE.estimate)
    return Cost(each, 0, Unit.SECONDS, text=f"about {format_seconds(each.likely)} for each task")
