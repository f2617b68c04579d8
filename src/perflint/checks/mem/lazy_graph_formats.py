"""MEM001: every process builds its own index of a graph that it was given."""

from collections.abc import Iterator

from perflint.checks.copies import Copies, amount, copies_finding, judge, may_be_several, size_label
from perflint.checks.labels import safe_fixes
from perflint.checks.process import Process
from perflint.core.cost import BULK
from perflint.core.events import Materialize
from perflint.core.finding import Finding, Label


def check(root: Process) -> Iterator[Finding]:
    for process, event in root.every(Materialize):
        if event.place.one_rank or event.graph.varies or not may_be_several(process):
            continue
        copies = Copies(process, event.data, process.copies)
        stock = event.graph.stock or event.data.stock
        cost = judge(copies, BULK, stock=stock)
        if cost is None:
            continue
        advice = event.remedy or "build the graph's formats once, before the processes start"
        yield copies_finding(
            "MEM001",
            copies,
            cost,
            message=f"{copies.holders} builds its own index of the graph{amount(copies)}",
            primary=Label(event.span, size_label(event.data, "built on first use, privately")),
            advice=advice,
            labels=[Label(event.graph.span, "the graph")],
            fixes=safe_fixes(event, "build the formats before the processes start"),
            size_decides=not stock,
        )
