"""Bounds the work of one run in steps, so that results never depend on the clock."""

from dataclasses import dataclass

from perflint.core.spans import Span

DEEPEST_CALL = 40
# A callee may use this share of what its caller has left, so that one deep call tree cannot starve
# the statements after it.
CALLEE_SHARE = 0.85
# A function that has cost this much over this many calls, and never showed anything, is dropped.
BARREN_STEPS, BARREN_CALLS = 1500, 4
# It is dropped sooner where one call is met again as another alternative, as among a registry's
# classes. Calls that certainly follow each other, such as those that merge configs, are not.
BARREN_STEPS_AT_SITE, BARREN_CALLS_AT_SITE = 300, 2
SMALL_CALL = 40  # steps; such a helper is always followed, since values flow through it


@dataclass(slots=True)
class Record:
    function: object
    arms: object = ()  # the undecided branches around its first call
    calls: int = 0
    steps: int = 0
    fruitful: bool = False
    running: int = 0

    def add(self, steps: int, fruitful: bool) -> None:
        self.calls += 1
        self.steps += steps
        self.fruitful |= fruitful

    def is_barren(self, steps: int, calls: int) -> bool:
        costly = self.steps >= max(steps, SMALL_CALL * self.calls)
        return self.calls >= calls and costly and not self.fruitful


class Budget:
    def __init__(self, steps: int) -> None:
        self.steps = 0
        self.imported = 0  # the steps of imported modules, which each have a budget of their own
        self.limit = steps
        self.depth = 0
        self.exhausted = False
        self.first_refused: Span | None = None  # the first call that found no room
        self._records: dict[int, Record] = {}
        self._at_sites: dict[tuple[int, Span], Record] = {}

    def functions(self) -> list[object]:
        """Every function that was called."""
        return [record.function for record in self._records.values()]

    def admit(self, function: object, site: Span, arms: object) -> tuple[Record, Record] | None:
        """The function's records, in all and at this site, if there is room to follow the call."""
        if self.steps >= self.limit or self.depth >= DEEPEST_CALL:
            self.exhausted, self.first_refused = True, self.first_refused or site
            return None
        record = self._records.get(id(function))
        if record is None:
            record = self._records[id(function)] = Record(function)
        here = self._at_sites.get((id(function), site))
        if here is None:
            here = self._at_sites[id(function), site] = Record(function, arms)
        if record.running > 3 or record.is_barren(BARREN_STEPS, BARREN_CALLS):
            return None
        is_alternative = arms != here.arms and not record.fruitful
        is_spent = is_alternative and here.is_barren(BARREN_STEPS_AT_SITE, BARREN_CALLS_AT_SITE)
        return None if is_spent else (record, here)
