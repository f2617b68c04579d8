"""Evaluates `$(( ))`, `let`, `expr` and `bc` on partly known numbers."""

from __future__ import annotations

import itertools
import re
from collections.abc import Callable
from typing import Protocol

from perflint.core.arithmetic import calculate, compare
from perflint.core.spans import Span
from perflint.core.values import (
    NOWHERE,
    Bounds,
    Const,
    Unknown,
    Value,
    derived,
    join,
    number_of,
    range_of,
    with_origin,
)
from perflint.trace.launch.commands.words import Text, count_of, outline, stretch, value_of

_TOKEN = re.compile(r"[\w#.\0]+|\+\+|--|\*\*|<<=?|>>=?|&&|\|\||[-+*/%&|^<>=!]=|\S")
_LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %", "**"]
_BINDING = {op: level for level, ops in enumerate(_LEVELS) for op in ops.split()}
_COMPARISONS = frozenset({"==", "!=", "<", "<=", ">", ">="})
_ASSIGNMENTS = frozenset({"=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="})
_LONGEST = 400


class Scope(Protocol):
    compared: list[Value]

    def number(self, name: str, index: str | None, counter: bool = False) -> Value:
        """A variable's value. A counter that was never set starts at zero."""

    def store(self, name: str, index: str | None, value: Value) -> None: ...


class _Malformed(Exception):
    pass


def evaluate(text: Text, span: Span | None, scope: Scope) -> Value:
    found = itertools.islice(_TOKEN.finditer(outline(text)), _LONGEST + 1)
    tokens = [value_of(stretch(text, *match.span())) for match in found]
    expression = _Expression(tokens, span, scope)
    try:
        value = expression.sequence() if 0 < len(tokens) <= _LONGEST else None
    except (_Malformed, RecursionError):
        value = None
    if value is None or expression.at < len(tokens):
        return Unknown("the arithmetic cannot be worked out", derived(span, *tokens))
    return value if len(tokens) == 1 else with_origin(value, derived(span, *expression.operands))


def truth(value: Value) -> bool | None:
    return compare("!=", value, Const(0))


class _Expression:
    def __init__(self, tokens: list[Value], span: Span | None, scope: Scope) -> None:
        self._tokens, self._span, self._scope = tokens, span, scope
        self.at = 0
        self.operands: list[Value] = []
        self._runs: bool | None = True  # False in the operand that `&&`, `||` or `?` skips

    def sequence(self) -> Value:
        value = self._conditional()
        while self._take(","):
            value = self._conditional()
        return value

    def _peek(self) -> str:
        token = self._tokens[self.at] if self.at < len(self._tokens) else None
        return str(token.value) if isinstance(token, Const) else ""

    def _take(self, *wanted: str) -> str:
        found = self._peek() if self._peek() in wanted else ""
        self.at += bool(found)
        return found

    def _expect(self, wanted: str) -> None:
        if not self._take(wanted):
            raise _Malformed

    def _only_if(self, runs: bool | None, read: Callable[[], Value]) -> Value:
        before = self._runs
        self._runs = False if False in (before, runs) else before and runs
        value = read()
        self._runs = before
        return value

    def _conditional(self) -> Value:
        condition = self._binary(0)
        if not self._take("?"):
            return condition
        holds = truth(condition)
        first = self._only_if(holds, self.sequence)
        self._expect(":")
        second = self._only_if(None if holds is None else not holds, self._conditional)
        return join([first, second]) if holds is None else first if holds else second

    def _binary(self, least: int) -> Value:
        left = self._unary()
        while (level := _BINDING.get(op := self._peek(), -1)) >= least:
            self.at += 1
            if op in ("&&", "||"):
                left = self._logical(left, level, settled_by=op == "||")
            else:
                left = self._apply(op, left, self._binary(level + (op != "**")))
        return left

    def _logical(self, left: Value, level: int, settled_by: bool) -> Value:
        first = truth(left)
        runs = None if first is None else first != settled_by
        second = truth(self._only_if(runs, lambda: self._binary(level + 1)))
        if settled_by in (first, second):
            return _boolean(settled_by)
        return _boolean(None if None in (first, second) else not settled_by)

    def _apply(self, op: str, left: Value, right: Value) -> Value:
        if op in _COMPARISONS or op == "%":
            self._scope.compared += (right, left)
        if op in _COMPARISONS:
            return _boolean(compare(op, left, right))
        first, second = number_of(left), number_of(right)
        if op in "/%" and first is not None and second and min(first, second) < 0:
            quotient = int(first / second)  # C rounds towards zero
            return Const(quotient if op == "/" else first - quotient * second)
        return calculate("//" if op == "/" else op, left, right, NOWHERE)

    def _unary(self) -> Value:
        op = self._take("-", "+", "!", "~", "++", "--")
        if op in ("++", "--"):
            name, index = self._target()
            return self._store(name, index, op[0], Const(1))
        if not op:
            return self._primary()
        value = self._unary()
        if op == "!":
            return _boolean(compare("==", value, Const(0)))
        return value if op == "+" else calculate("-", Const(-(op == "~")), value, NOWHERE)

    def _primary(self) -> Value:
        if self.at >= len(self._tokens):
            raise _Malformed
        if self._take("("):
            value = self.sequence()
            self._expect(")")
            return value
        if self._peek().isidentifier():
            return self._variable()
        token = self._tokens[self.at]
        self.at += 1
        self.operands.append(token)
        return _literal(token) if isinstance(token, Const) else count_of(token)

    def _target(self) -> tuple[str, str | None]:
        name, index = self._peek(), None
        if not name.isidentifier():
            raise _Malformed
        self.at += 1
        if self._take("["):
            index = str(number_of(self.sequence()))
            self._expect("]")
        return name, index

    def _variable(self) -> Value:
        name, index = self._target()
        if op := self._take(*_ASSIGNMENTS):
            return self._store(name, index, op[:-1], self._conditional())
        value = self._scope.number(name, index)
        self.operands.append(value)
        if op := self._take("++", "--"):
            before = self._scope.number(name, index, counter=True)
            self._store(name, index, op[0], Const(1))
            return before
        return value

    def _store(self, name: str, index: str | None, op: str, value: Value) -> Value:
        if op:
            value = self._apply(op, self._scope.number(name, index, counter=True), value)
        origin = derived(self._span, *self.operands)._replace(editable=False)
        if self._runs is not False:
            stored = value if self._runs else Unknown(f"{name} may have changed")
            self._scope.store(name, index, with_origin(stored, origin))
        return value


def _boolean(holds: bool | None) -> Value:
    return Bounds(0, 1) if holds is None else Const(int(holds))


def _literal(token: Const) -> Value:
    spelt = str(token.value)
    base, _, digits = spelt.rpartition("#")
    try:
        radix = int(base) if base else 16 if spelt[:2] == "0x" else 8 if spelt[0] == "0" else 10
        number = Const(int(digits, radix), token.origin)
    except ValueError as error:
        raise _Malformed from error
    if range_of(number)[1] > 2**63:
        raise _Malformed
    return number
