"""What a shell remembers between commands, and how the arms of a branch come together."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto
from functools import cached_property

from perflint.core.command import Ineffective, Setting
from perflint.core.spans import Span
from perflint.core.values import Const, Origin, Unknown, Value
from perflint.trace.launch.commands.call import variable
from perflint.trace.launch.commands.syntax import Block
from perflint.trace.launch.commands.words import (
    Either,
    Flags,
    Text,
    Unset,
    Word,
    joined,
    outline,
    split_text,
)

# Parts the items of an array while they are held as one text.
_BETWEEN_ITEMS = Const("\x1f")


class Status(IntEnum):
    """Whether a command succeeded. The likely answers are those of a run with no arguments."""

    NO = -2
    UNLIKELY = -1
    MAYBE = 0
    LIKELY = 1
    YES = 2

    @classmethod
    def of(cls, holds: bool | None) -> Status:
        return cls.MAYBE if holds is None else cls.YES if holds else cls.NO

    @property
    def negated(self) -> Status:
        return Status(-self)

    @property
    def softened(self) -> Status:
        return Status(max(-1, min(1, self)))


class Flow(Enum):
    CONTINUE = auto()
    BREAK = auto()
    RETURN = auto()
    EXIT = auto()


@dataclass(frozen=True)
class Variable:
    name: str
    items: Mapping[str, Text]  # a plain variable has the one item "0"
    exported: bool = False
    site: Span | None = None
    statement: Span | None = None
    array: bool = False
    keyed: bool = False  # an associative array
    inherited: Setting | None = None

    @property
    def text(self) -> Text:
        return self.items.get("0", ())

    @cached_property
    def setting(self) -> Setting:
        return self.inherited or variable(self.name, Word(self.text, self.site))


@dataclass(slots=True)
class State:
    variables: dict[str, Variable]
    cwd: str
    script: Text  # $0
    arguments: tuple[Text, ...] = ()
    # No caller is known, so arguments that the script requires are unknown and not empty.
    arguments_open: bool = False
    file: Text = ()  # $BASH_SOURCE
    functions: dict[str, Block] = field(default_factory=dict)
    folders: tuple[str, ...] = ()  # those that `pushd` left
    lost: tuple[Ineffective, ...] = ()
    opened_by: str = ""
    exports_all: bool = False
    to_export: frozenset[str] = frozenset()  # named by `export` before they had a value
    flow: Flow | None = None
    levels: int = 1  # the loops that `flow` leaves

    def copy(self) -> State:
        return replace(self, variables=dict(self.variables), functions=dict(self.functions))

    def forget(self, name: str, reason: str) -> None:
        """Keep a variable, but not what it holds."""
        before = self.variables.get(name, Variable(name, {}))
        holds_flags = before.array or " -" in " " + outline(before.text)
        unknown = (Flags if holds_flags else Unknown)(reason, Origin(before.site, name))
        self.variables[name] = replace(before, items={"0": (unknown,)}, inherited=None)

    def choose(self, branch: int, arm: int) -> None:
        """Take every variable as it was in one arm of an earlier branch."""
        for name, held in list(self.variables.items()):
            texts = [_chosen(text, branch, arm) for text in held.items.values()]
            if texts == list(held.items.values()):
                continue
            items = dict(zip(held.items, texts, strict=True))
            if held.array and not held.keyed:
                parted = [item for text in texts if text for item in split_text(text, "\x1f")]
                items = numbered(parted)
            self.variables[name] = replace(held, items=items, inherited=None)


def numbered(texts: list[Text]) -> dict[str, Text]:
    return {str(index): text for index, text in enumerate(texts)}


def merged(first: State, second: State, branch: int) -> State:
    """The state after a branch, both of whose arms reach its end."""
    result = first.copy()
    for name in {**first.variables, **second.variables}:
        one, other = first.variables.get(name), second.variables.get(name)
        if one is not other:
            result.variables[name] = _either(name, one, other, branch)
    result.functions = {**second.functions, **first.functions}
    result.lost = tuple(lost for lost in first.lost if lost in second.lost)
    result.opened_by = first.opened_by or second.opened_by
    if len(second.arguments) < len(first.arguments):
        result.arguments = second.arguments
    return result


def _either(name: str, one: Variable | None, other: Variable | None, branch: int) -> Variable:
    unset = Variable(name, {"0": (Unset(f"{name} is set on only some paths"),)})
    base = one or other or unset
    one, other = one or unset, other or unset
    base = replace(base, exported=one.exported or other.exported, array=one.array or other.array)
    if base.keyed:
        keys = {**one.items, **other.items}
        pairs = {key: (one.items.get(key, ()), other.items.get(key, ())) for key in keys}
    else:
        first, second = (joined(each.items.values(), (_BETWEEN_ITEMS,)) for each in (one, other))
        if outline(first) == outline(second) and ("\0" not in outline(first) or first == second):
            return base
        pairs = {"0": (first, second)}
    reason = f"{name} differs between branches"
    items: dict[str, Text] = {
        key: pair[0] if pair[0] == pair[1] else (Either(reason, Origin(base.site), branch, pair),)
        for key, pair in pairs.items()
    }
    if any(_nesting(text) > 12 for text in items.values()):
        items = {"0": (Flags(reason) if base.array else Unknown(reason),)}
    return replace(base, items=items, inherited=None)


def _nesting(text: Text) -> int:
    """How many alternatives a text holds in all."""
    eithers = (piece for piece in text if isinstance(piece, Either))
    return sum(1 + sum(map(_nesting, piece.options)) for piece in eithers)


def _chosen(text: Text, branch: int, arm: int) -> Text:
    pieces: list[Value] = []
    for piece in text:
        if not isinstance(piece, Either):
            pieces.append(piece)
        elif piece.branch == branch:
            pieces += _chosen(piece.options[arm], branch, arm)
        else:
            options = tuple(_chosen(option, branch, arm) for option in piece.options)
            pieces.append(replace(piece, options=options))
    return tuple(pieces)
