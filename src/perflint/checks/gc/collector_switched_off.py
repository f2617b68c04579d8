"""GC007: the collector is off for a long run, and nothing collects by hand."""

import math
from collections.abc import Iterator

from perflint.checks.budget import memory_budget
from perflint.checks.copies import memory_cost
from perflint.checks.hotness import FEWEST_HOT_PASSES, heat_of
from perflint.checks.labels import assumptions, related
from perflint.checks.overlap import compatible, group_of
from perflint.checks.process import Process
from perflint.core.cost import BULK, UNSIZED
from perflint.core.events import Collect, CollectorAction, LoopKind
from perflint.core.finding import Evidence, Finding, Label
from perflint.core.job import Role, Start
from perflint.core.work import passes_of

LONG_RUN_PASSES = 10_000
_MANUAL = (CollectorAction.FULL, CollectorAction.YOUNG)
_SWITCHES = (CollectorAction.DISABLE, CollectorAction.ENABLE)


def check(root: Process) -> Iterator[Finding]:
    for process, event in root.every(Collect):
        if event.action is CollectorAction.DISABLE:
            yield from _judged(process, event)


def _judged(process: Process, off: Collect) -> Iterator[Finding]:
    switches = [e for e in process.events(Collect) if e.action in _SWITCHES and e.time < off.time]
    before = [event for event in switches if compatible(event.place, off.place)]
    if before and before[-1].action is CollectorAction.DISABLE and off.place.arms:
        return  # it puts back a state that it saved
    if off.place.loops and any(_is_manual(e) for e in process.events(Collect)):
        return
    later = [e for e in process.events(Collect) if e.time > off.time]
    later = [event for event in later if compatible(event.place, off.place)]
    until = next((e.time for e in later if e.action is CollectorAction.ENABLE), math.inf)
    if any(_is_manual(e) and e.time < until for e in later) or _comes_and_goes(off, later, until):
        return
    threads = (child for child in process.children if child.role is Role.THREADS)
    if any(_is_manual(event) for thread in threads for event in thread.events(Collect)):
        return
    run = _long_run(process, off, until)
    if run is None:
        return
    heirs = [
        child
        for child in process.children
        if group_of(child).start is Start.FORK and off.time < group_of(child).begins < until
        if not any(e.action is CollectorAction.ENABLE for e in child.events(Collect))
    ]
    copies = max(1, process.copies) + max((child.copies for child in heirs), default=0)
    memory = memory_budget(process)
    labels = [run, *(Label(group_of(child).span, "forked with it off") for child in heirs)]
    where = f"in {copies} processes" if copies > 1 else "for the whole run"
    # The caller of a function that no job calls may switch it on again, or collect.
    cost = memory_cost(process, UNSIZED if process.job.partial and until == math.inf else BULK)
    yield Finding(
        code="GC007",
        severity=cost.severity,
        message="the collector is off for a long run, and nothing collects by hand",
        primary=Label(off.span, "switched off here"),
        related=related(off.span, labels),
        evidence=Evidence(None, memory.bytes, "bytes", copies),
        demand=f"garbage piles up {where}",
        budget=memory.describe(),
        advice=off.remedy or "remove this call, or collect by hand once in 1000 steps",
        assumptions=assumptions(process),
        cost=cost,
    )


def _is_manual(event: Collect) -> bool:
    return event.action in _MANUAL and bool(event.place.loops)


def _comes_and_goes(off: Collect, later: list[Collect], until: float) -> bool:
    """Whether the run's own loops switch it on again."""
    on = next((event for event in later if event.time == until), None)
    return on is not None and any(loop not in off.place.loops for loop in on.place.loops)


def _long_run(process: Process, off: Collect, until: float) -> Label | None:
    """A long loop that begins while the collector is off.

    If it is switched on again, the loop must be training or known to be long: a pause around a
    load or a timing is meant.
    """
    body = process.body
    for time, place in (*body.loops, *((event.time, event.place) for event in body.events)):
        if off.time < time < until and compatible(place, off.place):
            begun = [loop for loop in place.loops if loop not in off.place.loops]
            heat = heat_of(process, place, among=begun)
            trains = any(loop.kind in (LoopKind.EPOCHS, LoopKind.BATCHES) for loop in begun)
            if heat is None or passes_of(heat.loops, place).likely < FEWEST_HOT_PASSES:
                continue
            if until == math.inf or trains or (heat.passes or 0) >= LONG_RUN_PASSES:
                return Label(heat.loop.span, "runs with it off")
    for group in body.groups:
        if group.role is Role.LOADER and off.time < group.begins < until:
            return Label(group.span, "runs with it off")
    return None
