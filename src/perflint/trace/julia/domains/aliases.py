"""Whether another name holds an array, and so would see it updated in place.

It is read from the text, since an arm that was not traced may make the alias too.
"""

from collections.abc import Iterator
from enum import Enum, auto

from perflint.trace.julia.parsing.syntax import Form, Node, bound_by, descendants, dotted_name

_SHARE_MEMORY = ("vec", "reshape", "view", "transpose", "adjoint", "reinterpret", "dropdims", "Ref")


class Held(Enum):
    ALONE = auto()
    AT_FIRST = auto()  # the array that the loop starts from
    EACH_PASS = auto()


def how_held(unit: Node, update: Node) -> Held:
    """`unit` is the function or file in which an assignment updates an array."""
    name = dotted_name(update.args[0])
    loops = (node for node in descendants(unit) if node.form in (Form.FOR, Form.WHILE))
    around = [loop for loop in loops if any(n.span == update.span for n in descendants(loop))]
    if _is_item(update.args[0]):
        return Held.EACH_PASS if _lends_an_item(unit, update.args[0].args[0]) else Held.ALONE
    if not name or not around:
        return Held.ALONE
    if any(name in held and target != name for target, held in _assignments(around[-1])):
        return Held.EACH_PASS
    parameters = unit.args[1].args if unit.form is Form.FUNCTION else ()
    is_given = any(name in bound_by(parameter) for parameter in parameters)
    shared = (
        held if target == name else held & {name}
        for target, held in _assignments(unit, before=around[-1])
    )
    return Held.AT_FIRST if is_given or any(shared) else Held.ALONE


def _is_item(node: Node) -> bool:
    """Whether it reads one item of a collection, which is the item itself and no copy."""
    return node.form is Form.INDEX and len(node.args) == 2 and node.args[1].text != ":"


def _lends_an_item(unit: Node, collection: Node) -> bool:
    """Whether some line keeps an item under another name, as `before[k] = centres[k]` does."""
    name = dotted_name(collection)
    kept = (n.args[1] for n in descendants(unit) if n.form is Form.ASSIGN and n.text == "=")
    return bool(name) and any(_is_item(each) and dotted_name(each.args[0]) == name for each in kept)


def _assignments(code: Node, before: Node | None = None) -> Iterator[tuple[str, set[str]]]:
    """Each variable or field that is bound, with the names whose memory it then shares."""
    for node in descendants(code):
        if node is before:
            return
        if node.form is Form.ASSIGN and node.text == "=" and node.args[0].form is not Form.INDEX:
            target, value = node.args
            is_pairwise = target.form is value.form is Form.TUPLE
            pairs = zip(target.args, value.args, strict=False) if is_pairwise else [(target, value)]
            yield from ((dotted_name(left), set(_shared(right))) for left, right in pairs)


def _shared(value: Node) -> Iterator[str]:
    parts: tuple[Node, ...] = ()
    if value.form in (Form.NAME, Form.FIELD):
        yield dotted_name(value)
    elif value.form in (Form.TUPLE, Form.VECTOR, Form.KEYWORD):
        parts = value.args
    elif value.form is Form.IF:
        parts = value.args[1:]
    elif value.form is Form.BLOCK:
        parts = value.args[-1:]
    elif value.form is Form.CALL and dotted_name(value.args[0]) in _SHARE_MEMORY:
        parts = value.args[1:2]
    elif value.form in (Form.TYPED, Form.ASSIGN) or value.text in ("view", "'"):
        parts = value.args[:1]
    for part in parts:
        yield from _shared(part)
