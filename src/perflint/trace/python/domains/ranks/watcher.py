"""Tells the interpreter which ranks run a line, and when they take turns."""

from __future__ import annotations

from contextlib import AbstractContextManager
from typing import TYPE_CHECKING

from perflint.models.conventions import is_named
from perflint.trace.python.domains.ranks import idle_loaders, rank_guards, serial_sections
from perflint.trace.python.machine.objects import Call, Chance, Obj
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.functions import Wrapped

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class RankWatcher:
    def __init__(self, vm: Interpreter) -> None:
        self.vm = vm

    def named(self, name: str, value: Obj) -> Obj:
        return rank_guards.named(self.vm, name, value)

    def returned(self, function: str, call: Call, value: Obj) -> Obj:
        return rank_guards.returned(self.vm, function, call, value)

    def tested(self, value: Obj) -> Obj:
        return rank_guards.imported(self.vm, value)

    def picks_first(self, op: str, left: Obj, right: Obj) -> bool:
        return rank_guards.may_pick_first(self.vm, op, left, right)

    def decorated(self, function: Obj, decorator: syntax.Expr) -> Obj | None:
        name = (queries.path_of(decorator) or ("",))[-1]
        if is_named("first_rank_only", name):
            rank_guards.suspect(self.vm, "first_rank_only", name)
            return Wrapped(function, rank_guards.on_first_rank)
        return None

    def in_turn(self, manager: syntax.Expr) -> AbstractContextManager[None] | None:
        # It goes by name, as its object is often handed in from code that we do not follow.
        if queries.calls_a(manager, "first_rank_first"):
            return serial_sections.taken(self.vm)
        return None

    def branched(self, test: Obj) -> None:
        if isinstance(test, Chance) and test.one_rank:
            serial_sections.end(self.vm, "marker")

    def passed_over(self, block: syntax.Block) -> None:
        idle_loaders.note_uses(self.vm, block)

    def followers_take(self, arm: tuple[int, int]) -> None:
        serial_sections.note_followers(self.vm, arm)

    def reached(self, node: syntax.While) -> None:
        if serial_sections.polls_for_a_file(node):
            serial_sections.barrier(self.vm, "marker")
