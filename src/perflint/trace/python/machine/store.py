"""All mutable state lives in Slots, so a branch or a child process can be run and then undone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Final, TypeAlias

MISSING: Final[Any] = object()


class Slots(dict[Any, Any]):
    """A dictionary that is read directly and written through the Store."""

    __slots__ = ("born", "keyed")

    def __init__(self, born: int, keyed: bool = False) -> None:
        self.born = born
        # Whether a key's absence means something, as in keyword arguments.
        self.keyed = keyed


# What a stretch of code wrote: for each place, its Slots and the value.
Writes: TypeAlias = dict[tuple[int, Any], tuple[Slots, Any]]
Checkpoint: TypeAlias = tuple[int, Writes]


class Store:
    def __init__(self) -> None:
        self._epoch = 0
        self._began = 0
        self.oldest_written = 0
        self._overwritten: Writes = {}

    def slots(self, keyed: bool = False) -> Slots:
        return Slots(self._epoch, keyed)

    def put(self, slots: Slots, key: Any, value: Any) -> None:
        """Write a value, or delete the key with MISSING."""
        born = slots.born
        if born < self.oldest_written:
            self.oldest_written = born
        # What was made inside the current trial cannot be seen outside it, and needs no undoing.
        if born < self._began and (place := (id(slots), key)) not in self._overwritten:
            self._overwritten[place] = (slots, slots.get(key, MISSING))
        if value is MISSING:
            slots.pop(key, None)
        else:
            slots[key] = value

    def watch(self) -> tuple[int, int]:
        """Begin to note whether anything that exists now is written. Pass the result to `wrote`."""
        self._epoch += 1
        before, self.oldest_written = self.oldest_written, self._epoch
        return before, self._epoch

    def wrote(self, mark: tuple[int, int]) -> bool:
        changed = self.oldest_written < mark[1]
        self.oldest_written = min(self.oldest_written, mark[0])
        return changed

    def begin(self) -> Checkpoint:
        """Every write from now on is undone by `undo`."""
        outer = self._began, self._overwritten
        self._epoch += 1
        self._began, self._overwritten = self._epoch, {}
        return outer

    def undo(self, outer: Checkpoint) -> Writes:
        """Returns what was written since the matching `begin`."""
        written: Writes = {}
        for place, (slots, before) in self._overwritten.items():
            key = place[1]
            after = slots.get(key, MISSING)
            if after is before:
                continue
            written[place] = (slots, after)
            if before is MISSING:
                del slots[key]
            else:
                slots[key] = before
        self._began, self._overwritten = outer
        return written

    @contextmanager
    def trial(self) -> Iterator[None]:
        """Undo every write on leaving."""
        outer = self.begin()
        try:
            yield
        finally:
            self.undo(outer)
