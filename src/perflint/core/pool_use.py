"""How long a native pool is really busy. One that idles nearly all the time does no harm."""

import math

from perflint.core.cost import MATERIAL_SHARE, NOTICEABLE_SECONDS, Cost, Estimate, Unit
from perflint.core.events import Compute, LoopKind, Place
from perflint.core.job import Body
from perflint.core.rates import THREADED_CALL
from perflint.core.work import seconds_in

START_UP_SECONDS = 0.005  # the least that a process takes to start, when it is forked
_OCCASIONAL = (LoopKind.EPOCHS, LoopKind.STRUCTURE)


def is_short_call(seconds: float) -> bool:
    """Whether a call is known to be shorter than a typical threaded one, and yet uses its pool."""
    return 0 < seconds < THREADED_CALL.seconds


def drop_idle_pools(body: Body) -> None:
    """Short calls that are a small share of a task, or of the process, count as one thread."""
    verdicts: dict[object, bool] = {}
    for event in body.events:
        if isinstance(event, Compute) and event.pool and is_short_call(event.seconds):
            key = (event.pool.runtime, event.place.loops, event.place.rare_within)
            if key not in verdicts:
                verdicts[key] = _is_in_passing(body, event.pool.runtime, event.place)
            if verdicts[key]:
                event.pool = None


def _is_in_passing(body: Body, runtime: str, place: Place) -> bool:
    if body.on_gpu and all(loop.kind in _OCCASIONAL for loop in place.loops[place.rare_within :]):
        return True
    tasks = [loop for loop in place.loops[place.rare_within :] if loop.kind is LoopKind.TASKS]
    scope = tasks[-1] if tasks else None
    # The GPU's work does not hide a call that each step waits for.
    host = [work for work in body.work if not work.on_device]
    own = (work for work in host if work.runtime == runtime)
    busy = seconds_in(own, scope, place, long=place.loops)
    total = seconds_in(host, scope, place, long=place.loops) + (0 if scope else START_UP_SECONDS)
    return busy < MATERIAL_SHARE * total


def busy_time(body: Body, runtime: str, place: Place) -> Cost:
    """How long a pool works in the whole run, beside what a GPU does while the pool idles."""
    own = [work for work in body.work if work.runtime == runtime]
    loops = {loop for work in own for loop in work.place.loops}
    busy = seconds_in(own, None, Place(), long=loops)
    in_steps = any(work.is_per_item for work in own)
    device = (work for work in body.work if work.on_device and not in_steps)
    beside = seconds_in(device, None, place)
    # A training step on the host may take any time, so few steps do not make a run brief.
    trains = any(work.seconds and loop.trains for work in own for loop in work.place.loops)
    least = 0 if trains and not body.on_gpu else NOTICEABLE_SECONDS
    return Cost(Estimate(0, busy, math.inf), beside, Unit.SECONDS, least)
