"""Lowers numbers and strings."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import libcst as cst

from perflint.trace.python.parsing import syntax as s
from perflint.trace.python.parsing.lowering.cursor import Cursor

_MOST_DIGITS = 400
_LONE_BACKSLASH = re.compile(r"(\\[\x00-\xff])|\\")


class Literals:
    def __init__(self, cursor: Cursor) -> None:
        self.cursor = cursor
        self.eat = cursor.eat
        self.since = cursor.since

    def expr(self, node: cst.BaseExpression) -> s.Expr:
        raise NotImplementedError

    def on_Integer(self, node: cst.Integer) -> s.Expr:
        at = self.since(self.eat(node.value))
        if len(node.value) > _MOST_DIGITS:
            return s.Opaque(at, ())
        return s.Literal(at, int(node.value, 0))

    def on_Float(self, node: cst.Float) -> s.Expr:
        return s.Literal(self.since(self.eat(node.value)), float(node.value))

    def on_Imaginary(self, node: cst.Imaginary) -> s.Expr:
        return s.Opaque(self.since(self.eat(node.value)), ())

    def on_Ellipsis(self, node: cst.Ellipsis) -> s.Expr:
        return s.Opaque(self.since(self.eat("...")), ())

    def on_SimpleString(self, node: cst.SimpleString) -> s.Expr:
        token = node.value
        at = self.since(self.eat(token))
        quoted = token.lstrip("rRbBuU")
        prefix = token[: len(token) - len(quoted)].lower()
        if "b" in prefix:
            return s.Opaque(at, ())
        quotes = 3 if quoted.startswith(('"""', "'''")) else 1
        return _text(at, quoted[quotes:-quotes], "r" in prefix)

    def on_ConcatenatedString(self, node: cst.ConcatenatedString) -> s.Expr:
        pieces = [self.expr(node.left)]
        rest = node.right
        while isinstance(rest, cst.ConcatenatedString):
            pieces.append(self.expr(rest.left))
            rest = rest.right
        pieces.append(self.expr(rest))
        at = self.since(pieces[0].at)
        texts = [str(piece.value) for piece in pieces if isinstance(piece, s.Literal)]
        if len(texts) == len(pieces):
            return s.Literal(at, "".join(texts))
        parts: list[s.Expr] = []
        for piece in pieces:
            parts += piece.parts if isinstance(piece, s.FormatString) else (piece,)
        return s.FormatString(at, tuple(parts))

    def on_FormattedString(self, node: cst.FormattedString) -> s.Expr:
        start = self.eat(node.start)
        parts = self._format_parts(node.parts, "r" in node.start.lower())
        self.eat(node.end)
        return s.FormatString(self.since(start), parts)

    def on_TemplatedString(self, node: Any) -> s.Expr:
        text = self.on_FormattedString(node)
        return s.Opaque(text.at, (text,))

    def _format_parts(self, parts: Sequence[Any], raw: bool) -> tuple[s.Expr, ...]:
        lowered = []
        for part in parts:
            if hasattr(part, "expression"):
                lowered.append(self._field(part, raw))
            else:
                text = part.value.replace("{{", "{").replace("}}", "}")
                lowered.append(_text(self.eat(part.value), text, raw))
        return tuple(lowered)

    def _field(self, field: cst.FormattedStringExpression, raw: bool) -> s.Expr:
        start = self.eat("{")
        value = self.expr(field.expression)
        if field.conversion:
            self.eat(field.conversion)
        spec: tuple[s.Expr, ...] = ()
        if field.format_spec is not None:
            self.eat(":")
            spec = self._format_parts(field.format_spec, raw)
        self.eat("}")
        if spec or field.equal or field.conversion in ("r", "a"):
            return s.Opaque(self.since(start), (value, *spec))
        return value


def _text(at: s.At, body: str, raw: bool) -> s.Expr:
    if raw or "\\" not in body:
        return s.Literal(at, body)
    # A lone backslash before a wide character, or before a field, stands for itself.
    body = _LONE_BACKSLASH.sub(lambda match: match[1] or "\\\\", body)
    try:
        return s.Literal(at, body.encode("latin-1", "backslashreplace").decode("unicode_escape"))
    except UnicodeError:
        return s.Opaque(at, ())
