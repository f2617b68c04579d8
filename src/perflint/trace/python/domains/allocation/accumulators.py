"""What a loop carries from one pass to the next: growth, autograd graphs and buffers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.data import DataKind
from perflint.core.events import Allocate, Grow, Loop, LoopKind, Place, Retain, Retained
from perflint.core.long_loops import LONG_LOOP
from perflint.core.spans import Span
from perflint.core.values import Const
from perflint.trace.python.domains.allocation import (
    accumulator_idioms,
    accumulator_uses,
    frame_growth,
    held_tensors,
    recurrent_state,
    sample_caches,
)
from perflint.trace.python.domains.allocation.growth import Growth
from perflint.trace.python.domains.allocation.pending_events import Carried
from perflint.trace.python.domains.data import live_heaps, loading, records, tensors
from perflint.trace.python.domains.data.arrays import Array, Tape, arrays_in
from perflint.trace.python.domains.data.autograd import Autograd
from perflint.trace.python.domains.hotness import rare_branches
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import NONE, Either, Obj, Object, integer
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.containers import (
    ANY_LENGTH,
    Dictionary,
    Sequence,
    SliceKey,
    exact_items,
)
from perflint.trace.python.semantics.passes import passes_since, repetitions

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

DEEPEST_WRAPPING = 3


class Accumulators:
    def __init__(self, vm: Interpreter) -> None:
        self.vm = vm
        # For each variable, the loops around the statement that last gave it a fresh value.
        self.births = vm.store.slots()
        self._carried: list[Carried] = []
        self.has_buffers = False  # a large one was allocated, and may be reusable
        # Where each container last lost items, and whether it lost them all.
        self._trims: dict[object, tuple[Place, bool]] = {}
        self._lost_track = False  # backward() was called on a value of unknown descent
        self._growth = Growth(vm, self)

    def escape(self, *values: Obj) -> None:
        """Something keeps values beyond this pass, so their buffers cannot be reused."""
        if not self.has_buffers:
            return
        level = [value for value in values if isinstance(value, Object)]
        for _ in range(DEEPEST_WRAPPING + 1):
            for each in level:
                if isinstance(each, Array) and isinstance(each.source, Allocate):
                    each.source.reusable = False
            level = [part for each in level for part in each.parts() if isinstance(part, Object)]

    def store(self, target: Sequence, item: Obj, span: Span, site: Span | None) -> Obj:
        """An item goes into a list. Returns the item as the list holds it."""
        if not self.vm.passes:
            return item
        self.escape(item)
        if target.kind == "window":
            return item
        passes = passes_since(self.vm, target.born)
        if isinstance(item, Array):
            if item.data is not None:
                self._gather(target, item)
            return self._hold(target, item, span, site, passes)
        # No one edit would detach all the values of a record.
        return self._hold_record(target, item, span, passes)

    def _hold_record(self, holder: object, record: Obj, span: Span, passes: list[Pass]) -> Obj:
        known = len(self._carried)
        held = held_tensors.with_held(
            self.vm, record, lambda part: self._hold(holder, part, span, None, passes)
        )
        for carried in self._carried[known:]:
            carried.records = (*held_tensors.nested_in(record), *held_tensors.nested_in(held))
        return held

    def overwrite(self, record: Obj, key: Obj, value: Obj) -> None:
        """A record that is kept may still have its tensor replaced by a number."""
        if isinstance(value, Array) and value.tape:
            return
        for carried in self._carried:
            if carried.is_under(record, key):
                self._shorten(carried, self.vm.timeline.place, empties=True)

    def _gather(self, target: Dictionary | Sequence, piece: Array) -> None:
        """A container may get every file of a folder, unless the loop skips, stops or trims."""
        vm, passes = self.vm, passes_since(self.vm, target.born)

        def settle() -> None:
            if passes[0].loop.trips is ANY_LENGTH and target not in self._trims:
                loading.weigh_as_folder(vm, piece)

        if len(passes) == 1 and len(vm.timeline.place.arms) == passes[0].arms:
            passes[0].at_end.append(settle)

    def _hold(
        self, holder: object, item: Array, span: Span, site: Span | None, passes: list[Pass]
    ) -> Array:
        if item.tape is None or accumulator_idioms.is_capped(self.vm, LONG_LOOP):
            return item
        held = item.view()
        held.tape = Tape((item.tape,), item.tape.spent)
        self._retain(holder, passes, item, held, span, site)
        return held

    def store_at(self, owner: Obj, key: Obj, value: Obj, span: Span) -> Obj:
        """`owner[key] = value`. Returns the value as the container holds it."""
        vm = self.vm
        if isinstance(owner, Array):
            if isinstance(key, SliceKey) and exact_items(value) == ():
                live_heaps.empty(vm, owner)
            if passes := frame_growth.growing_passes(vm, owner, key):
                around = tuple(each.loop for each in passes)
                vm.timeline.emit(Grow(span=span, remedy=frame_growth.REMEDY, carried_by=around))
            if vm.passes and isinstance(value, Array):
                self._fill(owner, value, span)
        if not vm.passes or not isinstance(owner, Dictionary | Sequence):
            return value
        self.escape(value)
        self.overwrite(owner, key, value)
        if isinstance(owner, Sequence) and integer(key) == -1 and not getattr(value, "tape", None):
            self._reset(owner)  # what was just appended is replaced
        if sample_caches.note_entry(vm, owner, key, value, span):
            return value
        if isinstance(key, Const):
            return value
        if isinstance(value, Array) and value.data is not None:
            self._gather(owner, value)
        passes = [each for each in passes_since(vm, owner.born) if not each.unrolled]
        if (
            isinstance(owner, Dictionary)
            and owner.data is None
            and passes
            and not accumulator_idioms.is_tally(vm, passes[-1], value)
        ):
            owner.data = records.records_in(vm, value, repetitions(vm, passes), passes, span)
        return self.keep_under(owner, key, value, span)

    def keep_under(self, owner: Dictionary | Sequence, key: Obj, value: Obj, span: Span) -> Obj:
        """A key that counts the steps is a new one each time; any other may come round again."""
        passes = [each for each in passes_since(self.vm, owner.born) if not each.unrolled]
        if not held_tensors.has_graph(value):
            if value is NONE:
                self.trim(owner)
            elif held_tensors.is_same_key(owner, key):
                self._reset(owner)  # what this step stored is replaced
            return value
        counted = held_tensors.counted_by(self.vm, key, passes)
        return self._hold_record(owner, value, span, counted) if counted else value

    def _fill(self, table: Array, value: Array, span: Span) -> None:
        """A tensor that is written into another ties its graph to that one."""
        is_table = table.kind is DataKind.TENSOR and table.is_blank and not table.member
        if is_table and value.tape is not None and self.vm.process.own(Autograd).is_enabled:
            table.tape = Tape((value.tape, *filter(None, [table.tape])), value.tape.spent)
            self._retain(table, passes_since(self.vm, table.born), value, table, span, None)

    def unless_trimmed(self, event: Grow | Retain, holder: object, passes: list[Pass]) -> None:
        """Emit an event that is withdrawn if items ever leave its container."""
        self._carry(Carried(event, holder, self.vm.timeline, passes))

    def trim(self, container: object, empties: bool = False) -> None:
        """Items leave a container, so it is a window and not a hoard."""
        if self.vm.passes:
            self._trims[container] = (self.vm.timeline.place, empties)
        self._reset(container, empties)

    def cut(self, tape: object) -> None:
        """A tensor leaves the autograd graph in place."""
        for carried in self._carried if tape else ():
            if tape in (carried.tape, carried.added):
                self._shorten(carried, self.vm.timeline.place, empties=True)

    def hand_over(self, value: Obj) -> None:
        """A value goes to code that may well call backward() on it."""
        pending = [
            a.tape for a in arrays_in(value.parts() if isinstance(value, Dictionary) else [value])
        ]
        reached: set[Tape] = set()
        while pending and self._carried:
            if (tape := pending.pop()) is not None and tape not in reached:
                reached.add(tape)
                pending += tape.parents
        for carried in self._carried:
            if carried.tape in reached and not (carried.added and carried.added.spent):
                carried.harmless |= not carried.is_state

    def back_propagated(self, reached: set[Tape]) -> None:
        self._lost_track |= not reached
        loops = self.vm.timeline.place.loops
        if not reached and not any(loop.kind is LoopKind.BATCHES for loop in loops):
            # One backward() for a whole pass over the data is what those graphs were kept for.
            for carried in self._carried:
                ended = not any(each.loop in loops for each in carried.passes)
                carried.harmless |= ended and carried.added is not None and not carried.added.spent
        # A record is kept for a later backward() if any of its values is.
        used = {carried.event.span for carried in self._carried if carried.tape in reached}
        for carried in self._carried:
            if carried.is_state:
                # A second backward() through the same graph fails unless the first one kept it.
                within = any(each.loop in loops for each in carried.passes)
                carried.harmless |= not (within and recurrent_state.retains_graph(self.vm))
            else:
                carried.harmless |= carried.event.span in used

    def assigning(self, target: syntax.Expr, expression: syntax.Expr, value: Obj) -> None:
        vm, path = self.vm, queries.path_of(target)
        if path is None and vm.passes and isinstance(target, syntax.Display):
            # out, (h, c) = lstm(x, (h, c))
            return None if self._carry_state(target, expression, value) else self.note_item(target)
        if path is None or (not vm.passes and len(path) > 2):
            return None
        holder = self.holder_of(path)
        if vm.passes:
            self._rebinding(target, expression, value)
        if isinstance(value, Either):  # new if total is None else join(total, new)
            value = next((a for a in arrays_in([value], 1) if a.joins), value)
        if vm.passes and isinstance(value, Array):
            if value.joins and self._growth.note_join(target, path, expression, value):
                return None
            if value.tape and self._summing(target, path, expression, value):
                return None
        if vm.passes and self._growth.note_joins_in(path, expression, value):
            return None
        if vm.passes and (
            accumulator_uses.tidies(expression, path)
            or self._carry_state(target, expression, value)
            or self._lengthening(path, expression, value)
        ):
            return None
        if self._carried:
            self._reset(holder)
            if vm.passes and isinstance(value, Sequence) and not value.content.items:
                self._reset(vm.evaluate(target))  # a new list takes the place of the full one
        return self._renew(path)

    def _lengthening(self, path: queries.Path, expression: syntax.Expr, value: Obj) -> bool:
        """Whether a list is replaced by a longer one, which then holds what was added."""
        vm, holder = self.vm, self.holder_of(path)
        if not isinstance(value, Sequence) or not accumulator_uses.lengthens(
            vm.frame.body, expression, path
        ):
            return False
        span, passes = vm.span(expression.at), self.carrying(holder)

        def hold(part: Array) -> Array:
            return self._hold(holder, part, span, None, passes)

        items = tuple(held_tensors.with_held(vm, item, hold) for item in value.content.items)
        value.replace(vm, value.content._replace(items=items))
        return True

    def _summing(
        self, target: syntax.Expr, path: queries.Path, expression: syntax.Expr, value: Array
    ) -> bool:
        """Whether a tensor with a graph is a running total or average."""
        mentions = queries.reads((expression,), path) or accumulator_uses.looks_up(expression, path)
        if mentions and (added := accumulator_idioms.addend(expression, mentions[0], value)):
            self.adding(target, *added, value)
            return True
        if not (mentions and value.tape and accumulator_idioms.is_operand(expression, path)):
            return False
        whole, term = self.vm.span((*target.at[:2], *expression.at[2:])), value.view()
        holder, value.tape = self.holder_of(path), Tape((value.tape,), value.tape.spent)
        self._retain(holder, self.carrying(holder), term, value, whole, None)
        return True

    def note_item(self, target: syntax.Expr) -> None:
        """A loop's own variables are new on every pass."""
        for part in queries.walk(target):
            if isinstance(part, syntax.Name) and self.vm.passes:
                self._renew((part.name,))

    def _renew(self, path: queries.Path) -> None:
        vm, holder = self.vm, self.holder_of(path)
        if (vm.passes and queries.may_accumulate(vm.frame.body, path)) or holder in self.births:
            oldest = vm.store.oldest_written  # this is our bookkeeping, and no effect of the code's
            vm.store.put(self.births, holder, vm.timeline.place.loops)
            vm.store.oldest_written = oldest

    def _carry_state(self, target: syntax.Expr, call: syntax.Expr, value: Obj) -> bool:
        """`out, state = model(batch, state)` chains the graphs of all the steps."""
        vm, path = self.vm, recurrent_state.state_of(target, call)
        state = next((each for each in arrays_in([value]) if each.tape), None) if path else None
        if path is None or state is None:
            return False
        holder = self.holder_of(path)
        passes = self.carrying(holder)
        if not passes or not recurrent_state.is_never_cut(vm, target, call, passes):
            return False
        event = Retain(
            span=vm.span(call.at),
            what=Retained.AUTOGRAD,
            carried_by=tuple(each.loop for each in passes),
            remedy=recurrent_state.REMEDY,
        )
        self._carry(Carried(event, holder, vm.timeline, passes, state.tape, is_state=True))
        return True

    def _rebinding(self, target: syntax.Expr, expression: syntax.Expr, value: Obj) -> None:
        vm = self.vm
        rare_branches.note_default(vm, target, expression, value)
        if self.has_buffers and accumulator_uses.outlives_pass(vm, target, expression, value):
            self.escape(value)
        if isinstance(target, syntax.Name) and queries.called_name(expression) == "float":
            for before in arrays_in([vm.frame.scope.names.get(target.name, value)], 0):
                tensors.release(vm, before)

    def adding(self, target: syntax.Expr, expression: syntax.Expr, term: Obj, total: Obj) -> None:
        """`target += term`."""
        path = queries.path_of(target)
        if path and isinstance(term, Array) and term.tape and isinstance(total, Array):
            if not term.tape.spent and held_tensors.is_back_propagated(self.vm.frame.body, path):
                return
            holder, span = self.holder_of(path), self.vm.span(expression.at)
            whole = self.vm.span((*target.at[:2], *expression.at[2:]))
            self._retain(holder, self.carrying(holder), term, total, whole, span)

    def finish(self) -> None:
        """Drop what turned out to be harmless."""
        for carried in self._carried:
            event = carried.event
            if isinstance(event, Retain) and carried.added is not None:
                event.what = Retained.SPENT_AUTOGRAD if carried.added.spent else Retained.AUTOGRAD
                carried.harmless |= not carried.is_leak(self.vm, self._lost_track)
            if carried.is_state and not any(each.trains for each in carried.passes):
                over_batches = any(loop.kind is LoopKind.BATCHES for loop in event.carried_by)
                carried.harmless |= self.vm.partial or not over_batches
            if isinstance(event, Grow):
                carried.harmless |= self._growth.is_generation(event, carried.passes)
            if carried.harmless:
                carried.timeline.body.events.remove(event)
        self._carried = []

    def holder_of(self, path: queries.Path) -> object:
        """What identifies a variable: its scope or owning object, and its name."""
        scope = self.vm.frame.scope
        if len(path) == 1:
            return (scope.outer.get(path[0], scope) if scope.outer else scope, path)
        owner = scope.names.get(path[0])
        return (owner if isinstance(owner, Object) else scope, path[1:])

    def carrying(self, holder: object) -> list[Pass]:
        """The running loops across whose passes a variable keeps its value."""
        vm = self.vm
        born: tuple[Loop, ...] | None = self.births.get(holder)
        if born is None:
            owner = holder[0] if isinstance(holder, tuple) else None
            if (made := getattr(owner, "born", None)) is not None:
                return passes_since(vm, made)
            if owner is vm.frame.scope and vm.frame.function is not None:
                return [each for each in vm.passes if each.frame is vm.frame]
        return [each for each in vm.passes if each.loop not in (born or ())]

    def _retain(
        self,
        holder: object,
        passes: list[Pass],
        term: Array,
        total: Array,
        span: Span,
        site: Span | None,
    ) -> None:
        if not passes or total.tape is None:
            return
        event = Retain(
            span=span,
            what=Retained.AUTOGRAD,
            carried_by=tuple(each.loop for each in passes),
            remedy="keep `.item()` or `.detach()` of the value, not the tensor with its graph",
            safe_edits=() if site is None else accumulator_idioms.detaching(self.vm, site),
        )
        self._carry(Carried(event, holder, self.vm.timeline, passes, total.tape, term.tape))

    def _carry(self, carried: Carried) -> None:
        carried.timeline.emit(carried.event)
        self._carried.append(carried)
        # A container may as well be emptied at the top of a pass as at its end.
        place, empties = self._trims.get(carried.holder, (Place(), False))
        if any(loop in carried.event.place.loops for loop in place.loops):
            self._shorten(carried, place, empties)

    def _reset(self, holder: object, empties: bool = True) -> None:
        for carried in self._carried:
            if carried.holder == holder:
                self._shorten(carried, self.vm.timeline.place, empties)

    def _shorten(self, carried: Carried, place: Place, empties: bool) -> None:
        """The loops around a place where something is let go do not carry it."""
        event = carried.event
        if _exclusive(place.arms, event.place.arms):
            return
        # A backward() that we could not follow may be what the graphs were gathered for.
        is_logged = carried.added and (carried.added.spent or not self._lost_track)
        if empties and is_logged and place.rare_within > event.place.rare_within:
            return  # a total that each log line resets holds every graph till then
        carried.passes = [each for each in carried.passes if each.loop not in place.loops]
        event.carried_by = tuple(each.loop for each in carried.passes)
        carried.harmless |= not carried.passes


def _exclusive(first: tuple[tuple[int, int], ...], second: tuple[tuple[int, int], ...]) -> bool:
    arms = dict(first)
    return any(arms.get(branch, arm) != arm for branch, arm in second)
