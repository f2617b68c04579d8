"""The time that a repeated line loses, beside the other work of the same passes."""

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
    unsized: str = "it grows with a size that is not known",
) -> Cost:
    """`each` is the seconds lost each time, and `unsized` stands for them if they have no bound."""

    def passes_in(*loops: Loop) -> Estimate:
        return passes(process, place, heat._replace(loops=loops), doubt)

    def held_against(step: Loop) -> tuple[Estimate, float, float]:
        """What is lost in all, the work of one pass of a loop, and the number of those passes."""
        depth = heat.loops.index(step) + 1
        steps, within = passes_in(*heat.loops[:depth]), passes_in(*heat.loops[depth:])
        return each.times(within).times(steps), _work_of(process, step, place), steps.likely

    def dilution(step: Loop) -> float:
        lost, work, steps = held_against(step)
        return work * steps / lost.likely if lost.likely else 0

    # The pass is that of the innermost long loop, or of one inside it that does more beside.
    long = [loop for loop in heat.loops if passes_in(loop).likely >= FEWEST_HOT_PASSES]
    step = max(heat.loops[heat.loops.index(long[-1] if long else heat.loop) :], key=dilution)
    lost, work, steps = held_against(step)
    text = _about(each) + " each time" if each.is_bounded else unsized
    if each.is_bounded and heat.passes:
        text += f", {format_seconds(lost.likely)} in all"
    if work:
        where = "each pass" if step is heat.loops[-1] else "each pass of the loop around it"
        text += f", beside an estimated {format_seconds(work)} of work in {where}"
    if not heat.passes and passes_in(*heat.loops).likely < FEWEST_HOT_PASSES:
        text += "; nothing shows that the loop is long"
    return Cost(lost, work * steps, Unit.SECONDS, least, text)


def _about(seconds: Estimate) -> str:
    low, likely, high = map(format_seconds, seconds)
    return f"about {likely} ({low} to {high})" if seconds.low else f"at most {high}"


def _work_of(process: Process, loop: Loop, place: Place) -> float:
    """One pass's own work, and the tasks that it is known to hand to a pool."""
    # One operation on arrays of unknown size may be as small as what the line wastes.
    own = (work for work in process.body.work if not work.is_unsized)
    total = seconds_in(own, loop, place)
    for child in process.children:
        for _, inside in child.body.loops:
            served = inside.loops[-1]
            if len(inside.loops) == 1 and served.submitted and loop in served.submitted[1].loops:
                each = TASK.seconds + seconds_in(child.body.work, served, inside)
                total += at_least(served.submitted[0]) * each / max(1, child.count)
    return total
