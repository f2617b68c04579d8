"""The small, desugared, immutable tree that the Julia interpreter runs."""

from __future__ import annotations

from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from perflint.core.spans import Span
from perflint.core.values import Scalar


class Form(Enum):
    """What a node is. Each comment gives its `text`, then its `args`."""

    EMPTY = auto()
    OPAQUE = auto()  # code that we cannot read; the names in it
    LITERAL = auto()  # see `value`; a symbol is text
    NAME = auto()  # the name
    STRING = auto()  # "r" for a pattern; the pieces of a string or a command
    FIELD = auto()  # the field; object
    INDEX = auto()  # "view" under @views, "dotted" under @.; base, indices
    CALL = auto()  # "." for a broadcast; function, arguments (a `do` block first)
    KEYWORD = auto()  # the name, `value` being true after a `;`; value, any TYPED name
    SPLAT = auto()  # ";" among keywords; value
    SPLICE = auto()  # the operand of `$`
    OPERATOR = auto()  # the operator, with its dot; operands
    RANGE = auto()  # start, stop, and any step
    TYPED = auto()  # value, type
    CURLY = auto()  # type, parameters
    TUPLE = auto()  # items, or keywords
    VECTOR = auto()  # items
    CONCAT = auto()  # vcat, hcat or hvcat; items
    COMPREHENSION = auto()  # "lazy" for a generator; the outermost FOR
    BLOCK = auto()  # "let" if it is a scope; statements
    ASSIGN = auto()  # the operator; target, value
    DECLARE = auto()  # const, global or local; names or assignments
    IF = auto()  # "&&" or "||" if written so; condition, then, else
    FOR = auto()  # "yield" in a comprehension; target, iterable, body. The span is the header's
    WHILE = auto()  # condition, body. The span is the header's
    TRY = auto()  # body, handler, what follows either
    JUMP = auto()  # return, break or continue; any value
    FUNCTION = auto()  # callee, BLOCK of parameters, body
    PARAMETER = auto()  # "", "rest", "keyword" or "keywords"; pattern, type, default
    STRUCT = auto()  # the name; supertype, then fields (as parameters) and constructors
    MODULE = auto()  # the name; body
    IMPORT = auto()  # the dotted path, `value` being any alias; IMPORTs of selected names
    MACRO = auto()  # the name; arguments


class Node(NamedTuple):
    form: Form
    span: Span
    text: str = ""
    args: tuple[Node, ...] = ()
    value: Scalar = None


class Source(NamedTuple):
    tree: Node
    lines: list[str]
    # Fields, keys and globals that some statement reassigns, and which a loop may therefore change.
    unstable: frozenset[str]
    unread_line: int  # where the grammar first gave up; 0 if it never did


EMPTY = Node(Form.EMPTY, Span("", 0, 0, 0, 0))


def descendants(node: Node) -> Iterator[Node]:
    """A node and everything in it, in source order."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending.extend(reversed(current.args))


def names_in(node: Node) -> list[str]:
    return list(dict.fromkeys(n.text for n in descendants(node) if n.form is Form.NAME))


def bound_by(target: Node) -> list[str]:
    """The variables that assigning to a target binds."""
    if target.form is Form.NAME:
        return [target.text]
    if target.form in (Form.TYPED, Form.SPLAT, Form.KEYWORD, Form.PARAMETER):
        return bound_by(target.args[0])
    if target.form is Form.TUPLE:
        return [name for item in target.args for name in bound_by(item)]
    return []


def rebound_in(node: Node) -> list[str]:
    """The variables that code may bind anew. A dotted assignment binds nothing."""
    assignments = (n for n in descendants(node) if n.form is Form.ASSIGN and n.text[0] != ".")
    return list(dict.fromkeys(name for n in assignments for name in bound_by(n.args[0])))


def dotted_name(node: Node) -> str:
    """`A.b` for a name or a path of fields, without any type parameters; else empty."""
    if node.form is Form.CURLY:
        return dotted_name(node.args[0])
    if node.form is Form.FIELD and (owner := dotted_name(node.args[0])):
        return f"{owner}.{node.text}"
    return node.text if node.form is Form.NAME else ""


def last_name(node: Node) -> str:
    return dotted_name(node).rpartition(".")[2]
