"""Which ranks would run a loader that only the arms behind a switched-off flag use."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from perflint.core.values import range_of
from perflint.models.conventions import is_named
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.externals import library_part

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class _Pool(Protocol):
    used: bool


@dataclass(slots=True)
class Unused:
    pools: list[_Pool] = field(default_factory=list)  # those that count even if they get no work


def note_uses(vm: Interpreter, skipped: syntax.Block) -> None:
    if range_of(vm.process.ranks)[1] < 2 or all(each.used for each in vm.state(Unused).pools):
        return
    guarded = {id(name) for block in _first_ranks_blocks(skipped) for name in _names(block)}
    for name in _names(skipped):
        part = library_part(vm.frame.scope.names.get(name.name))
        if part is not None and part.workers is not None:
            part.workers.skipped_uses.add(vm.timeline.place.one_rank or id(name) in guarded)


def _names(block: syntax.Block) -> Iterator[syntax.Name]:
    return (node for node in queries.walk(block) if isinstance(node, syntax.Name))


def _first_ranks_blocks(block: syntax.Block) -> Iterator[syntax.Block]:
    ifs = (node for node in queries.walk(block) if isinstance(node, syntax.If))
    return (node.then for node in ifs if _picks_first(node.test))


def _picks_first(test: syntax.Expr) -> bool:
    """`args.rank == 0` or `is_main_process()`."""
    if not isinstance(test, syntax.Compare):
        return is_named("first_rank", _last_name(test))
    is_zero = isinstance(test.right, syntax.Literal) and test.right.value == 0
    return test.op == "==" and is_zero and is_named("rank", _last_name(test.left))


def _last_name(node: syntax.Expr) -> str:
    return queries.called_name(node) or (queries.path_of(node) or ("",))[-1]
