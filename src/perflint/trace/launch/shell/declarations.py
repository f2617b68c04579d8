"""Assignments, and `export` with its kind."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.trace.launch.commands import syntax
from perflint.trace.launch.commands.words import Flags, Word
from perflint.trace.launch.shell.state import Status, Variable

if TYPE_CHECKING:
    from perflint.trace.launch.shell.interpreter import Shell

_ASSIGNS = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)=")
_KEYED_ITEM = re.compile(r"\[([^]]*)\]=")
MOST_ITEMS = 2_000


def assign(shell: Shell, assignment: syntax.Assignment) -> None:
    if assignment.items is not None:
        _assign_array(shell, assignment, assignment.items)
        return
    name, key = assignment.name, None
    text = shell.text(assignment.value.parts)
    if assignment.subscript is not None and (key := shell.key(name, assignment.subscript)) is None:
        shell.state.forget(name, f"an unknown item of {name} is set")
        return
    if assignment.appends and (before := shell.state.variables.get(name)):
        text = shell.bounded(before.items.get(key or "0", ()) + text)
    shell.assign(name, text, assignment.value.span, assignment.span, key)


def declare(shell: Shell, builtin: str, command: syntax.Simple) -> Status:
    letters = "x" if builtin == "export" else ""
    for entry in command.words[1:]:
        if isinstance(entry, syntax.Assignment):
            _prepare(shell, builtin, entry.name, letters)
            assign(shell, entry)
            _export(shell, entry.name, letters)
            continue
        for word in shell.words(entry):
            if word.prefix.startswith("-"):
                letters += word.prefix
            elif "f" not in letters:
                _declare_word(shell, builtin, word, letters, command.span)
    return Status.YES


def restore(shell: Shell, saved: dict[str, Variable | None]) -> None:
    for name, held in saved.items():
        if held is None:
            shell.state.variables.pop(name, None)
        else:
            shell.state.variables[name] = held


def _declare_word(shell: Shell, builtin: str, word: Word, letters: str, span: Span) -> None:
    if match := _ASSIGNS.match(word.prefix):
        name, value = match[1], word.after(match.end())
        _prepare(shell, builtin, name, letters)
        shell.assign(name, value.pieces, value.value.origin.span or span, span)
    elif word.text is None:
        if not shell.arms:  # behind a test, it comes from an optional file that the project lacks
            shell.state.opened_by = f"what `{builtin}` is given on line {span.line}"
        return
    else:
        name = word.text
        _prepare(shell, builtin, name, letters)
        if builtin == "local" and "A" not in letters:
            shell.state.variables[name] = Variable(name, {})
    _export(shell, name, letters)


def _prepare(shell: Shell, builtin: str, name: str, letters: str) -> None:
    if builtin in ("local", "declare", "typeset") and "g" not in letters:
        shell.locals[-1].setdefault(name, shell.state.variables.get(name))
    if "A" in letters:
        shell.state.variables[name] = Variable(name, {}, array=True, keyed=True)


def _export(shell: Shell, name: str, letters: str) -> None:
    state = shell.state
    if "x" not in letters:
        return
    if name in state.variables:
        state.variables[name] = replace(state.variables[name], exported="n" not in letters)
    else:
        state.to_export |= {name}


def _assign_array(
    shell: Shell, assignment: syntax.Assignment, tokens: tuple[syntax.Token, ...]
) -> None:
    name = assignment.name
    before = shell.state.variables.get(name) or Variable(name, {})
    items = dict(before.items) if assignment.appends else {}
    for word in (word for token in tokens for word in shell.words(token)):
        if match := _KEYED_ITEM.match(word.prefix):
            items[match[1]] = word.after(match.end()).pieces
        else:
            key = len(items)
            while str(key) in items:
                key += 1
            items[str(key)] = word.pieces
    if len(items) > MOST_ITEMS:
        items = {"0": (Flags(f"{name} has too many items"),)}
    span = assignment.span
    shell.state.variables[name] = Variable(name, items, False, span, span, True, before.keyed)
