"""The small, desugared, immutable tree that the interpreter runs.

`await x` is `x` and `async` forms are their plain ones, though a call and a function say so; a
chained comparison is an `and`; `match` is a chain of `if`; adjacent strings are one; a negated
number is a literal; docstrings and `pass` vanish.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from perflint.core.values import Scalar

# Line, column, end line and end column, as in a Span. Outer parentheses are left out.
At: TypeAlias = tuple[int, int, int, int]


class Literal(NamedTuple):
    at: At
    value: Scalar


class Name(NamedTuple):
    at: At
    name: str


class Attribute(NamedTuple):
    at: At
    value: Expr
    name: str


class Subscript(NamedTuple):
    at: At
    value: Expr
    key: Expr  # several keys are a tuple Display


class Slice(NamedTuple):
    at: At
    lower: Expr | None
    upper: Expr | None
    step: Expr | None


class Starred(NamedTuple):
    at: At
    value: Expr


class Call(NamedTuple):
    at: At
    function: Expr
    args: tuple[Expr, ...]
    keywords: tuple[tuple[str | None, Expr], ...]  # None: `**`
    awaited: bool = False


class Binary(NamedTuple):
    at: At
    op: str  # as spelt: "+", "//", "@"
    left: Expr
    right: Expr


class Unary(NamedTuple):
    at: At
    op: str  # "not", "-", "+" or "~"
    value: Expr


class Logical(NamedTuple):
    at: At
    op: str  # "and" or "or"
    left: Expr
    right: Expr


class Compare(NamedTuple):
    at: At
    op: str  # "==", "<=", "in", "not in", "is", "is not", ...
    left: Expr
    right: Expr


class Conditional(NamedTuple):
    at: At
    test: Expr
    then: Expr
    otherwise: Expr


class Display(NamedTuple):
    at: At
    kind: str  # "list", "tuple" or "set"; also an unpacking target
    items: tuple[Expr, ...]


class DictDisplay(NamedTuple):
    at: At
    entries: tuple[tuple[Expr | None, Expr], ...]  # None: `**`


class Clause(NamedTuple):
    at: At
    target: Expr
    source: Expr
    tests: tuple[Expr, ...]


class Comprehension(NamedTuple):
    at: At
    kind: str  # "list", "set", "dict" or "generator"
    key: Expr | None  # of a dict
    element: Expr
    clauses: tuple[Clause, ...]


class FormatString(NamedTuple):
    at: At
    parts: tuple[Expr, ...]  # a field with a format spec, `!r` or `=` is wrapped in Opaque


class Walrus(NamedTuple):
    at: At
    name: str
    value: Expr


class Yield(NamedTuple):
    at: At
    value: Expr | None
    delegates: bool


class Opaque(NamedTuple):
    """An unknown value made from `parts`: bytes, `...`, a complex number, a pattern's test."""

    at: At
    parts: tuple[Expr, ...]


class Parameter(NamedTuple):
    at: At
    name: str
    kind: str  # "plain", "keyword" (keyword-only), "*" or "**"
    default: Expr | None
    annotation: Expr | None


class Function(NamedTuple):
    """A `def`, or a `lambda`: an expression named "<lambda>" whose body is one Return."""

    at: At  # from `def` to the end of the name
    name: str
    parameters: tuple[Parameter, ...]
    held: Block | Callable[[], Block]  # in an outline, what fetches the body
    decorators: tuple[Expr, ...]
    is_generator: bool
    is_async: bool = False

    @property
    def body(self) -> Block:
        """Asking for it makes the result rest on it, so ask only when it is needed."""
        held = self.held
        return held if isinstance(held, tuple) else held()


class Class(NamedTuple):
    at: At  # from `class` to the end of the name
    name: str
    bases: tuple[Expr, ...]
    keywords: tuple[tuple[str | None, Expr], ...]
    body: Block
    decorators: tuple[Expr, ...]


class Assign(NamedTuple):
    at: At
    targets: tuple[Expr, ...]
    value: Expr


class Declare(NamedTuple):
    """An annotated name, with or without a value."""

    at: At
    target: Expr
    annotation: Expr
    value: Expr | None


class Update(NamedTuple):
    at: At
    target: Expr
    op: str  # without the "="
    value: Expr


class Evaluate(NamedTuple):
    at: At
    value: Expr


class Return(NamedTuple):
    at: At
    value: Expr | None


class Jump(NamedTuple):
    at: At
    kind: str  # "break", "continue" or "raise"


class Assert(NamedTuple):
    at: At
    test: Expr


class Delete(NamedTuple):
    at: At
    targets: tuple[Expr, ...]


class Outer(NamedTuple):
    at: At
    kind: str  # "global" or "nonlocal"
    names: tuple[str, ...]


class Import(NamedTuple):
    """One for each module in an `import` statement; `at` is the whole statement."""

    at: At
    module: str
    alias: str | None


class ImportFrom(NamedTuple):
    at: At
    module: str
    level: int  # leading dots
    names: tuple[tuple[str, str], ...]  # (name, bound as); ("*", "*") for all


# A compound statement's `at` is its header, without the colon.
class If(NamedTuple):
    at: At
    test: Expr
    then: Block
    otherwise: Block


class For(NamedTuple):
    at: At
    target: Expr
    source: Expr
    body: Block
    otherwise: Block


class While(NamedTuple):
    at: At
    test: Expr
    body: Block
    otherwise: Block


class With(NamedTuple):
    """One manager; several nest."""

    at: At
    manager: Expr
    target: Expr | None
    body: Block


class Handler(NamedTuple):
    at: At
    catches: Expr | None
    name: str | None
    body: Block


class Try(NamedTuple):
    at: At
    body: Block
    handlers: tuple[Handler, ...]
    otherwise: Block
    final: Block


class Shell(NamedTuple):
    """A notebook's `!command` or `%%bash`. `%env` and `%run` lower to ordinary statements."""

    at: At
    source: Expr  # a FormatString where IPython expands `{name}`


Expr: TypeAlias = (
    Literal
    | Name
    | Attribute
    | Subscript
    | Slice
    | Starred
    | Call
    | Binary
    | Unary
    | Logical
    | Compare
    | Conditional
    | Display
    | DictDisplay
    | Comprehension
    | FormatString
    | Walrus
    | Yield
    | Opaque
    | Function
)
Statement: TypeAlias = (
    Assign
    | Declare
    | Update
    | Evaluate
    | Return
    | Jump
    | Assert
    | Delete
    | Outer
    | Import
    | ImportFrom
    | If
    | For
    | While
    | With
    | Try
    | Shell
    | Function
    | Class
)
Block: TypeAlias = tuple[Statement, ...]
