"""The time that a repeated line loses, beside the other work of the same passes."""

from collections.abc import Collection

from perflint.checks.hotness import FEWEST_HOT_PASSES, Heat
from perflint.checks.process import Process
from perflint.core.cost import NOTICEABLE_SECONDS, Cost, Estimate, Unit
from perflint.core.events import Loop, Place
from perflint.core.rates import TASK
from perflint.core.units import format_seconds
from perflint.core.values import at_least
from perflint.core.work import Doubt, passes_of, seconds_in


def passes(process: Process, place: Place, heat: Heat, doubt: Doubt = Doubt.NONE) -> Estimate:
    """How often a hot line runs. An unseen caller may give a function's loops little to do."""
    if doubt is Doubt.NONE and process.job.partial and not heat.certain:
        doubt = Doubt.CALLER
    return passes_of(heat.loops, place, doubt)


def is_long(process: Process, place: Place, heat: Heat) -> bool:
    return passes(process, place, heat).likely >= FEWEST_HOT_PASSES


def time_cost(
    process: Process,
    place: Place,
    heat: Heat,
    each: Estimate,
    *,
    least: float = NOTICEABLE_SECONDS,
    doubt: Doubt = Doubt.NONE,
    apart_from: Collection[Loop] = (),
    unsized: str = "it grows with a size that is not known",
) -> Cost:
    """`each` is the seconds lost each time, and `unsized` stands for them if they have no bound.

    Work inside the loops `apart_from` is not counted beside them.
    """

    def passes_in(*loops: Loop) -> Estimate:
        return passes(process, place, heat._replace(loops=loops), doubt)

    long = [loop for loop in heat.loops if passes_in(loop).likely >= FEWEST_HOT_PASSES]
    step = long[-1] if long else heat.loop
    depth = heat.loops.index(step) + 1
    steps, within = passes_in(*heat.loops[:depth]), passes_in(*heat.loops[depth:])
    lost, work = each.times(within).times(steps), _work_of(process, step, place, apart_from)
    text = _about(each) + " each time" if each.is_bounded else unsized
    if each.is_bounded and heat.passes:
        text += f", {format_seconds(lost.likely)} in all"
    if work:
        where = "each pass" if step is heat.loops[-1] else "each pass of the loop around it"
        text += f", beside an estimated {format_seconds(work)} of work in {where}"
    if not heat.passes and steps.likely < FEWEST_HOT_PASSES:
        text += "; nothing shows that the loop is long"
    return Cost(lost, work * steps.likely, Unit.SECONDS, least, text)


def _about(seconds: Estimate) -> str:
    low, likely, high = map(format_seconds, seconds)
    return f"about {likely} ({low} to {high})" if seconds.low else f"at most {high}"


def _work_of(process: Process, loop: Loop, place: Place, apart_from: Collection[Loop]) -> float:
    """One pass's own work, and the tasks that it is known to hand to a pool."""
    excluded = set(apart_from) - {loop}
    # One operation on arrays of unknown size may be as small as what the line wastes.
    own = (w for w in process.body.work if not w.is_unsized and excluded.isdisjoint(w.place.loops))
    total = seconds_in(own, loop, place)
    for child in process.children:
        for _, inside in child.body.loops:
            served = inside.loops[-1]
            if len(inside.loops) == 1 and served.submitted and loop in served.submitted[1].loops:
                each = TASK.seconds + seconds_in(child.body.work, served, inside)
                total += at_least(served.submitted[0]) * each / max(1, child.count)
    return total
