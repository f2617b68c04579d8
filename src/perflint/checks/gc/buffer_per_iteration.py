"""GC001: a buffer that could be reused is allocated on each pass of a hot loop."""

from collections.abc import Iterator

from perflint.checks.gc.common import call_into, churn, garbage_cost, hot_finding, unless_one_sweep
from perflint.checks.hotness import Heat, heat_of
from perflint.checks.process import Process
from perflint.checks.time_cost import time_cost
from perflint.core.cost import NOTICEABLE_SECONDS, Cost, Estimate
from perflint.core.events import Allocate
from perflint.core.finding import Finding
from perflint.core.rates import FRESH_BYTE
from perflint.core.units import format_bytes
from perflint.core.values import at_least

# From here the C allocator maps fresh pages for every request.
NOTEWORTHY_BYTES = 32 * 10**6


def check(root: Process) -> Iterator[Finding]:
    for process, event in root.every(Allocate):
        size = at_least(event.data.bytes)
        threshold = NOTEWORTHY_BYTES if event.costly_from is None else event.costly_from
        heat = heat_of(process, event.place) if event.reusable and size >= threshold else None
        if heat is None:
            continue
        what = f"a buffer of {format_bytes(size)}" if size else "a buffer"
        threaded = any(loop.threads is not None for loop in heat.loops)
        where = "once for each thread" if threaded else "once, above the loop,"
        yield hot_finding(
            "GC001",
            process,
            event,
            heat,
            message=f"{what} is allocated again on every {heat.unit}",
            label=event.data.size_note or "allocated here",
            cost=_cost(process, event, heat),
            arithmetic=churn(process, heat, event.data, "1 buffer"),
            advice=f"allocate it {where} and refill it in place",
        )


def _cost(process: Process, event: Allocate, heat: Heat) -> Cost:
    if event.costly_from == 0:
        cost = garbage_cost(process, event, heat, event.data)
        cost = unless_one_sweep(process, heat, event.data, cost)
        is_small = _is_for_one_item(process, event, heat)
        return cost._replace(least=max(cost.least, NOTICEABLE_SECONDS)) if is_small else cost
    size = Estimate.of(event.data.bytes, 0)
    each = size.times(FRESH_BYTE.estimate)
    if event.costly_from is None:  # huge pages hide it, where the system grants them
        each = Estimate(0, 0, each.high)
    return time_cost(process, event.place, heat, each)


def _is_for_one_item(process: Process, event: Allocate, heat: Heat) -> bool:
    """Whether a helper makes it for one item of an array, in serial code that no job calls.

    Reuse would mean a new argument for the helper, which only a known size justifies.
    """
    is_serial = all(loop.threads is None for loop in heat.loops)
    in_helper = heat.loop.over_data and bool(call_into(event, heat))
    return process.job.partial and is_serial and in_helper and not at_least(event.data.bytes)
