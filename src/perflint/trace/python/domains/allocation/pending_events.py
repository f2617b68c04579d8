"""Something that a loop keeps from pass to pass, until it is known whether that does harm."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from perflint.core.events import Grow, LoopKind, Retain
from perflint.core.long_loops import LONG_LOOP
from perflint.core.values import Const, at_least
from perflint.trace.python.domains.data import networks
from perflint.trace.python.domains.data.arrays import Tape
from perflint.trace.python.domains.hotness import slow_passes
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import Obj
from perflint.trace.python.semantics.containers import exact_items
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@dataclass(slots=True, eq=False)
class Carried:
    """An event that later code in the same loop may show to be harmless."""

    event: Grow | Retain
    holder: object
    timeline: Timeline
    passes: list[Pass]
    tape: Tape | None = None  # of the accumulator itself
    added: Tape | None = None  # of what was added to it
    harmless: bool = False
    is_state: bool = False  # a recurrent model's, which each step is given by the one before
    records: tuple[Obj, ...] = ()  # those around the tensor, and the container's copies of them

    def is_under(self, record: Obj, key: Obj) -> bool:
        """Whether a key, a position or an attribute of a record may name the tensor."""
        if not any(record is each for each in self.records):
            return False
        if not isinstance(key, Const):
            return True
        slots = getattr(record, "entries", None) or getattr(record, "fields", None)
        slots = slots or dict(enumerate(exact_items(record) or ()))
        tape = getattr(slots.get(key.value), "tape", None)
        return tape is not None and tape in (self.tape, self.added)

    def is_leak(self, vm: Interpreter, lost_track: bool) -> bool:
        """Whether the loop steps through training or data, and is no unrolled sequence model."""
        if any(each.trains for each in self.passes):
            return not self._lasts_one_update(vm)
        if vm.partial:
            return False  # an unknown caller may have switched gradients off
        loops = [each.loop for each in self.passes]
        if any(loop.kind is LoopKind.BATCHES for loop in loops):
            return True
        # A sequence loss may reach backward() through code that we could not follow.
        is_long = any(loop.over_data or at_least(loop.trips) >= LONG_LOOP for loop in loops)
        # Where nothing is ever trained, no graph is of use however long the loop turns out to be.
        is_idle = not vm.process.trains and not networks.has_optimiser(vm)
        is_long |= is_idle and any(each.is_open_ended for each in self.passes)
        return is_long and not lost_track

    def _lasts_one_update(self, vm: Interpreter) -> bool:
        """Whether the spent graphs of a few micro-batches are kept, and dropped with their step."""
        updating, carrying = slow_passes.updating_loops(vm), self.event.carried_by
        are_parts = all(
            loop.kind is LoopKind.PLAIN
            and not (loop in updating or loop.over_data or at_least(loop.trips) >= LONG_LOOP)
            for loop in carrying
        )
        around = [loop for loop in self.event.place.loops if loop not in carrying]
        is_spent = self.added is not None and self.added.spent
        return is_spent and are_parts and bool(around) and around[-1] in updating
