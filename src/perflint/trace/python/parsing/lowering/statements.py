"""Lowers statements. Each `on_X` gives the statements that libcst's class X stands for."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import libcst as cst

from perflint.trace.python.parsing import syntax as s
from perflint.trace.python.parsing.lowering.cursor import Cursor
from perflint.trace.python.parsing.lowering.expressions import OPERATORS, Expressions
from perflint.trace.python.parsing.lowering.patterns import Patterns


class Statements(Expressions):
    def __init__(self, cursor: Cursor, splices: Mapping[int, s.Block]) -> None:
        super().__init__(cursor)
        self.splices = splices

    def statements(self, nodes: Sequence[cst.CSTNode]) -> s.Block:
        block: list[s.Statement] = []
        for line in nodes:
            for node in line.body if type(line) is cst.SimpleStatementLine else (line,):
                block += self.handler(type(node))(self, node)
        return tuple(block)

    def _clause(self, keyword: str, node: cst.Else | cst.Finally | None) -> s.Block:
        if node is None:
            return ()
        self.eat(keyword)
        return self.statements(node.body.body)

    def on_Expr(self, node: cst.Expr) -> s.Block:
        value = self.expr(node.value)
        if isinstance(value, s.Literal) or (isinstance(value, s.Opaque) and not value.parts):
            return ()
        return (s.Evaluate(self.since(self.cursor.start), value),)

    def on_Pass(self, node: cst.Pass) -> s.Block:
        self.eat("pass")
        return self.splices.get(self.cursor.line, ())

    def on_Assign(self, node: cst.Assign) -> s.Block:
        first, start = self.expr(node.targets[0].target), self.cursor.start
        targets = (first, *[self.expr(other.target) for other in node.targets[1:]])
        value = self.expr(node.value)
        return (s.Assign(self.since(start), targets, value),)

    def on_AnnAssign(self, node: cst.AnnAssign) -> s.Block:
        target, start = self.expr(node.target), self.cursor.start
        annotation, value = self.expr(node.annotation.annotation), self.optional(node.value)
        return (s.Declare(self.since(start), target, annotation, value),)

    def on_AugAssign(self, node: cst.AugAssign) -> s.Block:
        target, start = self.expr(node.target), self.cursor.start
        op = OPERATORS[type(node.operator)]
        self.eat(op)
        value = self.expr(node.value)
        return (s.Update(self.since(start), target, op, value),)

    def on_TypeAlias(self, node: cst.TypeAlias) -> s.Block:
        start = self.eat("type")
        target = self.expr(node.name)
        self._pass_type_parameters(node.type_parameters)
        value = s.Opaque(self.expr(node.value).at, ())
        return (s.Assign(self.since(start), (target,), value),)

    def on_Return(self, node: cst.Return) -> s.Block:
        start = self.eat("return")
        value = self.optional(node.value)
        return (s.Return(self.since(start), value),)

    def on_Raise(self, node: cst.Raise) -> s.Block:
        start = self.eat("raise")
        self.optional(node.exc)
        if node.cause is not None:
            self.eat("from")
            self.expr(node.cause.item)
        return (s.Jump(self.since(start), "raise"),)

    def on_Break(self, node: cst.Break | cst.Continue) -> s.Block:
        kind = type(node).__name__.lower()
        return (s.Jump(self.since(self.eat(kind)), kind),)

    on_Continue = on_Break

    def on_Assert(self, node: cst.Assert) -> s.Block:
        start = self.eat("assert")
        test = self.expr(node.test)
        self.optional(node.msg)
        return (s.Assert(self.since(start), test),)

    def on_Del(self, node: cst.Del) -> s.Block:
        start = self.eat("del")
        target = self.expr(node.target)
        targets = target.items if isinstance(target, s.Display) else (target,)
        return (s.Delete(self.since(start), targets),)

    def on_Global(self, node: cst.Global | cst.Nonlocal) -> s.Block:
        kind = type(node).__name__.lower()
        start = self.eat(kind)
        names = tuple(self._dotted(item.name) for item in node.names)
        return (s.Outer(self.since(start), kind, names),)

    on_Nonlocal = on_Global

    def _dotted(self, node: Any) -> str:
        if isinstance(node, cst.Attribute):
            return f"{self._dotted(node.value)}.{self._dotted(node.attr)}"
        self.eat(node.value)
        return str(node.value)

    def _alias(self, node: cst.AsName | None) -> str | None:
        if node is None:
            return None
        self.eat("as")
        return self._dotted(node.name)

    def on_Import(self, node: cst.Import) -> s.Block:
        start = self.eat("import")
        names = [(self._dotted(name.name), self._alias(name.asname)) for name in node.names]
        return tuple(s.Import(self.since(start), module, alias) for module, alias in names)

    def on_ImportFrom(self, node: cst.ImportFrom) -> s.Block:
        start = self.eat("from")
        module = self._dotted(node.module) if node.module else ""
        self.eat("import")
        if node.lpar:
            self.eat("(")
        names = []
        if isinstance(node.names, cst.ImportStar):
            self.eat("*")
            names.append(("*", "*"))
        else:
            for imported in node.names:
                name = self._dotted(imported.name)
                names.append((name, self._alias(imported.asname) or name))
        if node.rpar:
            self.eat(")")
        return (s.ImportFrom(self.since(start), module, len(node.relative), tuple(names)),)

    def on_LazyImport(self, node: Any) -> s.Block:
        self.eat("lazy")
        return self.on_ImportFrom(node) if hasattr(node, "module") else self.on_Import(node)

    on_LazyImportFrom = on_LazyImport

    def on_If(self, node: cst.If, keyword: str = "if") -> s.Block:
        start = self.eat(keyword)
        test, at = self.expr(node.test), self.since(start)
        then = self.statements(node.body.body)
        if isinstance(node.orelse, cst.If):
            return (s.If(at, test, then, self.on_If(node.orelse, "elif")),)
        return (s.If(at, test, then, self._clause("else", node.orelse)),)

    def on_For(self, node: cst.For) -> s.Block:
        start = self.keyword("for", node.asynchronous)
        target = self.expr(node.target)
        self.eat("in")
        source, at = self.expr(node.iter), self.since(start)
        body = self.statements(node.body.body)
        return (s.For(at, target, source, body, self._clause("else", node.orelse)),)

    def on_While(self, node: cst.While) -> s.Block:
        start = self.eat("while")
        test, at = self.expr(node.test), self.since(start)
        body = self.statements(node.body.body)
        return (s.While(at, test, body, self._clause("else", node.orelse)),)

    def on_With(self, node: cst.With) -> s.Block:
        start = self.keyword("with", node.asynchronous)
        if isinstance(node.lpar, cst.LeftParen):
            self.eat("(")
        items = []
        for item in node.items:
            manager, target = self.expr(item.item), None
            if item.asname is not None:
                self.eat("as")
                target = self.expr(item.asname.name)
            items.append((manager, target))
        if isinstance(node.rpar, cst.RightParen):
            self.eat(")")
        at, body = self.since(start), self.statements(node.body.body)
        for manager, target in reversed(items):
            body = (s.With(at, manager, target, body),)
        return body

    def on_Try(self, node: cst.Try | cst.TryStar) -> s.Block:
        at = self.since(self.eat("try"))
        body = self.statements(node.body.body)
        handlers = tuple(self._except(handler) for handler in node.handlers)
        otherwise = self._clause("else", node.orelse)
        return (s.Try(at, body, handlers, otherwise, self._clause("finally", node.finalbody)),)

    on_TryStar = on_Try

    def _except(self, node: cst.ExceptHandler | cst.ExceptStarHandler) -> s.Handler:
        start = self.eat("except")
        if isinstance(node, cst.ExceptStarHandler):
            self.eat("*")
        catches, name = self.optional(node.type), self._alias(node.name)
        return s.Handler(self.since(start), catches, name, self.statements(node.body.body))

    def on_Match(self, node: cst.Match) -> s.Block:
        start = self.eat("match")
        subject, at = self.expr(node.subject), self.since(start)
        held: s.Block = ()
        if not isinstance(subject, s.Name):
            name = s.Name(subject.at, "<subject>")
            held, subject = (s.Assign(at, (name,), subject),), name
        cases = [self._case(case, subject) for case in node.cases]
        rest: s.Block = ()
        for captures, branch in reversed(cases):
            always = isinstance(branch.test, s.Literal)
            rest = captures + (branch.then if always else (branch._replace(otherwise=rest),))
        return held + rest

    def _case(self, node: cst.MatchCase, subject: s.Expr) -> tuple[s.Block, s.If]:
        """What a case binds, which its guard may read, and then its branch."""
        start, patterns = self.eat("case"), Patterns(self)
        test = patterns.test(node.pattern, subject)
        if node.guard is not None:
            self.eat("if")
            guard = self.expr(node.guard)
            test = s.Logical(self.since(start), "and", test, guard)
        branch = s.If(self.since(start), test, self.statements(node.body.body), ())
        return tuple(patterns.captures), branch

    def _decorators(self, nodes: Sequence[cst.Decorator]) -> tuple[s.Expr, ...]:
        decorators = []
        for node in nodes:
            self.eat("@")
            decorators.append(self.expr(node.decorator))
        return tuple(decorators)

    def _pass_type_parameters(self, node: cst.TypeParameters | None) -> None:
        if node is None:
            return
        self.eat("[")
        for parameter in node.params:
            self.eat(parameter.param.name.value)
            self.optional(getattr(parameter.param, "bound", None))
            self.optional(parameter.default)
        self.eat("]")

    def on_FunctionDef(self, node: cst.FunctionDef) -> s.Block:
        decorators = self._decorators(node.decorators)
        if node.asynchronous:
            self.eat("async")
        start = self.eat("def")
        name, at = self._dotted(node.name), self.since(start)
        self._pass_type_parameters(node.type_parameters)
        self.eat("(")
        parameters = self.parameters(node.params)
        self.eat(")")
        if node.returns is not None:
            self.eat("->")
            self.expr(node.returns.annotation)
        outer, self.yields = self.yields, False
        body = self.statements(node.body.body)
        yields, self.yields = self.yields, outer
        return (
            s.Function(at, name, parameters, body, decorators, yields, bool(node.asynchronous)),
        )

    def on_ClassDef(self, node: cst.ClassDef) -> s.Block:
        decorators = self._decorators(node.decorators)
        start = self.eat("class")
        name, at = self._dotted(node.name), self.since(start)
        self._pass_type_parameters(node.type_parameters)
        bases, keywords = (
            self.arguments([*node.bases, *node.keywords])
            if isinstance(node.lpar, cst.LeftParen)
            else ((), ())
        )
        return (s.Class(at, name, bases, keywords, self.statements(node.body.body), decorators),)
