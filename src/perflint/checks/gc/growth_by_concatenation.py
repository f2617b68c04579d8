"""GC004: a hot loop copies its whole accumulator in order to add to it."""

import math
from collections.abc import Iterator

from perflint.checks.budget import memory_budget
from perflint.checks.gc.common import Arithmetic, dwarfed, hot_finding
from perflint.checks.hotness import Heat, heat_of, repeating_loops
from perflint.checks.process import Process
from perflint.checks.time_cost import is_long, passes, time_cost
from perflint.core.cost import NOTICEABLE_SECONDS, Cost, Estimate
from perflint.core.events import Grow, LoopKind
from perflint.core.finding import Evidence, Finding
from perflint.core.rates import COPIED_BYTE
from perflint.core.units import format_bytes, format_count, plural
from perflint.core.values import at_least

# Where the code does not say: the samples of a batch, and the numbers of a wide output for each.
BATCH, WIDE = 32, 1024
NUMBER_BYTES = 4


def check(root: Process) -> Iterator[Finding]:
    for process, event in root.every(Grow):
        if heat := heat_of(process, event.place, among=event.carried_by):
            yield hot_finding(
                "GC004",
                process,
                event,
                heat,
                message=f"everything gathered so far is copied again on every {heat.unit}",
                label="the result is the next operand",
                arithmetic=_copied(process, event, heat),
                cost=_cost(process, event, heat),
                advice="append the pieces to a list, and join them once after the loop",
                alike=True,
                assumed=[event.guessed],
            )


def _cost(process: Process, event: Grow, heat: Heat) -> Cost:
    """On average, a pass copies half of all the pieces."""
    size = Estimate.of(event.piece.bytes if event.piece else None, 0)
    per_item = _restarts_for_each_item(process, event, heat)
    least, unsized = NOTICEABLE_SECONDS, "it grows with the square of the passes"
    if not size.is_bounded and event.width < math.inf:
        batched = heat.loop.kind is LoopKind.BATCHES or heat.loop.infers or event.width > 1
        samples = BATCH if batched else 1
        size = size._replace(likely=samples * event.width * NUMBER_BYTES)
        unsized = f"a piece has at most {plural(event.width, 'number')} for each sample"
    elif not size.is_bounded and is_long(process, event.place, heat) and not per_item:
        size, least = size._replace(likely=max(size.low, BATCH * WIDE * NUMBER_BYTES)), 0
        unsized += ", for pieces that nothing shows to be narrow"
    pieces = passes(process, event.place, heat).times(Estimate.exactly(0.5))
    each = size.times(pieces).times(COPIED_BYTE.estimate)
    whole = heat._replace(loops=repeating_loops(process, event.place))
    cost = time_cost(process, event.place, whole, each, least=least, unsized=unsized)
    # One piece for a whole loop of solves or files is a summary of them.
    inner = [what for what, at in heat.loop.heavy_work if at.loops[-1] not in event.place.loops]
    return dwarfed(cost, f"beside a loop with {inner[0]}") if inner and not size.low else cost


def _restarts_for_each_item(process: Process, event: Grow, heat: Heat) -> bool:
    """Whether it gathers the parts of one item of the data, such as the frames of one clip."""
    if heat.passes or heat.loop.kind is not LoopKind.PLAIN or heat.loop.infers:
        return False
    outer = (loop for loop in repeating_loops(process, event.place) if loop not in event.carried_by)
    return any(is_long(process, event.place, heat._replace(loops=(loop,))) for loop in outer)


def _copied(process: Process, event: Grow, heat: Heat) -> Arithmetic:
    memory, piece = memory_budget(process), at_least(event.piece.bytes) if event.piece else 0
    pieces = heat.passes * (heat.passes + 1) // 2 if heat.passes else 0
    if heat.passes:
        text = f"{format_count(heat.passes)} passes copy {format_count(pieces)} pieces"
        text += f" = {format_bytes(piece * pieces)}" if piece else ""
    else:
        text = "n passes copy n x n / 2 pieces" + (f" of {format_bytes(piece)}" if piece else "")
    return Evidence(piece * pieces or None, memory.bytes, "bytes"), text, memory.describe()
