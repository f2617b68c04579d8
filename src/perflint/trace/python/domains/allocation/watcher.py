"""Tells the domains that weigh memory what the interpreter stores and lets go."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from perflint.core.data import Data
from perflint.core.spans import Span
from perflint.core.values import Const, Value
from perflint.trace.python.domains.allocation import sample_caches
from perflint.trace.python.domains.allocation.accumulators import Accumulators
from perflint.trace.python.domains.data import live_heaps, records
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import Obj
from perflint.trace.python.semantics.containers import Dictionary

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class MemoryWatcher(Accumulators):
    def __init__(self, vm: Interpreter) -> None:
        super().__init__(vm)
        self._heaps = vm.state(live_heaps.Heaps)

    def setting_attribute(self, owner: Obj, name: str, value: Obj) -> None:
        self.escape(owner if name == "requires_grad" else value)
        self.overwrite(owner, Const(name), value)

    def defaulted(self, owner: Dictionary, key: Obj, value: Obj, span: Span) -> None:
        sample_caches.note_entry(self.vm, owner, key, value, span)

    def records_in(self, item: Obj, count: Value, passes: list[Pass], span: Span) -> Data | None:
        return records.records_in(self.vm, item, count, passes, span)

    def emptied(self, container: Obj) -> None:
        live_heaps.empty(self.vm, container)

    @contextmanager
    def first_pass_only(self) -> Iterator[None]:
        born = self.births.copy()
        yield
        for key in list(self.births):
            if key in born:
                self.vm.store.put(self.births, key, born[key])

    def statement_ended(self) -> None:
        if self._heaps.live:
            live_heaps.sweep(self.vm)
