"""GC003: a full collection, or the emptying of a device's cache, runs in a hot loop."""

import math
from collections.abc import Iterator

from perflint.checks.gc.common import hot_finding, pause
from perflint.checks.hotness import FEWEST_HOT_PASSES, Heat, heat_of
from perflint.checks.process import Process
from perflint.checks.time_cost import time_cost
from perflint.core.cost import Cost, Estimate
from perflint.core.events import Collect, CollectorAction, Load, Loop, LoopKind, Rebuild
from perflint.core.finding import Finding, Label
from perflint.core.job import Role
from perflint.core.rates import COLLECTION, DEVICE_CACHE
from perflint.core.values import range_of
from perflint.core.work import SHORT_LOOP, Doubt

RARE_STEPS = 1000
_EFFECTS = {
    CollectorAction.FULL: "walks every live object",
    CollectorAction.DEVICE_CACHE: "waits for the device and frees what the next step needs",
}
_RATES = {CollectorAction.FULL: COLLECTION, CollectorAction.DEVICE_CACHE: DEVICE_CACHE}


def check(root: Process) -> Iterator[Finding]:
    for process in root.walk():
        by_loop: dict[object, list[tuple[Collect, Heat]]] = {}
        frozen = False
        for event in process.events(Collect):
            frozen |= event.action is CollectorAction.FREEZE
            if event.action not in _EFFECTS or (frozen and event.action is CollectorAction.FULL):
                continue
            if heat := _heat(process, event):
                by_loop.setdefault((heat.loop, event.place.calls), []).append((event, heat))
        for (event, heat), *others in by_loop.values():
            name = event.label or "a collection"
            each = max(_RATES[one.action] for one, _ in [(event, heat), *others]).estimate
            yield hot_finding(
                "GC003",
                process,
                event,
                heat,
                message=f"{name} runs on every {heat.unit}",
                label=_EFFECTS[event.action],
                arithmetic=pause(process, heat, "1 pause"),
                advice=f"remove it, or run it once in {RARE_STEPS} steps or once an epoch",
                labels=[Label(other.span, _EFFECTS[other.action]) for other, _ in others],
                cost=_cost(process, event, heat, each),
            )


def _cost(process: Process, event: Collect, heat: Heat, each: Estimate) -> Cost:
    """A loop over files, models or shards is taken to make few passes, each of them long."""
    if not heat.certain and _goes_through_a_shard(process, heat.loop):
        cost = time_cost(process, event.place, heat, each)
        text = "one pause for each shard, beside the work on all its records"
        return cost._replace(amount=each.times(Estimate(0, SHORT_LOOP, math.inf)), text=text)
    is_vague = not heat.certain or _streams_shards(process, heat)
    if is_vague and _is_coarse(process, heat.loop):
        alone = heat._replace(loops=(heat.loop,))
        return time_cost(process, event.place, alone, each, doubt=Doubt.ITEMS)
    return time_cost(process, event.place, heat, each)


def _heat(process: Process, event: Collect) -> Heat | None:
    """One collection for each task is small beside a task that fits a model."""
    loops = tuple(loop for loop in event.place.loops if not loop.waits)
    if process.role is not Role.LOADER:
        loops = tuple(loop for loop in loops if not _is_seldom(process, loop))
    return heat_of(process, event.place, among=loops)


def _is_seldom(process: Process, loop: Loop) -> bool:
    """Whether a worker's tasks are slow, or few are sent from a line that is not hot."""
    if loop.kind is not LoopKind.TASKS:
        return False
    if loop.is_slow or loop.submitted is None or process.parent is None:
        return loop.is_slow
    count, place = loop.submitted
    return range_of(count)[1] < FEWEST_HOT_PASSES and heat_of(process.parent, place) is None


def _streams_shards(process: Process, heat: Heat) -> bool:
    """Whether a loader's own loop holds another, and so makes many samples on each pass."""
    if process.role is not Role.LOADER or heat.loop.kind is not LoopKind.PLAIN:
        return False
    return any(heat.loop in place.loops[:-1] for _, place in process.body.loops)


def _goes_through_a_shard(process: Process, loop: Loop) -> bool:
    """Whether each pass holds a long loop, that yields items or follows the reading of a file."""
    if loop.trains or loop.infers:
        return False
    reads = any(loop in event.place.loops for event in process.events(Load))
    inner = (place.loops for _, place in process.body.loops if loop in place.loops[-2:-1])
    return any(
        (last.yields or (reads and not last.may_be_short))
        and range_of(last.trips)[1] >= FEWEST_HOT_PASSES
        for *_, last in inner
    )


def _is_coarse(process: Process, loop: Loop) -> bool:
    """Whether each pass reads a file, builds a model or starts processes."""
    places = [event.place for event in (*process.events(Load), *process.events(Rebuild))]
    places += [group.place for group in process.body.groups]
    return any(loop in place.loops for place in places)
