"""make's variables, expanded into text for the shell."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from perflint.core.spans import Span
from perflint.core.values import Const, Unknown, Value, labelled
from perflint.trace.launch.commands.words import (
    MOST_PIECES,
    Flags,
    Text,
    outline,
    spelling,
    stretch,
)
from perflint.trace.launch.make.functions import FUNCTIONS, substitute

DEEPEST = 12
MOST_EXPANSIONS = 20_000
LONGEST_LIST = 10_000  # characters
_NAME = re.compile(r"[A-Za-z_]\w*")
_BUILT_IN = {"MAKE": "make", "CURDIR": "${PWD}"}
_BRACKETS = {"(": ")", "{": "}"}


class Variable(NamedTuple):
    text: Text
    statement: Span | None = None
    expanded: bool = False  # it was given with `:=`
    fixed: bool = False  # by the command line or `override`, so that assignments leave it alone


@dataclass(slots=True)
class Variables:
    held: dict[str, Variable] = field(default_factory=dict)
    exported: set[str] = field(default_factory=set)  # with "*" for all of them
    inherited: set[str] = field(default_factory=set)  # the names in make's own environment
    expansions: list[int] = field(default_factory=lambda: [0])  # shared with every copy

    def copy(self) -> Variables:
        return Variables(dict(self.held), set(self.exported), self.inherited, self.expansions)

    def assign(self, name: str, operator: str, text: Text, at: Span, fixed: bool = False) -> None:
        before = self.held.get(name)
        if before and ((before.fixed and not fixed) or operator == "?="):
            return
        if len(text) == 1:
            text = (labelled(text[0], name),)
        if operator == "!=":
            text = (Const("$("), *self.expand(text), Const(")"))
        expanded = operator in (":=", "::=") or bool(
            operator == "+=" and before and before.expanded
        )
        text = self.expand(text) if expanded else text
        if operator == "+=" and before:
            text = (*before.text, Const(" "), *text)[:MOST_PIECES]
        self.held[name] = Variable(text, at, expanded or operator == "!=", fixed)

    def is_exported(self, name: str) -> bool:
        passed_on = name in self.exported or name in self.inherited or "*" in self.exported
        return passed_on and _NAME.fullmatch(name) is not None

    def value(self, name: str, depth: int = 0) -> Text:
        if (held := self.held.get(name)) is not None:
            return held.text if held.expanded else self.expand(held.text, depth + 1)
        if name in _BUILT_IN:
            return (Const(_BUILT_IN[name]),)
        # The caller is meant to give it, just as with a variable that a script never sets.
        return (Const(f"${{{name}}}") if _NAME.fullmatch(name) else Unknown("make fills it in"),)

    def spelt(self, text: Text) -> str | None:
        """The exact text that a condition sees, in which a variable that is not set is empty."""
        known = spelling(self.expand(text))
        known = known and re.sub(r"\$\{\w+\}", "", known)
        return None if known is None or "$" in known else known.strip()

    def expand(self, text: Text, depth: int = 0) -> Text:
        spelt, pieces, at = outline(text), list[Value](), 0
        while (dollar := spelt.find("$", at)) >= 0:
            self.expansions[0] += 1
            if depth > DEEPEST or self.expansions[0] > MOST_EXPANSIONS or len(pieces) > MOST_PIECES:
                return (Flags("its variables nest too deeply"),)
            pieces += stretch(text, at, dollar)
            mark, at = spelt[dollar + 1 : dollar + 2], dollar + 2
            if mark in _BRACKETS:
                at = closing(spelt, dollar + 1) + 1
                pieces += self._reference(stretch(text, dollar + 2, at - 1), depth)
            else:
                pieces += stretch(text, dollar + 1, at) if mark == "$" else self.value(mark, depth)
        return (*pieces, *stretch(text, at, len(spelt)))

    def _reference(self, inner: Text, depth: int) -> Text:
        spelt = outline(inner)
        function = re.match(r"([a-z-]+)\s+", spelt)
        if function is None:
            name = spelling(self.expand(inner, depth + 1)) or ""
            name, colon, change = name.partition(":")
            if not colon:
                return self.value(name, depth)
            old, _, new = change.partition("=")
            old, new = (old, new) if "%" in old else (f"%{old}", f"%{new}")
            names = _plain(self.value(name, depth))
            return _listed(None if names is None else substitute(old, new, names), "patsubst")
        if function[1] in FUNCTIONS or function[1] == "foreach":
            operands = stretch(inner, function.end(), len(spelt))
            return _listed(self._apply(function[1], operands, depth + 1), function[1])
        operand = self.expand(stretch(inner, function.end(), len(spelt)), depth + 1)
        if function[1] == "shell":
            return (Const("$("), *operand, Const(")"))
        if function[1] == "strip":
            return operand
        if function[1] == "words" and (words := spelling(operand)) and not {*"$*"} & {*words}:
            return (Const(str(len(words.split()))),)
        if function[1] == "wildcard" and "*" in (_plain(operand) or ""):
            return operand  # the pattern stands for all the files that it matches
        return _listed(None, function[1])

    def _apply(self, function: str, text: Text, depth: int) -> list[str] | None:
        count = FUNCTIONS[function][0] if function in FUNCTIONS else 3
        operands = _operands(text, count)
        if len(operands) < count:
            return None
        if function != "foreach":
            known = [_plain(self.expand(operand, depth)) for operand in operands]
            return None if None in known else FUNCTIONS[function][1](*known)
        name, items = (_plain(self.expand(operand, depth)) for operand in operands[:2])
        if name is None or items is None:
            return None
        inner, results = self.copy(), []
        for item in items.split():
            inner.held[name.strip()] = Variable((Const(item),), expanded=True)
            if (result := _plain(inner.expand(operands[2], depth))) is None:
                return None
            results.append(result)
        return results


def _plain(text: Text) -> str | None:
    """The text, if none of it is left to the shell."""
    known = spelling(text)
    return None if known is None or "$" in known or len(known) > LONGEST_LIST else known


def _listed(names: list[str] | None, function: str) -> Text:
    if names is None:
        return (Flags(f"make's `{function}` is not followed"),)
    return (Const(" ".join(names)),)


def _operands(text: Text, most: int) -> list[Text]:
    spelt, found, start, at = outline(text), list[Text](), 0, 0
    while at < len(spelt) and len(found) < most - 1:
        if spelt[at] in _BRACKETS:
            at = closing(spelt, at)
        elif spelt[at] == ",":
            found.append(stretch(text, start, at))
            start = at + 1
        at += 1
    return [*found, stretch(text, start, len(spelt))]


def closing(spelt: str, start: int) -> int:
    """Where the bracket at an offset is closed, or else the end."""
    opener, depth = spelt[start], 0
    for at in range(start, len(spelt)):
        depth += (spelt[at] == opener) - (spelt[at] == _BRACKETS[opener])
        if not depth:
            return at
    return len(spelt)
