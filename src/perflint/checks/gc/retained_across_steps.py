"""GC005: something from every step stays in memory."""

from collections.abc import Iterator

from perflint.checks.budget import memory_budget
from perflint.checks.copies import memory_cost
from perflint.checks.gc.common import Arithmetic, hoard_cost, hot_finding, how_often
from perflint.checks.hotness import Heat, heat_of
from perflint.checks.labels import assumptions, related, safe_fixes
from perflint.checks.process import Process
from perflint.checks.time_cost import is_long
from perflint.core.cost import BULK, Estimate
from perflint.core.events import LoopKind, Retain, Retained
from perflint.core.finding import Evidence, Finding, Label, Severity
from perflint.core.units import format_bytes
from perflint.core.values import at_least

_GRAPHS = {
    Retained.AUTOGRAD: "its autograd graph and activations",
    Retained.SPENT_AUTOGRAD: "its autograd graph",
}
_SIZES = {
    Retained.AUTOGRAD: "memory grows by the activations of a forward pass each time",
    Retained.SPENT_AUTOGRAD: "memory grows by the nodes of a graph each time",
}


def check(root: Process) -> Iterator[Finding]:
    for process, event in root.every(Retain):
        if event.what is Retained.BATCHES:
            yield from _all_batches(process, event)
        elif event.what in _GRAPHS and (
            heat := heat_of(process, event.place, among=event.carried_by or None)
        ):
            yield hot_finding(
                "GC005",
                process,
                event,
                heat,
                message=f"a tensor is kept with {_GRAPHS[event.what]} on every {heat.unit}",
                label="holds the graph until the loop ends",
                arithmetic=_growth(process, heat),
                cost=hoard_cost(process, _piles_up(process, event, heat), _SIZES[event.what]),
                advice="keep .item() or .detach() of it",
                fix="detach it",
                alike=True,
            )


def _piles_up(process: Process, event: Retain, heat: Heat) -> bool:
    """A loop of unknown length that runs no network only goes through a graph that is there."""
    if event.what is Retained.SPENT_AUTOGRAD and all(loop.within_item for loop in heat.loops):
        return False  # the bare nodes of one batch's steps
    is_vague = not heat.passes and all(loop.kind is LoopKind.PLAIN for loop in heat.loops)
    within = (place.loops[-1] for _, place in process.body.loops if heat.loops[0] in place.loops)
    runs = any(loop.infers or loop.trains for loop in (*heat.loops, *within))
    return is_long(process, event.place, heat) and (runs or not is_vague)


def _growth(process: Process, heat: Heat) -> Arithmetic:
    memory = memory_budget(process)
    text = f"1 more graph {how_often(heat)}"
    if memory.bytes and heat.passes:
        each = memory.bytes / heat.passes / max(1, process.copies)
        text += f": anything over {format_bytes(each)} each will not fit"
    return Evidence(None, memory.bytes, "bytes"), text, memory.describe()


def _all_batches(process: Process, event: Retain) -> Iterator[Finding]:
    memory = memory_budget(process)
    size = at_least(event.data.bytes) if event.data else 0
    cost = memory_cost(process, Estimate(0, size, size) if size else BULK)
    if cost.severity is Severity.NOTE:
        return
    advice = event.remedy or "start the loader again when it ends: `while True: yield from loader`"
    labels = [Label(event.data.span, "the data")] if event.data else []
    yield Finding(
        code="GC005",
        severity=cost.severity,
        message=f"{event.label or 'this call'} keeps every batch that the loader yields",
        primary=Label(event.span, "saves the first epoch, and repeats it unshuffled"),
        related=related(event.span, labels),
        evidence=Evidence(size or None, memory.bytes, "bytes"),
        demand=format_bytes(size) if size else "1 whole epoch of decoded batches",
        budget=memory.describe(),
        advice=advice,
        assumptions=assumptions(process),
        fixes=safe_fixes(event, advice),
        cost=cost,
    )
