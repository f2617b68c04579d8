"""Lines that touch only the end of an accumulator, and so do not need it joined."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.models.roles import ROLES
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.externals import External

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def idle_reads(vm: Interpreter, region: syntax.Block, path: queries.Path) -> set[syntax.At]:
    """Where the last few items are read, unless they go on into a model as its next input."""
    nodes = list(queries.walk(region))
    tails = [node for node in nodes if _is_tail(node, path)]
    if not tails:
        return set()
    derived: set[queries.Path | None] = set()

    def has_tail(root: object) -> bool:
        return any(_is_tail(p, path) or queries.path_of(p) in derived for p in queries.walk(root))

    lines = (node for node in nodes if isinstance(node, syntax.Assign))
    for line in sorted(lines, key=lambda line: line.at):
        if has_tail(line.value):
            for target in line.targets:
                parts = target.items if isinstance(target, syntax.Display) else (target,)
                derived |= set(map(queries.path_of, parts)) - {None, path}
    for call in (node for node in nodes if isinstance(node, syntax.Call)):
        given = (*call.args, *(value for _, value in call.keywords))
        if has_tail(given) and not _is_arithmetic(vm, call):
            return set()
    return {tail.value.at for tail in tails}


def replaces_its_end(join: syntax.Expr, path: queries.Path) -> bool:
    """`join([whole[:-n], blend, piece])`, which grows as `join([whole, piece])` does."""
    pieces = join.args[0] if isinstance(join, syntax.Call) and join.args else None
    if not isinstance(pieces, syntax.Display) or len(pieces.items) < 3:
        return False
    first = pieces.items[0]
    if not isinstance(first, syntax.Subscript) or queries.path_of(first.value) != path:
        return False
    key = _last_axis(first.key)
    return isinstance(key, syntax.Slice) and key.lower is None and _is_negative(key.upper)


def is_whole_piece(join: syntax.Expr, path: queries.Path) -> bool:
    """Whether the variable itself is the first piece, whatever the others take from its end."""
    first = join.args[0] if isinstance(join, syntax.Call) and join.args else None
    first = first.items[0] if isinstance(first, syntax.Display) and first.items else first
    return queries.path_of(first) == path


def _is_tail(node: object, path: queries.Path) -> bool:
    if not isinstance(node, syntax.Subscript) or queries.path_of(node.value) != path:
        return False
    key = _last_axis(node.key)
    return _is_negative(key.lower if isinstance(key, syntax.Slice) else node.key)


def _last_axis(key: syntax.Expr) -> syntax.Expr:
    return key.items[-1] if isinstance(key, syntax.Display) and key.items else key


def _is_negative(node: syntax.Expr | None) -> bool:
    if isinstance(node, syntax.Literal):
        return isinstance(node.value, int) and node.value < 0
    return isinstance(node, syntax.Unary) and node.op == "-"


def _is_arithmetic(vm: Interpreter, call: syntax.Call) -> bool:
    """Whether a call is of an array library's function, or of a method that works in place."""
    if queries.called_name(call).endswith("_"):
        return True
    path = queries.path_of(call.function)
    root = vm.evaluate(syntax.Name(call.at, path[0])) if path else None
    return isinstance(root, External) and root.name.partition(".")[0] in ROLES.arithmetic_packages
