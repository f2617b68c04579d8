"""The small tree that shell text is lowered into."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from perflint.core.spans import Span
from perflint.trace.launch.commands.words import Text


class Literal(NamedTuple):
    pieces: Text
    quoted: bool


class Parameter(NamedTuple):
    """`$name`, or `${` prefix, name, `[index]`, operator, operand `}`."""

    name: str
    span: Span
    quoted: bool
    prefix: str = ""  # "#" for a length, "!" for keys or indirection
    subscript: tuple[Part, ...] | None = None
    operator: str = ""
    operand: tuple[Part, ...] = ()


class Substitution(NamedTuple):
    body: Block
    span: Span
    quoted: bool


class Arithmetic(NamedTuple):
    parts: tuple[Part, ...]
    span: Span


Part: TypeAlias = Literal | Parameter | Substitution | Arithmetic


class Token(NamedTuple):
    """A word before expansion."""

    parts: tuple[Part, ...]
    span: Span
    raw: str


class Assignment(NamedTuple):
    name: str
    subscript: tuple[Part, ...] | None
    appends: bool
    value: Token
    items: tuple[Token, ...] | None  # those of `name=(...)`
    span: Span


class Redirect(NamedTuple):
    operator: str  # with its descriptor: "<", "2>", "<<", and "<(" for a command's output
    target: Token  # for a here-document, its body


@dataclass(frozen=True, slots=True)
class Simple:
    assignments: tuple[Assignment, ...]
    words: tuple[Token | Assignment, ...]  # assignments only after `export` and its kind
    redirects: tuple[Redirect, ...]
    span: Span


@dataclass(frozen=True, slots=True)
class Pipeline:
    stages: tuple[Statement, ...]


@dataclass(frozen=True, slots=True)
class Chain:
    first: Statement
    rest: tuple[tuple[str, Statement], ...]  # each after its `&&` or `||`


@dataclass(frozen=True, slots=True)
class Background:
    body: Statement
    span: Span


@dataclass(frozen=True, slots=True)
class Sequence:
    body: Block
    redirects: tuple[Redirect, ...] = ()


@dataclass(frozen=True, slots=True)
class Subshell:
    body: Block


@dataclass(frozen=True, slots=True)
class Not:
    body: Statement


@dataclass(frozen=True, slots=True)
class If:
    condition: Block
    then: Block
    otherwise: Block


@dataclass(frozen=True, slots=True)
class Case:
    subject: Token
    arms: tuple[tuple[tuple[Token, ...], Block], ...]


@dataclass(frozen=True, slots=True)
class For:
    name: str
    items: tuple[Token, ...] | None  # None: the arguments
    body: Block
    span: Span


@dataclass(frozen=True, slots=True)
class While:
    condition: Block
    body: Block
    step: Block
    span: Span


@dataclass(frozen=True, slots=True)
class Function:
    name: str
    body: Block


@dataclass(frozen=True, slots=True)
class Test:
    """`[[ ... ]]`, whose words are not split."""

    words: tuple[Token, ...]


@dataclass(frozen=True, slots=True)
class Calculate:
    expression: Arithmetic


Statement: TypeAlias = (
    Simple
    | Pipeline
    | Chain
    | Background
    | Sequence
    | Subshell
    | Not
    | If
    | Case
    | For
    | While
    | Function
    | Test
    | Calculate
)
Block: TypeAlias = tuple[Statement, ...]
