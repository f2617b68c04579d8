"""Bounds the work of one run in steps, so that results never depend on the clock."""

from dataclasses import dataclass

from perflint.core.spans import Span

DEEPEST_CALL = 40
# A callee may use this share of what its caller has left, so that one deep call tree cannot starve
# the statements after it.
CALLEE_SHARE = 0.85
# A function that has cost this much over this many calls, and never showed anything, is dropped.
BARREN_STEPS, BARREN_CALLS = 1500, 4
SMALL_CALL = 40  # steps; such a helper is always followed, since values flow through it


@dataclass(slots=True)
class Record:
    function: object
    calls: int = 0
    steps: int = 0
    fruitful: bool = False
    running: int = 0


class Budget:
    def __init__(self, steps: int) -> None:
        self.steps = 0
        self.imported = 0  # the steps of imported modules, which each have a budget of their own
        self.limit = steps
        self.depth = 0
        self.exhausted = False
        self.first_refused: Span | None = None  # the first call that found no room
        self._records: dict[int, Record] = {}

    def functions(self) -> list[object]:
        """Every function that was called."""
        return [record.function for record in self._records.values()]

    def admit(self, function: object) -> Record | None:
        """The function's record, if there is room to follow a call to it."""
        if self.steps >= self.limit or self.depth >= DEEPEST_CALL:
            self.exhausted = True
            return None
        record = self._records.get(id(function))
        if record is None:
            record = self._records[id(function)] = Record(function)
        small = record.steps < SMALL_CALL * record.calls
        barren = record.calls >= BARREN_CALLS and record.steps >= BARREN_STEPS and not small
        return None if record.running > 3 or (barren and not record.fruitful) else record
