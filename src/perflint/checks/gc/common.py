"""What every finding about a repeated line shows."""

import math
from collections.abc import Iterable

from perflint.checks.budget import cpu_budget, memory_budget
from perflint.checks.copies import memory_cost
from perflint.checks.hotness import FEWEST_HOT_PASSES, Heat
from perflint.checks.labels import assumptions, related, safe_fixes
from perflint.checks.process import Process
from perflint.checks.time_cost import time_cost
from perflint.core.cost import BULK, UNSIZED, Cost, Estimate
from perflint.core.data import Data
from perflint.core.events import Event, Loop, LoopKind
from perflint.core.finding import Evidence, Finding, Label
from perflint.core.rates import COPIED_BYTE, SMALL_ARRAY
from perflint.core.units import format_bytes, format_count, format_seconds, plural
from perflint.core.values import at_least, number_of, range_of

Arithmetic = tuple[Evidence, str, str]  # with the texts of the demand and the budget

# What an array of unknown size is taken to be: in a job, and in a function that no job calls.
DATA_SIZED_BYTES, ARGUMENT_SIZED_BYTES = 10**6, 10**3
SMALL_BYTES = 2**16


def hot_finding(
    code: str,
    process: Process,
    event: Event,
    heat: Heat,
    *,
    message: str,
    label: str,
    arithmetic: Arithmetic,
    cost: Cost,
    advice: str,
    labels: Iterable[Label] = (),
    assumed: Iterable[str] = (),
    fix: str = "",
    alike: bool = False,
) -> Finding:
    """Lines of one loop that are `alike` need the same advice, and are shown together."""
    advice = event.remedy or advice
    evidence, demand, budget = arithmetic
    return Finding(
        code=code,
        severity=cost.severity,
        message=message,
        primary=Label(event.span, label),
        related=related(event.span, [*labels, _loop_label(heat.loop), *call_into(event, heat)]),
        evidence=evidence,
        demand=demand,
        budget=budget,
        advice=advice,
        assumptions=(*assumptions(process), *filter(None, assumed)),
        cost=cost,
        cause=(heat.loop.span, *event.place.calls[-1:]) if alike else (),
        fixes=safe_fixes(event, fix or advice),
    )


def _loop_label(loop: Loop) -> Label:
    trips = number_of(loop.trips)
    return Label(loop.span, plural(trips, "pass", "passes") if trips else "repeats it")


def how_often(heat: Heat) -> str:
    total = f", {format_count(heat.passes)} times in all" if heat.passes else ""
    return f"on every {heat.unit}{total}"


def garbage_cost(process: Process, event: Event, heat: Heat, data: Data, arrays: int = 1) -> Cost:
    """Arrays that a tracing collector must clear. Any size adds up, given enough passes."""
    guess = ARGUMENT_SIZED_BYTES if process.job.partial else DATA_SIZED_BYTES
    one = SMALL_ARRAY.estimate.plus(Estimate.of(data.bytes, guess).times(COPIED_BYTE.estimate))
    each = one.times(Estimate.exactly(arrays))
    unsized = f"{format_seconds(arrays * SMALL_ARRAY.seconds)} each time, and more with the size"
    least = (FEWEST_HOT_PASSES - 0.5) * each.likely
    cost = time_cost(process, event.place, heat, each, least=least, unsized=unsized)
    if at_least(data.bytes) < SMALL_BYTES and (work := heavy_work_beside(event, heat)):
        return dwarfed(cost, f"beside {work}")
    return cost


def dwarfed(cost: Cost, reason: str) -> Cost:
    """A cost that no number of passes makes material."""
    return cost._replace(least=math.inf, text=f"{cost.text}; it is small {reason}")


def heavy_work_beside(event: Event, heat: Heat) -> str:
    """What dwarfs a small array, and is done whenever the line runs, or once for a few runs."""
    arms, runs = set(event.place.arms), 1.0
    for loop in reversed(heat.loops):
        for what, place in loop.heavy_work:
            if arms.issuperset(place.arms):
                return what
        runs *= range_of(loop.trips)[1]
        if runs >= FEWEST_HOT_PASSES:
            break
    return ""


def unless_one_sweep(process: Process, heat: Heat, data: Data, cost: Cost) -> Cost:
    """A function that no job calls, and that goes once through an array, may be given any."""
    loop = heat.loop
    is_plain = loop.kind is LoopKind.PLAIN and loop.threads is None and not loop.long
    is_unsized = not at_least(data.bytes) and not heat.passes and data.axes < 2
    if process.job.partial and heat.loops == (loop,) and loop.over_data and is_plain and is_unsized:
        return dwarfed(cost, "unless the array is large or the function is called often")
    return cost


def hoard_cost(process: Process, is_long: bool, text: str) -> Cost:
    """Memory that grows with every pass, which needs no size to do harm if the passes are many."""
    text += "" if is_long else "; nothing shows that the loop is long"
    return memory_cost(process, BULK if is_long else UNSIZED)._replace(text=text)


def churn(process: Process, heat: Heat, data: Data | None, what: str, times: int = 1) -> Arithmetic:
    """The bytes that each pass makes, beside the memory."""
    memory = memory_budget(process)
    size = at_least(data.bytes) * times if data else 0
    text = f"{format_bytes(size) if size else what} {how_often(heat)}"
    if size and heat.passes:
        text += f" = {format_bytes(size * heat.passes)}"
    if heat.threads > 1:
        text += f"; each collection stops {heat.threads} threads"
    elif process.copies > 1:
        text += f", in each of {process.multiplier().members(process.copies)}"
    return Evidence(size or None, memory.bytes, "bytes"), text, memory.describe()


def pause(process: Process, heat: Heat, what: str) -> Arithmetic:
    """Who waits while a line runs."""
    budget = cpu_budget(process.resources)
    waiting = max(1, process.copies) * heat.threads
    text = f"{what} {how_often(heat)}"
    if heat.threads > 1:
        text += f", and {heat.threads} threads wait for each"
    elif waiting > 1:
        text += f", in each of {process.multiplier().members(waiting)}"
    evidence = Evidence(waiting, budget.cpus if budget else None, "threads")
    return evidence, text, budget.describe() if budget else "the allocation is not known"


def call_into(event: Event, heat: Heat) -> list[Label]:
    """The call by which the loop reaches a line in a helper."""
    loop = heat.loop.span
    below = [c for c in event.place.calls if c.path == loop.path and c.line >= loop.line]
    nearest = min(below, key=lambda call: call.line, default=None)
    if nearest is None or (
        event.span.path == loop.path and loop.line <= event.span.line < nearest.line
    ):
        return []
    return [Label(nearest, "called from here")]
