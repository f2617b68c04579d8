"""MEM002: every rank builds a whole array with an entry for each edge or node."""

from collections.abc import Iterator

from perflint.checks.copies import Copies, amount, copies_finding, judge, may_be_several, size_label
from perflint.checks.memory_demand import size_of
from perflint.checks.process import Process
from perflint.core.cost import BULK, UNSIZED
from perflint.core.events import Allocate
from perflint.core.finding import Finding, Label
from perflint.core.units import plural

# With no size, a few bytes for each node are small beside the graph; a row of features is not.
WIDE_NODE_ROW = 64


def check(root: Process) -> Iterator[Finding]:
    for process in filter(may_be_several, root.walk()):
        arrays = {
            event.span: event
            for event in process.events(Allocate)
            if event.data.bytes_per_edge or event.data.bytes_per_node
            if not event.place.one_rank and not event.data.varies
        }
        for event in arrays.values():
            data = event.data
            copies = Copies(process, data, process.copies)
            peers = [other.data for other in arrays.values() if other is not event]
            beside = sum(size_of(p) for p in peers if size_of(p) <= 2 * size_of(data))
            heavy = bool(data.bytes_per_edge) or data.bytes_per_node >= WIDE_NODE_ROW
            unsized = BULK if heavy else UNSIZED
            cost = judge(copies, unsized, beside * process.copies, stock=data.stock)
            if cost is None:
                continue
            unit = "edge" if data.bytes_per_edge else "node"
            width = plural(data.bytes_per_edge or data.bytes_per_node, "byte")
            yield copies_finding(
                "MEM002",
                copies,
                cost,
                message=f"{copies.holders} builds an array over every {unit}{amount(copies)}",
                primary=Label(event.span, size_label(data, f"{width} for each {unit}")),
                advice="build it once in the parent and share it, or build only the rank's range",
                size_decides=not data.stock,
            )
