"""Taking a view in Julia: nothing may write to any array while the view is in use.

Which arrays share memory depends on the caller, so it is not enough that the parent is not named.
"""

from itertools import pairwise

from perflint.advice.safety.objection import NoFault, Objection
from perflint.core.spans import Span
from perflint.models.conventions import conventions, is_named
from perflint.project.files import Files
from perflint.trace.julia.parsing.lowering import lower
from perflint.trace.julia.parsing.syntax import Form, Node, descendants, dotted_name, last_name

_KEEP_THE_COPY = (
    "write `@view` only if nothing changes the array meanwhile; else copy into a buffer"
)


def check_view(place: Span, files: Files) -> None:
    """Raises Objection unless the slice at a place is used up before anything is written."""
    source = files.parse(place.path, lower)
    path = _path_to(source.tree, place) if source else []
    if not (path and _is_used_up(path)):
        raise Objection(
            "the slice goes to code that may keep it or need an array of its own", place
        )


def _is_used_up(path: list[Node]) -> bool:
    functions = (node for node in descendants(path[0]) if node.form is Form.FUNCTION)
    known = {*conventions()["reduction"].words, *conventions()["writes_nothing"].words}
    pure = known - {last_name(function.args[0]) for function in functions}
    for inner, outer in pairwise(reversed(path)):
        if outer.form is Form.ASSIGN:
            # A broadcast copies an operand that overlaps its destination.
            return inner is outer.args[1] and outer.text != "="
        if outer.form not in (Form.CALL, Form.OPERATOR, Form.FOR):
            return False
        for other in (part for part in outer.args if part is not inner):
            _check_writes_nothing(other, dotted_name(path[-1].args[0]), pure)
        if outer.form is Form.FOR:
            return not any(node.form is Form.COMPREHENSION and node.text for node in path)
        name = last_name(outer.args[0]) if outer.form is Form.CALL else ""
        if name and outer.text != "." and name not in pure:
            _check_takes_views(name, path[0])
            return False
        if outer.text.startswith("."):
            if not _is_fused(path, outer):
                return True
        elif is_named("reduction", name) or (
            outer.form is Form.OPERATOR and _makes_an_array(outer)
        ):
            return True
    return False


def _check_takes_views(name: str, tree: Node) -> None:
    for method in (node for node in descendants(tree) if node.form is Form.FUNCTION):
        types = {part.text for part in descendants(method.args[1])}
        if last_name(method.args[0]) == name and types & {"Array", "Vector", "Matrix"}:
            advice = f"let `{name}` take an `AbstractArray`, and then pass it a `@view`"
            raise Objection(f"`{name}` takes no view", method.span, advice)


def _makes_an_array(operator: Node) -> bool:
    return len(operator.args) > 1 and operator.text in ("+", "-", "*", "/", "\\", "==", "⋅")


def _is_fused(path: list[Node], broadcast: Node) -> bool:
    """Whether a broadcast is part of a larger one, and so is not yet computed."""
    outer = path[next(index for index, node in enumerate(path) if node is broadcast) - 1]
    return outer.text.startswith(".") and outer.form is not Form.ASSIGN


def _check_writes_nothing(code: Node, parent: str, pure: set[str]) -> None:
    reason, doubt = "an array may change while the slice is in use", None
    for node in descendants(code):
        if node.form is Form.ASSIGN:
            items = [part for part in descendants(node.args[0]) if part.form is Form.INDEX]
            written = [dotted_name(item.args[0]) for item in items]
            written += [dotted_name(node.args[0])] if node.text.startswith(".") else []
            if parent in written:
                raise NoFault(reason, node.span)
            doubt = doubt or (node.span if written else None)
        elif node.form is Form.OPAQUE or (
            node.form is Form.CALL and last_name(node.args[0]) not in pure
        ):
            doubt = doubt or node.span
    if doubt:
        raise Objection(reason, doubt, _KEEP_THE_COPY)


def _path_to(root: Node, place: Span) -> list[Node]:
    """From the root down to the indexing at a place."""
    pending = [[root]]
    while pending:
        path = pending.pop()
        if path[-1].form is Form.INDEX and path[-1].span == place:
            return path
        pending += [[*path, part] for part in path[-1].args]
    return []
