"""Tells the interpreter how often its loops turn and its branches are taken."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from perflint.core.events import Compute, LoopKind
from perflint.core.rates import STATEMENT
from perflint.core.values import Const, OneOf, Trait, Unknown, Value, at_least
from perflint.trace.guesses import note_guess
from perflint.trace.python.domains.data.networks import Networks
from perflint.trace.python.domains.hotness import epochs, rare_branches, slow_passes, trip_counts
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import Iteration, Obj, Object
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.containers import Sequence
from perflint.trace.python.semantics.passes import is_repeating, mark_epochs

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class HotnessWatcher:
    def __init__(self, vm: Interpreter) -> None:
        self.vm = vm
        self._guesses: dict[int, tuple[str, str]] = {}  # the names that cool the running loops

    def classify(self, node: syntax.For, seen: Iteration) -> Iteration:
        if seen.kind is not LoopKind.PLAIN:
            return seen
        if not seen.exact and (queries.handles_batches(node) or queries.names_batches(node)):
            return seen._replace(kind=LoopKind.BATCHES)
        if (self._in_forward() and not queries.counts_up(node)) or queries.is_short(node):
            return seen._replace(kind=LoopKind.STRUCTURE)
        if (named := queries.named_parts(node)) and at_least(seen.trips) < 2:
            self._guesses[id(node)] = named
            return seen._replace(kind=LoopKind.STRUCTURE)
        return seen

    def _in_forward(self) -> bool:
        """A model's own loops run over its layers, heads or scales, unless they count steps."""
        function = self.vm.frame.function
        return (
            function is not None and function.owner is not None and function.node.name == "forward"
        )

    @contextmanager
    def around(self, node: syntax.For, seen: Iteration) -> Iterator[None]:
        vm = self.vm
        strides = bool(vm.passes) and seen.kind is LoopKind.PLAIN and epochs.strides(node)
        if strides and epochs.is_long(seen):
            over_data = Trait.DATA in seen.trips.origin.traits
            if over_data and epochs.is_same_on_every_pass(vm, node.source):
                mark_epochs(vm)
            epochs.unless_a_step(vm, vm.passes[-1])
        events = vm.timeline.body.events
        before = len(events)
        yield
        guess = self._guesses.pop(id(node), None)
        if guess and any(not isinstance(event, Compute) for event in events[before:]):
            note_guess(vm.tracing, *guess, vm.span(node.source.at))
        if strides and vm.span(node.at) in (loop.span for loop in slow_passes.updating_loops(vm)):
            epochs.unless_a_step(vm, vm.passes[-1])  # however few the batches are

    def trips_of(self, node: syntax.While) -> Value:
        return trip_counts.of_while(self.vm, node)

    def entered(self, node: syntax.For | syntax.While, seen: Iteration) -> None:
        vm, loop = self.vm, self.vm.passes[-1].loop
        loop.in_model = vm.state(Networks).depth > 0
        lines = sum(not isinstance(line, syntax.For | syntax.While) for line in node.body)
        vm.timeline.spend(loop.span, lines * STATEMENT.seconds)
        if isinstance(node, syntax.While):
            vm.passes[-1].is_open_ended = True
            if (timeout := queries.timeout_of(node.test)) is not None:
                epochs.note_wait(vm, vm.evaluate(timeout))
            return
        vm.passes[-1].is_open_ended = queries.is_open_ended(node)
        if not vm.passes[-1].is_open_ended and not isinstance(seen.trips, Const):
            loop.may_be_short = not trip_counts.is_over_data(node, seen)
            loop.within_item = trip_counts.is_along_later_axis(node)
        is_open = seen.kind is LoopKind.PLAIN and not seen.exact
        if is_open and (call := slow_passes.hidden_epoch(vm, node)):
            self._guesses[id(node)] = ("whole_run", call)
            slow_passes.note_long_pass(vm)

    def ended(self, loop: Pass) -> None:
        epochs.note_epoch(self.vm, loop)

    def first_arm_first(self, node: syntax.If) -> syntax.If:
        return rare_branches.absence_first(node) if self.vm.passes and node.otherwise else node

    def holds_later(self, node: syntax.If) -> bool:
        return is_repeating(self.vm) and rare_branches.trims_when_full(node)

    def runs_once(self, node: syntax.If, holds: bool | None) -> bool:
        vm = self.vm
        if not vm.passes:
            return False
        once = holds is not False and rare_branches.runs_once(vm, node)
        once |= holds is True and is_repeating(vm) and rare_branches.is_outgrown(vm, node)
        in_callee = vm.passes[-1].frame is not vm.frame
        if not holds and in_callee and queries.returns_what_is_kept(node, vm.frame.body):
            # Only the first call gets further. The place is put back when the function returns.
            vm.timeline.place = vm.timeline.place._replace(rare_within=len(vm.timeline.place.loops))
        return once

    def undecided(self, node: syntax.If) -> None:
        if _leaves(node.then) and queries.breaks(node.then):
            trip_counts.note_break(self.vm, node.test)

    def rare_arm(self, node: syntax.If, test: Obj) -> bool | None:
        # What a switch that we cannot read turns on may never run.
        switch = type(test) is Unknown or (
            isinstance(test, Object) and not isinstance(test, Sequence)
        )
        switch |= isinstance(test, OneOf) and isinstance(node.test, syntax.Call)
        switch |= rare_branches.guards_a_clean_up(self.vm, node)
        return True if switch and _is_aside(node) else _exception_of(self.vm, node, test)


def _is_aside(node: syntax.If) -> bool:
    """Whether the only arm is no alternative way to a result, which a returned value would be."""
    last = node.then[-1] if node.then else None
    answers = isinstance(last, syntax.Return) and not isinstance(last.value, syntax.Literal | None)
    return not node.otherwise and not answers


def _exception_of(vm: Interpreter, node: syntax.If, test: Obj) -> bool | None:
    """The outcome that the code's shape shows to be rare: a timer running out, a NaN, the end."""
    if not is_repeating(vm):
        return None
    if queries.rearms(node.test, node.then) or rare_branches.starts_a_period(node.test):
        return True
    if rare_branches.moves_its_deadline(node):
        return True
    own = vm.passes[-1].body if vm.passes[-1].frame is vm.frame else vm.frame.body
    if _leaves(node.then) and (
        queries.rearms(node.test, own)
        or rare_branches.postpones(node.test, own)
        or queries.reads_a_gauge(node.test)
    ):
        return False
    if getattr(test, "seldom", None) is None and queries.breaks(node.then[-1:]):
        return True if _leaves(node.then) else None
    last = node.then[-1] if node.then else None
    if isinstance(last, syntax.Evaluate) and queries.called_name(last.value) == "exit":
        return True
    return queries.tests_for_nan(node.test)


def _leaves(block: syntax.Block) -> bool:
    return bool(block) and isinstance(block[-1], syntax.Jump | syntax.Return)
