"""Decides `test`, `[ ]` and `[[ ]]`."""

from __future__ import annotations

import fnmatch
from collections.abc import Callable, Sequence
from typing import NamedTuple

from perflint.core.arithmetic import compare
from perflint.core.values import Const, OneOf
from perflint.trace.launch.commands.words import Word, count_of
from perflint.trace.launch.shell.expansion import Expander
from perflint.trace.launch.shell.state import Status

_NUMERIC = {"-eq": "==", "-ne": "!=", "-lt": "<", "-le": "<=", "-gt": ">", "-ge": ">="}
_ON_FILES = frozenset({"-e", "-f", "-d", "-r", "-s", "-x"})


class Operand(NamedTuple):
    word: Word
    pattern: str | None = None  # what it matches on the right of `==` in `[[ ]]`


def matches(subject: Word, pattern: str | None) -> Status:
    if pattern == "*":
        return Status.YES
    value = subject.value
    if pattern is None or not isinstance(value, Const | OneOf):
        return Status.MAYBE
    options = value.options if isinstance(value, OneOf) else (value,)
    answers = {fnmatch.fnmatchcase(str(option.value), pattern) for option in options}
    return Status.of(answers.pop() if len(answers) == 1 else None)


class Condition:
    def __init__(self, expander: Expander, exists: Callable[[Word], bool], extended: bool) -> None:
        self._expander, self._exists = expander, exists
        self._joints = ("||", "&&") if extended else ("-o", "-a")
        self._extended = extended

    def decide(self, operands: Sequence[Operand]) -> Status:
        spelt = [operand.word.text for operand in operands]
        for joint, combine in zip(self._joints, (max, min), strict=True):
            depth = 0
            for at, text in enumerate(spelt):
                depth += (text == "(") - (text == ")")
                if text == joint and depth == 0 and 0 < at < len(spelt) - 1:
                    return combine(self.decide(operands[:at]), self.decide(operands[at + 1 :]))
        if len(spelt) > 1 and spelt[0] == "!":
            return self.decide(operands[1:]).negated
        if len(spelt) > 2 and spelt[0] == "(" and spelt[-1] == ")":
            return self.decide(operands[1:-1])
        if len(spelt) == 1:
            return self._expander.is_empty(operands[0].word.pieces).negated
        if len(spelt) == 2:
            return self._unary(spelt[0] or "", operands[1].word)
        if len(spelt) == 3:
            return self._binary(operands[0].word, spelt[1] or "", operands[2])
        return Status.MAYBE if spelt else Status.NO

    def _unary(self, op: str, operand: Word) -> Status:
        if op in ("-z", "-n"):
            empty = self._expander.is_empty(operand.pieces)
            return empty if op == "-z" else empty.negated
        if op == "-v" and operand.text:
            state = self._expander.state
            unset = Status.MAYBE if state.opened_by else Status.UNLIKELY
            return Status.YES if operand.text in state.variables else unset
        return Status.LIKELY if op in _ON_FILES and self._exists(operand) else Status.MAYBE

    def _binary(self, left: Word, op: str, right: Operand) -> Status:
        if op in _NUMERIC:
            first, second = (
                self._expander.calculate(side.pieces, None) if self._extended else count_of(side)
                for side in (left, right.word)
            )
            self._expander.compared += (second, first)
            return Status.of(compare(_NUMERIC[op], first, second))
        if op not in ("=", "==", "!="):
            return Status.MAYBE
        equal = self._equal(left, right)
        return equal.negated if op == "!=" else equal

    def _equal(self, left: Word, right: Operand) -> Status:
        for one, other in ((left, right.word), (right.word, left)):
            # `"$1" = ""`, or the older `x$1 = x`, asks whether something was given.
            if one.text is None and other.text is not None and one.prefix == other.text:
                return self._expander.is_empty(one.after(len(other.text)).pieces)
        if self._extended:
            return matches(left, right.pattern)
        wanted = right.word.text
        return matches(left, wanted and "".join(f"[{c}]" if c in "*?[" else c for c in wanted))
