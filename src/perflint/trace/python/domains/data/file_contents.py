"""What the use of a loaded file shows of its contents: arrays, text or lines that are kept."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from perflint.core.spans import Span
from perflint.core.values import range_of
from perflint.models.conventions import is_named, without
from perflint.models.roles import ROLES
from perflint.trace.guesses import note_guess
from perflint.trace.python.machine.objects import Call, Object, string
from perflint.trace.python.parsing import queries, syntax

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

GRAPH_COUNTS = {
    prefix + what: what for prefix in ("num_", "number_of_") for what in ("nodes", "edges")
}
_DRAINS = ("list", "tuple", "sorted", "extend")


def asks_for_arrow(call: Call) -> bool:
    """Whether a frame is read or converted with a back end or a type of Arrow's."""
    given = [*call.args, *(call.keywords.get(name) for name in ("dtype", "dtype_backend"))]
    given += [part for each in given if isinstance(each, Object) for part in each.parts()]
    words = (string(each) or "".join(getattr(each, "types", ())) for each in given)
    return any(word.endswith(ROLES.arrow_types) for word in words)


def is_side_member(
    vm: Interpreter, name: str | None, span: Span, *, per_sample: bool = True, is_bulky: bool = True
) -> bool:
    """Whether a member's name says that it describes the bulk of its file, and is not that bulk.

    The guess hides nothing unless the file `is_bulky`, and several processes read it.
    """
    words = without("split", (name or "").rpartition("/")[2])
    for convention in ("count_member", "setting_member", *("label_member",) * per_sample):
        if name and is_named(convention, words):
            if is_bulky and (range_of(vm.process.ranks)[1] > 1 or vm.process.parent is not None):
                note_guess(vm.tracing, convention, name, span)
            return True
    return False


def is_used_as_scalar(vm: Interpreter, span: Span) -> bool:
    """Whether what a subscript gives is converted to one number or string."""
    member = _subscript_at(vm, span)
    return member is not None and _is_among(vm, member, _scalars_in)


def _scalars_in(line: syntax.Statement | None) -> list[syntax.Expr]:
    calls = (node for node in queries.walk(line) if isinstance(node, syntax.Call))
    scalar_types = (("int",), ("float",), ("bool",), ("range",))
    return [
        each.args[0]
        for each in calls
        if each.args and queries.path_of(each.function) in scalar_types
    ]


def is_indexed_as_array(vm: Interpreter, span: Span) -> bool:
    """Whether a subscript has several axes, or what it gives is used as only an array can be."""
    row = _subscript_at(vm, span)
    if row is not None and isinstance(row.key, syntax.Display):
        return not all(isinstance(axis, syntax.Name) for axis in row.key.items)
    return row is not None and _is_among(vm, row, _arrays_in)


def is_used_as_text(vm: Interpreter, span: Span) -> bool:
    """Whether what a subscript gives is used as only a string can be."""
    row = _subscript_at(vm, span)
    return row is not None and _is_among(vm, row, _strings_in)


def _subscript_at(vm: Interpreter, span: Span) -> syntax.Subscript | None:
    nodes = (each for each in queries.walk(vm.frame.statement) if type(each) is syntax.Subscript)
    return next((each for each in nodes if each.at == span[1:]), None)


def _is_among(vm: Interpreter, row: syntax.Expr, uses: Callable[[Any], list[syntax.Expr]]) -> bool:
    line = vm.frame.statement
    if any(part is row for part in uses(line)):
        return True
    if not isinstance(line, syntax.Assign) or line.value is not row:
        return False
    # The name stands for the row until it is assigned again.
    name = queries.path_of(line.targets[0])
    for later in (each for each in vm.frame.body if name and each.at > line.at):
        if name in map(queries.path_of, uses(later)):
            return True
        if name in queries.rebound((later,)):
            break
    return False


def _is_text_method(name: str, *others: str) -> bool:
    return name in others or is_named("text_method", name)


def _strings_in(line: syntax.Statement | None) -> list[syntax.Expr]:
    found: list[syntax.Expr] = []
    for node in queries.walk(line):
        if isinstance(node, syntax.Attribute) and _is_text_method(node.name, "encode", "split"):
            found.append(node.value)
        elif queries.calls_a(node, "takes_text"):
            found += node.args[:1]
    return found


def keeps_the_line(vm: Interpreter, loop: Span, added_at: Span) -> bool:
    """Whether a list is given the loop's own item, or what a string's method makes of it."""
    nodes = list(queries.walk(vm.frame.body))
    loops = (each for each in nodes if isinstance(each, syntax.For | syntax.Clause))
    items = {queries.path_of(each.target) for each in loops if each.at == loop[1:]} - {None}
    for node in (each for each in nodes if each.at == added_at[1:]):
        kept = node.args[-1] if isinstance(node, syntax.Call) and node.args else None
        kept = node.element if isinstance(node, syntax.Comprehension) else kept
        while isinstance(kept, syntax.Call) and isinstance(kept.function, syntax.Attribute):
            if kept.function.name not in ("strip", "rstrip", "split", "lower"):
                break
            kept = kept.function.value
        if queries.path_of(kept) in items:
            return True
    return False


def is_lazy(vm: Interpreter, made_at: Span) -> bool:
    """Whether an expression is a generator that its own statement makes no list of."""
    nodes = list(queries.walk(vm.frame.statement))
    drained = [n.args[0] for n in nodes if queries.called_name(n) in _DRAINS and n.args]
    return any(
        isinstance(node, syntax.Comprehension)
        and node.at == made_at[1:]
        and node.kind == "generator"
        and node not in drained
        for node in nodes
    )


def _arrays_in(line: syntax.Statement | None) -> list[syntax.Expr]:
    found: list[syntax.Expr] = []
    for node in queries.walk(line):
        if isinstance(node, syntax.Attribute) and is_named("array_member", node.name):
            found.append(node.value)
        elif queries.calls_a(node, "takes_array"):
            found += node.args[:1]
        elif isinstance(node, syntax.Binary) and node.op in ("/", "-", "@"):
            found += [node.left] if isinstance(node.right, syntax.Literal) else []
    return found


def handles_text(body: syntax.Block) -> bool:
    """Whether code treats a table's column, or its cells, as strings."""
    for node in queries.walk(body):
        if isinstance(node, syntax.Attribute) and _is_text_method(node.name, "str"):
            if isinstance(node.value, syntax.Subscript | syntax.Attribute):
                return True
        elif isinstance(node, syntax.Compare) and isinstance(node.left, syntax.Subscript):
            right = node.right
            if isinstance(right, syntax.Literal) and isinstance(right.value, str):
                return True
    return False
