"""Keeps a run's series and its list of processes to a fixed size, however long it lasts."""

from collections import Counter
from collections.abc import Collection

from perflint.runs.record import Level, Point, Process, Run

MOST_POINTS = 400
MOST_FLOORS = 64
MOST_ENDED = 300


def add_point(points: list[Point], point: Point) -> None:
    """Points stay about evenly spaced: the last one absorbs new ones until it is as long."""
    if len(points) > MOST_POINTS // 2 and _is_short([p.time for p in points[-2:]], len(points)):
        points[-1] = _merged(points[-2].time, points[-1], point)
    else:
        points.append(point)
    if len(points) > MOST_POINTS:
        starts = [0.0, *(p.time for p in points[1::2])]
        pairs = zip(starts, points[::2], points[1::2], strict=False)
        points[:] = [*(_merged(*pair) for pair in pairs), *points[len(points) // 2 * 2 :]]


def add_floor(floors: list[Level], level: Level) -> None:
    ages = [floor.time - floors[0].time for floor in floors[-2:]]
    if len(floors) > MOST_FLOORS // 2 and _is_short(ages, len(floors)):
        floors[-1] = Level(level.time, min(level.bytes, floors[-1].bytes))
    else:
        floors.append(level)
    if len(floors) > MOST_FLOORS:
        pairs = zip(floors[::2], floors[1::2], strict=False)
        merged = [Level(b.time, min(a.bytes, b.bytes)) for a, b in pairs]
        floors[:] = [*merged, *floors[len(floors) // 2 * 2 :]]


def forget_ended(run: Run, alive: Collection[Process]) -> None:
    """Of the processes that have ended, the oldest of the commonest kind go first."""
    if len(run.processes) - len(alive) <= MOST_ENDED:
        return
    keep = {process.id for process in alive} | {process.parent for process in alive} | {run.killed}
    ended = sorted((p for p in run.processes if p.id not in keep), key=lambda p: -p.ended)
    newer: Counter[object] = Counter()
    ranks = {}
    for process in ended:
        kind = (process.role, process.label or process.name, tuple(process.stack[:1]))
        newer[kind] += 1
        ranks[process.id] = (newer[kind], -process.cpu)
    keep.update(sorted(ranks, key=ranks.__getitem__)[: MOST_ENDED * 3 // 4])
    run.processes = [process for process in run.processes if process.id in keep]


def _is_short(last_two: list[float], count: int) -> bool:
    return last_two[1] - last_two[0] < 0.9 * last_two[0] / (count - 1)


def _merged(start: float, first: Point, second: Point) -> Point:
    weight = (first.time - start) / max(second.time - start, 1e-9)

    def mean(name: str) -> float:
        return float(weight * getattr(first, name) + (1 - weight) * getattr(second, name))

    memory, processes = max(first.memory, second.memory), max(first.processes, second.processes)
    return Point(second.time, mean("demand"), mean("cpu"), mean("others"), memory, processes)
