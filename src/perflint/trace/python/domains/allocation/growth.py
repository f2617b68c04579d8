"""Variables that a loop extends by concatenation, and those that must be whole on every pass."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.data import DataKind
from perflint.core.events import Grow, Loop, LoopKind
from perflint.trace.python.domains.allocation import accumulator_uses, piece_widths, tail_reads
from perflint.trace.python.domains.data.arrays import Array, arrays_in
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import Obj, options_of
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.containers import Dictionary
from perflint.trace.python.semantics.passes import is_carried

if TYPE_CHECKING:
    from perflint.trace.python.domains.allocation.accumulators import Accumulators
    from perflint.trace.python.machine.interpreter import Interpreter


class Growth:
    def __init__(self, vm: Interpreter, accumulators: Accumulators) -> None:
        self.vm, self._accumulators = vm, accumulators
        self._generating: list[Pass] = []  # loops that feed an accumulator back into a model
        # Loops that generate token by token. Masks and scores grow beside the sequence itself.
        self._decoding: set[Loop] = set()

    def is_generation(self, event: Grow, passes: list[Pass]) -> bool:
        """Whether it grows beside a sequence that is generated token by token, and no faster."""
        beside = bool(passes) and passes[-1] in self._generating
        return beside or self._decoding.issuperset(event.carried_by)

    def note_join(
        self, target: syntax.Expr, path: queries.Path, expression: syntax.Expr, value: Array
    ) -> bool:
        """Whether a concatenation is made from the variable that it is assigned to."""
        vm = self.vm
        if queries.reads((expression,), path):
            if self._is_joined(target, expression, path, value):
                self._grow(path, expression, value)
            return True
        if not accumulator_uses.is_only_passed_on(vm, expression, value):
            return False
        before = options_of(vm.evaluate(target))
        if is_piece := any(each is piece for each in before for piece in value.joins):
            self._grow(path, expression, value)
        return is_piece

    def note_joins_in(self, path: queries.Path, expression: syntax.Expr, value: Obj) -> bool:
        """Whether a comprehension rebuilds a dictionary with each of its arrays made longer."""
        if not isinstance(expression, syntax.Comprehension) or not isinstance(value, Dictionary):
            return False
        joined = next((a for a in arrays_in(value.parts()) if a.joins), None)
        join, clause = expression.element, expression.clauses[0]
        entry = (*path, "*")
        is_items = queries.path_of(getattr(clause.source, "function", None)) == (*path, "items")
        if is_items and isinstance(clause.target, syntax.Display):
            entry = queries.path_of(clause.target.items[-1]) or entry
        if joined is None or not queries.reads((join,), entry):
            return False
        if not queries.reads_a_part(join, entry) or tail_reads.is_whole_piece(join, entry):
            self._grow(path, join, joined, expression)
        return True

    def _is_joined(
        self, target: syntax.Expr, expression: syntax.Expr, path: queries.Path, value: Array
    ) -> bool:
        """Whether the whole variable is a piece, and no part of it or result computed from it."""
        if value.born.calls == self.vm.timeline.place.calls:
            if tail_reads.replaces_its_end(expression, path):
                return True
            if queries.reads_a_part(expression, path):
                return tail_reads.is_whole_piece(expression, path)
            return True
        before = options_of(self.vm.evaluate(target))
        pieces = (option for piece in value.joins for option in options_of(piece))
        return any(
            is_carried(piece) or (isinstance(piece, Array) and piece in before) for piece in pieces
        )

    def _grow(
        self, path: queries.Path, join: syntax.Expr, value: Array, around: syntax.Expr | None = None
    ) -> None:
        vm, holder = self.vm, self._accumulators.holder_of(path)
        passes = self._accumulators.carrying(holder)
        # `table[key]` comes round again only if some loop lies outside the one over the keys.
        passes = passes[:-1] if "*" in path else passes
        passes = accumulator_uses.since_first_pass(passes, path, join)
        if not passes:
            return
        region = passes[-1].body if passes[-1].frame is vm.frame else vm.frame.body
        if accumulator_uses.adds_capacity(region, path, join) or accumulator_uses.flushes(
            vm, region, join
        ):
            return
        # What reads the whole on every pass, as a decoder does, needs it joined on every pass.
        idle = tail_reads.idle_reads(vm, region, path)
        reads = [at for at in accumulator_uses.steady_reads(region, path, join) if at not in idle]
        if around is not None:  # a comprehension reads it for the keys too
            reads = [join.at, *(at for at in reads if not queries.within(at, around.at))]
        if len(reads) > 1:
            self._generating.append(passes[-1])
            if value.kind is DataKind.TENSOR and passes[-1].loop.kind is LoopKind.PLAIN:
                self._decoding.add(passes[-1].loop)
            return
        if passes[-1].loop.kind is LoopKind.PLAIN and accumulator_uses.gathers_tokens(region, join):
            self._decoding.add(passes[-1].loop)
            return
        if accumulator_uses.joins_features(vm, passes[-1], join):
            passes = passes[:-1]
        if not passes or accumulator_uses.stops_short(vm, passes[-1], region, path, join):
            return
        pieces = [option for each in value.joins for option in options_of(each)]
        piece = next((p.data for p in reversed(pieces) if isinstance(p, Array) and p.data), None)
        width = piece_widths.of_join(vm, path, join, value)
        if value.kind is DataKind.FRAME:  # whatever a loop gathers a table's rows from is data
            passes[-1].loop.may_be_short = False
        event = Grow(
            span=vm.span(join.at),
            label=".".join(path),
            remedy=value.remedy,
            carried_by=tuple(each.loop for each in passes),
            piece=piece,
            width=width.numbers,
            guessed=width.guessed,
        )
        self._accumulators.unless_trimmed(event, holder, passes)
