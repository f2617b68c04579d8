"""Judges avoidable copies of data against memory, in the same way for every rule."""

from collections.abc import Iterable
from typing import NamedTuple

from perflint.checks.budget import memory_budget
from perflint.checks.labels import assumptions, group_labels, related
from perflint.checks.memory_demand import memory_of, size_of
from perflint.checks.process import Process
from perflint.core.cost import UNSIZED, Cost, Estimate, Unit
from perflint.core.data import Data, DataKind
from perflint.core.finding import Evidence, Finding, Fix, Label, Severity
from perflint.core.job import Role
from perflint.core.units import format_bytes, plural
from perflint.core.values import range_of

# Where the memory is unknown, copies are judged as on a small server.
ASSUMED_MEMORY = 64 * 10**9


class Copies(NamedTuple):
    process: Process  # each of its members holds one
    data: Data
    number: int  # on the node; a lower bound
    in_parents: int = 0  # how many of those the members' parents hold

    @property
    def total(self) -> int:
        return self.number * size_of(self.data)

    @property
    def holders(self) -> str:
        """Such as "8 ranks", or "each rank" where their number is unknown."""
        nearest = self.process.multiplier()
        members = self.number - self.in_parents
        return f"each of {nearest.members(members)}" if members > 1 else f"each {nearest.noun}"

    @property
    def name(self) -> str:
        data = self.data
        return f"`{data.label or data.source}`" if data.label or data.source else f"the {data.kind}"


def may_be_several(process: Process) -> bool:
    """Whether a body is run by separate processes, of which there may be more than one."""
    groups = [above.group for above in process.lineage() if above.group]
    forked = [group for group in groups if group.role is not Role.THREADS]
    return any(range_of(group.count.value)[1] > 1 for group in forked)


def is_bulk(data: Data) -> bool:
    """Whether data is worth a warning even with no size."""
    return data.kind is DataKind.GRAPH or data.training_data


def memory_cost(process: Process, held: Estimate) -> Cost:
    """Bytes that are held without need. Memory of unknown size is never shown to overflow."""
    memory = memory_budget(process).bytes
    return Cost(held if memory else held._replace(low=0), memory or ASSUMED_MEMORY, Unit.BYTES)


def judge(
    copies: Copies, unsized: Estimate | None, beside: int = 0, stock: bool = False
) -> Cost | None:
    """The cost of some copies, or None where they are known to be too small for a word.

    `unsized` stands for data of unknown size. `beside` is bytes of other copies with the same
    cause. A `stock` graph stands in for larger ones, so it is never too small to matter.
    """
    process = copies.process
    total = max(copies.number, 2) * size_of(copies.data)
    cost = memory_cost(process, Estimate(total, total + beside, total + beside))
    if total and cost.severity > Severity.NOTE:
        # Where the job cannot fit, all that it holds is at stake.
        whole = memory_cost(process, Estimate.exactly(memory_of(process.lineage()[0], {}, process)))
        if cost.severity < whole.severity == Severity.ERROR:
            cost = whole
    elif unsized is not None and (stock or not total):
        cost = memory_cost(process, unsized)
    else:
        return None
    if copies.number < 2:  # there may be one copy, and so no waste
        cost = memory_cost(process, UNSIZED)
    return None if process.job.partial and cost.severity is Severity.NOTE else cost


def copies_finding(
    code: str,
    copies: Copies,
    cost: Cost,
    *,
    message: str,
    primary: Label,
    advice: str,
    labels: Iterable[Label] = (),
    fixes: tuple[Fix, ...] = (),
    size_decides: bool = True,
) -> Finding:
    process, data = copies.process, copies.data
    memory, size = memory_budget(process), size_of(data)
    known = copies.number > 1
    labels = [*labels, *group_labels(process), *memory.labels()]
    if size and known:
        advice += f"; that frees up to {format_bytes(copies.total - size)}"
    elif not size and data.source:
        advice += f'; to have it weighed, declare "{data.source}" under [tool.perflint.sizes]'
    return Finding(
        code=code,
        severity=cost.severity,
        message=message,
        primary=primary,
        related=related(primary.span, labels),
        evidence=Evidence(
            demand=copies.total if size and known else None,
            budget=memory.bytes,
            unit="bytes",
            copies=copies.number if known else None,
            bytes_per_copy=size or None,
        ),
        demand=_arithmetic(copies, memory.bytes, cost.severity),
        budget=memory.describe(),
        advice=advice,
        assumptions=assumptions(process, [data.bytes]),
        fixes=fixes,
        cost=cost,
        rests_on_machine=size_decides and bool(size) and memory.limit is None,
    )


def size_label(data: Data, fallback: str) -> str:
    size = size_of(data)
    if not size:
        return fallback
    if data.size_note.startswith(format_bytes(size)):
        return data.size_note
    return format_bytes(size) + (f" ({data.size_note})" if data.size_note else " each")


def amount(copies: Copies) -> str:
    """Such as ": 8 copies of 41.6 GB"; empty where either number is unknown."""
    size = size_of(copies.data)
    return f": {copies.number} copies of {format_bytes(size)}" if size and copies.number > 1 else ""


def _arithmetic(copies: Copies, memory: int | None, severity: Severity) -> str:
    size, count = size_of(copies.data), copies.number
    if count < 2:
        each = format_bytes(size) if size else "1 copy"
        return f"{each} in each {copies.process.multiplier().noun}; their number is not known"
    if not size:
        limit = f": anything over {format_bytes(memory / count)} will not fit" if memory else ""
        return f"{count} copies{limit}"
    holders = copies.process.multiplier().members(count - copies.in_parents)
    if copies.in_parents:
        holders = f"({holders} + {plural(copies.in_parents, 'parent')})"
    text = f"{holders} x {format_bytes(size)} = {format_bytes(copies.total)}"
    if memory is None:
        return text
    text += f" of {format_bytes(memory)}"
    if severity is Severity.ERROR and copies.total <= memory:
        whole = memory_of(copies.process.lineage()[0], {}, copies.process)
        text += f"; {format_bytes(whole)} with the job's other data"
    return text
