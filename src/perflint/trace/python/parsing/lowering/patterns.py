"""Lowers the patterns of `match` to tests and assignments."""

from __future__ import annotations

from typing import Any

import libcst as cst

from perflint.trace.python.parsing import syntax as s
from perflint.trace.python.parsing.lowering.expressions import Expressions, joined


class Patterns:
    """Lowers one `case`. Each method gives the test that its pattern makes of a subject."""

    def __init__(self, expressions: Expressions) -> None:
        self.expr = expressions.expr
        self.eat = expressions.eat
        self.cursor = expressions.cursor
        self.captures: list[s.Statement] = []

    def test(self, node: Any, subject: s.Expr) -> s.Expr:
        if isinstance(node, cst.MatchValue | cst.MatchSingleton):
            value = self.expr(node.value)
            op = "==" if isinstance(node, cst.MatchValue) else "is"
            return s.Compare(value.at, op, subject, value)
        parentheses = getattr(node, "lpar", ())
        for _ in parentheses:
            self.eat("(")
        test = self._compound(node, subject)
        for _ in parentheses:
            self.eat(")")
        return test

    def _compound(self, node: Any, subject: s.Expr) -> s.Expr:
        if isinstance(node, cst.MatchAs | cst.MatchStar):
            return self._capture(node, subject)
        if isinstance(node, cst.MatchOr):
            tests = [self.test(option.pattern, subject) for option in node.patterns]
            return joined(self.cursor.since(tests[0].at), "or", tests)
        if isinstance(node, cst.MatchClass):
            return self._instance(node, subject)
        if isinstance(node, cst.MatchMapping):
            return self._mapping(node, subject)
        return self._sequence(node, subject)

    def _capture(self, node: cst.MatchAs | cst.MatchStar, subject: s.Expr) -> s.Expr:
        test = None
        if isinstance(node, cst.MatchStar):
            self.eat("*")
        elif node.pattern is not None:
            test = self.test(node.pattern, subject)
            self.eat("as")
        if node.name is None:
            return s.Literal(self.cursor.since(self.eat("_")), True)
        target = self.expr(node.name)
        self.captures.append(s.Assign(target.at, (target,), subject))
        return test or s.Literal(target.at, True)

    def _instance(self, node: cst.MatchClass, subject: s.Expr) -> s.Expr:
        kind = self.expr(node.cls)
        tests: list[s.Expr] = [s.Call(kind.at, s.Name(kind.at, "isinstance"), (subject, kind), ())]
        self.eat("(")
        tests += [self.test(part.value, s.Opaque(kind.at, (subject,))) for part in node.patterns]
        for keyword in node.kwds:
            at = self.expr(keyword.key).at
            tests.append(self.test(keyword.pattern, s.Attribute(at, subject, keyword.key.value)))
        self.eat(")")
        return joined(self.cursor.since(kind.at), "and", tests)

    def _mapping(self, node: cst.MatchMapping, subject: s.Expr) -> s.Expr:
        start = self.cursor.since(self.eat("{"))
        tests: list[s.Expr] = [s.Opaque(start, (subject,))]
        for element in node.elements:
            key = self.expr(element.key)
            tests.append(self.test(element.pattern, s.Subscript(key.at, subject, key)))
        if node.rest is not None:
            self.eat("**")
            rest = self.expr(node.rest)
            self.captures.append(s.Assign(rest.at, (rest,), s.Opaque(rest.at, ())))
        self.eat("}")
        return joined(self.cursor.since(start), "and", tests)

    def _sequence(self, node: Any, subject: s.Expr) -> s.Expr:
        bracketed = getattr(node, "lbracket", None) is not None
        at = self.cursor.since(self.eat("[") if bracketed else self.cursor.here())
        starred = any(isinstance(part, cst.MatchStar) for part in node.patterns)
        unknown = s.Opaque(at, (subject,))
        size = s.Call(at, s.Name(at, "len"), (subject,), ())
        tests: list[s.Expr] = [
            unknown if starred else s.Compare(at, "==", size, s.Literal(at, len(node.patterns)))
        ]
        for index, part in enumerate(node.patterns):
            item = unknown if starred else s.Subscript(at, subject, s.Literal(at, index))
            tests.append(self.test(part if isinstance(part, cst.MatchStar) else part.value, item))
        if bracketed:
            self.eat("]")
        return joined(self.cursor.since(at), "and", tests)
