"""The layouts that are worth a trial: those that fit the CPUs and the memory."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from perflint.runs.record import Run
from perflint.tune.knobs import Knob, Layout, Value, value_of

MEMORY_SHARE = 0.9
LOADER_WEIGHT = 0.75  # a loader's workers idle once they are ahead
SLACK = 0.5  # CPUs
MOST_PER_CPU = 4  # workers that mostly wait
LEAST_BUSY = 0.1


class Space:
    def __init__(self, knobs: Sequence[Knob], run: Run) -> None:
        self.knobs, self._run = knobs, run
        self._counts = [knob for knob in knobs if knob.is_count]
        self._values = {knob: self._values_of(knob) for knob in knobs}

    def first(self, most: int) -> list[Layout]:
        """Every value that the user asked for, each switch, and counts that are spread widely."""
        switches = [((k, v),) for k in self.knobs for v in k.choices if v != k.current]
        asked = [layout for layout in switches if layout[0][0].kind == "own"]
        others = [layout for layout in switches if layout not in asked and self.fits(layout)]
        combinations = product(*(self._values[knob] for knob in self._counts))
        grid = [
            self._layout(dict(zip(self._counts, values, strict=True))) for values in combinations
        ]
        fitting = [layout for layout in grid if layout and self.fits(layout)]
        # The likeliest comes first, and then whichever is least like those already chosen.
        full = min(self._run.cpus, max(map(self.demand, fitting), default=0)) / 2
        likely = [x for x in fitting if self.demand(x) >= full or self._is_step(x)]
        likely = likely if len(fitting) > most else list(fitting)
        chosen = sorted(likely, key=self._distance_from_fit)[:1]
        while len(chosen) < min(max(2, most - len(others)), len(likely)):
            chosen.append(
                max(likely, key=lambda x: min(self._distance(x, y) for y in [(), *chosen]))
            )
        if fitting and (smallest := min(fitting, key=self.size)) not in chosen:
            chosen.append(smallest)
        return [*asked, *chosen[:2], *others, *chosen[2:]]

    def neighbours(self, layout: Layout) -> Iterator[Layout]:
        """Those that differ by one step of one knob."""
        for knob in sorted(self.knobs, key=lambda knob: not knob.is_count):
            values = self._values[knob]
            at = values.index(value_of(knob, layout))
            for value in values[max(0, at - 1) : at + 2][::-1] if knob.is_count else values:
                other = self._layout({**dict(layout), knob: value})
                if other != layout and self.fits(other):
                    yield other

    def size(self, layout: Layout) -> tuple[float, int]:
        """The threads and processes that it starts, and then how much it changes."""
        return sum(self._units(knob, layout) for knob in self._counts), len(layout)

    def fits(self, layout: Layout) -> bool:
        run, changed = self._run, {knob.kind for knob, _ in layout}
        if "policy" in changed and all(
            value_of(knob, layout) == 1 for knob in self._counts if knob.kind == "threads"
        ):
            return False  # a single thread never waits for another
        if not any(knob.is_count for knob, _ in layout):
            return True
        added = sum(
            k.bytes_each * (self._units(k, layout) - self._units(k, ())) for k in self._counts
        )
        has_room = added <= 0 or run.memory + added <= MEMORY_SHARE * (run.memory_limit or math.inf)
        # Where even the least overruns the CPUs, as with more ranks than those, it still may run.
        least = self._layout({knob: self._values[knob][0] for knob in self._counts})
        return has_room and self.demand(layout) <= max(run.cpus + SLACK, self.demand(least))

    def demand(self, layout: Layout) -> float:
        """Busy threads. Pools of one process take turns, and so do the threads of its runtimes."""
        loads: dict[object, float] = {}
        for knob in self._counts:
            load = self._units(knob, layout) * max(knob.busy, LEAST_BUSY)
            if knob.kind == "loader":
                key, load = (knob.holder, "loader"), load * LOADER_WEIGHT
            elif knob.kind == "pool":
                key = (knob.workers, "work")
                load *= max((int(value_of(k, layout)) for k in self._inherited(knob)), default=1)
            else:
                key = (knob.holder, "work")
                load *= not any(knob in self._inherited(pool) for pool in self._counts)
            loads[key] = max(load, loads.get(key, 0))
        return sum(loads.values())

    def _inherited(self, pool: Knob) -> list[Knob]:
        """The thread counts that hold in a pool's workers."""
        return [
            knob
            for knob in self._counts
            if knob.kind == "threads" and pool.kind == "pool"
            if knob.holder in (pool.workers, pool.holder)
        ]

    def _units(self, knob: Knob, layout: Layout) -> float:
        """Its threads or workers on the whole node."""
        above = knob.holder.lineage() if knob.holder else []
        pools = (k for k in self._counts if k.kind == "pool" and k.workers in above)
        scale = math.prod(int(value_of(pool, layout)) / int(pool.current) for pool in pools)
        return int(value_of(knob, layout)) * knob.holders * scale

    def _values_of(self, knob: Knob) -> list[Value]:
        if not knob.is_count:
            return list(knob.choices)
        run, current = self._run, int(knob.current)
        in_pool = knob.holder is not None and knob.holder.role == "workers"
        share = max(1, int(run.cpus // (1 if in_pool else knob.holders)))
        cores = max(1, share * run.hardware.physical_cores // run.hardware.logical_cpus)
        most = share if knob.kind == "threads" else MOST_PER_CPU * share
        values = {knob.least, current // 2, share, cores, *(2**n for n in range(most.bit_length()))}
        values |= {share - 1} if knob.kind == "loader" else set()
        return [*sorted({current, *(value for value in values if knob.least <= value <= most)})]

    def _layout(self, values: Mapping[Knob, Value]) -> Layout:
        return tuple((k, values[k]) for k in self.knobs if values.get(k, k.current) != k.current)

    def _is_step(self, layout: Layout) -> bool:
        return len(layout) == 1 and layout in self.neighbours(())

    def _distance_from_fit(self, layout: Layout) -> tuple[float, float]:
        """What the plan would advise comes first: the least change that cures or helps."""
        feeds = any(k.kind == "loader" and int(v) > max(int(k.current), 1) for k, v in layout)
        is_crowded = self.demand(()) > self._run.cpus + SLACK
        return (
            abs(self._run.cpus - self.demand(layout)) if is_crowded else not feeds
        ), self._distance(layout, ())

    def _distance(self, first: Layout, second: Layout) -> float:
        pairs = ((int(value_of(k, first)), int(value_of(k, second))) for k in self._counts)
        return sum(abs(math.log((a + 0.5) / (b + 0.5))) for a, b in pairs)
