"""GC006: something that is costly to set up is made again on each pass."""

from collections.abc import Iterator

from perflint.checks.gc.common import hoard_cost, hot_finding, pause
from perflint.checks.hotness import Heat, heat_of, repeating_loops
from perflint.checks.process import Process
from perflint.checks.time_cost import time_cost
from perflint.core.cost import UNSIZED, Cost
from perflint.core.events import Load, Rebuild
from perflint.core.finding import Finding
from perflint.core.rates import FORKED_POOL
from perflint.core.values import range_of
from perflint.core.work import Doubt

FEWEST_REBUILDS = 4


def check(root: Process) -> Iterator[Finding]:
    for process, event in root.every(Rebuild):
        if heat := heat_of(process, event.place) or _any_loop(process, event):
            yield hot_finding(
                "GC006",
                process,
                event,
                heat,
                message=f"{event.label or 'this'} is made again on every {heat.unit}",
                label="set up from nothing each time",
                arithmetic=pause(process, heat, "1 set-up"),
                advice="make it once, above the loop, and reuse it",
                cost=_cost(process, event, heat),
            )


def _cost(process: Process, event: Rebuild, heat: Heat) -> Cost:
    if not heat.certain and _may_differ(process, event):
        text = "none, if each pass loads another file"
        return time_cost(process, event.place, heat, UNSIZED, unsized=text)
    if event.leaks:
        piles_up = not process.job.partial or heat.certain
        return hoard_cost(process, piles_up, "each one stays in memory until the program ends")
    # An item of the data, such as a folder or a slide, is often worth a forked pool of its own.
    doubt = Doubt.ITEMS if event.rate is FORKED_POOL else Doubt.NONE
    return time_cost(process, event.place, heat, event.rate.estimate, doubt=doubt)


def _may_differ(process: Process, event: Rebuild) -> bool:
    """Whether it loads something that may be another file or model on each pass."""
    loads = (load for load in process.events(Load) if load.span == event.span)
    return any(load.varies_with or not load.data.source for load in loads)


def _any_loop(process: Process, event: Rebuild) -> Heat | None:
    loops = repeating_loops(process, event.place) if event.any_loop else ()
    most = 1.0
    for loop in loops:
        most *= range_of(loop.trips)[1]
    return Heat(loops[-1], loops, certain=False) if most >= FEWEST_REBUILDS else None
