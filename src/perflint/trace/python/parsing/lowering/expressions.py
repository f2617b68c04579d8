"""Lowers expressions. The method `on_X` lowers libcst's class X."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import libcst as cst

from perflint.core.errors import Unreadable
from perflint.trace.python.parsing import syntax as s
from perflint.trace.python.parsing.lowering.cursor import Cursor
from perflint.trace.python.parsing.lowering.literals import Literals

# Longer runs of arithmetic are generated formulas. They are flattened so that no walk overflows.
_LONGEST_CHAIN = 60
_CONSTANTS = {"True": True, "False": False, "None": None}
_BINARY = {
    "Add": "+",
    "Subtract": "-",
    "Multiply": "*",
    "Divide": "/",
    "FloorDivide": "//",
    "Modulo": "%",
    "Power": "**",
    "MatrixMultiply": "@",
    "LeftShift": "<<",
    "RightShift": ">>",
    "BitAnd": "&",
    "BitOr": "|",
    "BitXor": "^",
}
OPERATORS: dict[type, str] = {
    **{getattr(cst, name): op for name, op in _BINARY.items()},
    **{getattr(cst, name + "Assign"): op for name, op in _BINARY.items()},
    **{cst.Not: "not", cst.Minus: "-", cst.Plus: "+", cst.BitInvert: "~"},
    **{cst.And: "and", cst.Or: "or", cst.Equal: "==", cst.NotEqual: "!="},
    **{cst.LessThan: "<", cst.LessThanEqual: "<=", cst.GreaterThan: ">"},
    **{cst.GreaterThanEqual: ">=", cst.In: "in", cst.NotIn: "not in"},
    **{cst.Is: "is", cst.IsNot: "is not"},
}


def joined(at: s.At, op: str, operands: Sequence[s.Expr]) -> s.Expr:
    """Operands joined by `and` or `or`, as a balanced tree."""
    if len(operands) == 1:
        return operands[0]
    half = (len(operands) + 1) // 2
    return s.Logical(at, op, joined(at, op, operands[:half]), joined(at, op, operands[half:]))


class Expressions(Literals):
    def __init__(self, cursor: Cursor) -> None:
        super().__init__(cursor)
        self.yields = False

    def handler(self, kind: type) -> Callable[[Any, Any], Any]:
        # Looked up by name, as older releases of libcst lack the newest syntax.
        if kind in _HANDLERS:
            return _HANDLERS[kind]
        found = getattr(type(self), "on_" + kind.__name__, None)
        if found is None:
            reason = f"syntax that perflint cannot read after line {self.cursor.line}"
            raise Unreadable(self.cursor.path, reason)
        _HANDLERS[kind] = found
        return _HANDLERS[kind]

    def expr(self, node: cst.BaseExpression) -> s.Expr:
        lower = _HANDLERS.get(type(node)) or self.handler(type(node))
        if node.lpar:
            opened = [self.eat("(") for _ in node.lpar]
            lowered: s.Expr = lower(self, node)
            for _ in opened:
                self.eat(")")
            self.cursor.start = opened[0]
        else:
            lowered = lower(self, node)
        return lowered

    def optional(self, node: cst.BaseExpression | None) -> s.Expr | None:
        return None if node is None else self.expr(node)

    def on_Name(self, node: cst.Name) -> s.Expr:
        name = node.value
        at = self.cursor.start = self.eat(name)
        return s.Literal(at, _CONSTANTS[name]) if name in _CONSTANTS else s.Name(at, name)

    def on_Attribute(self, node: cst.Attribute) -> s.Expr:
        value, name = self.expr(node.value), node.attr.value
        self.eat(name)
        return s.Attribute(self.since(self.cursor.start), value, name)

    def on_Call(self, node: cst.Call) -> s.Expr:
        function, start = self.expr(node.func), self.cursor.start
        args, keywords = self.arguments(node.args)
        return s.Call(self.since(start), function, args, keywords)

    def arguments(
        self, given: Sequence[cst.Arg]
    ) -> tuple[tuple[s.Expr, ...], tuple[tuple[str | None, s.Expr], ...]]:
        args: list[s.Expr] = []
        keywords: list[tuple[str | None, s.Expr]] = []
        self.eat("(")
        for arg in given:
            if arg.keyword is not None:
                self.eat(arg.keyword.value)
                keywords.append((arg.keyword.value, self.expr(arg.value)))
            elif not arg.star:
                args.append(self.expr(arg.value))
            elif arg.star == "*":
                args.append(self.on_StarredElement(arg))
            else:
                self.eat("**")
                keywords.append((None, self.expr(arg.value)))
        self.eat(")")
        return tuple(args), tuple(keywords)

    def on_StarredElement(self, node: cst.StarredElement | cst.Arg | cst.Index) -> s.Expr:
        start = self.eat("*")
        value = self.expr(node.value)
        return s.Starred(self.since(start), value)

    def on_Subscript(self, node: cst.Subscript) -> s.Expr:
        value, start = self.expr(node.value), self.cursor.start
        self.eat("[")
        keys = [self._key(element.slice) for element in node.slice]
        key = keys[0]
        if isinstance(node.slice[0].comma, cst.Comma):
            key = s.Display(self.since(key.at), "tuple", tuple(keys))
        self.eat("]")
        return s.Subscript(self.since(start), value, key)

    def _key(self, node: Any) -> s.Expr:
        if type(node) is cst.Index and type(node.value) is cst.Ellipsis:
            return s.Slice(self.expr(node.value).at, None, None, None)  # all of the other axes
        if type(node) is cst.Index:
            return self.on_StarredElement(node) if node.star else self.expr(node.value)
        lower, start = self.optional(node.lower), self.cursor.start
        colon = self.eat(":")
        upper = self.optional(node.upper)
        if isinstance(node.second_colon, cst.Colon):
            self.eat(":")
        step = self.optional(node.step)
        return s.Slice(self.since(start if lower else colon), lower, upper, step)

    def on_BinaryOperation(self, node: cst.BinaryOperation | cst.BooleanOperation) -> s.Expr:
        chain: list[Any] = [node]
        while type(chain[-1].left) is type(node) and not chain[-1].left.lpar:
            chain.append(chain[-1].left)
        left, start = self.expr(chain[-1].left), self.cursor.start
        operands = [left]
        kind = s.Binary if type(node) is cst.BinaryOperation else s.Logical
        for link in reversed(chain):
            op = OPERATORS[type(link.operator)]
            self.eat(op)
            operands.append(self.expr(link.right))
            left = kind(self.since(start), op, left, operands[-1])
        return left if len(chain) <= _LONGEST_CHAIN else s.Opaque(left.at, tuple(operands))

    on_BooleanOperation = on_BinaryOperation

    def on_UnaryOperation(self, node: cst.UnaryOperation) -> s.Expr:
        op = OPERATORS[type(node.operator)]
        start = self.eat(op)
        value = self.expr(node.expression)
        if op == "-" and isinstance(value, s.Literal) and isinstance(value.value, int | float):
            return s.Literal(self.since(start), -value.value)
        return s.Unary(self.since(start), op, value)

    def on_Comparison(self, node: cst.Comparison) -> s.Expr:
        left, start = self.expr(node.left), self.cursor.start
        tests, left_start = [], start
        for target in node.comparisons:
            op = OPERATORS[type(target.operator)]
            for word in op.split():
                self.eat(word)
            right, right_start = self.expr(target.comparator), self.cursor.start
            tests.append(s.Compare(self.since(left_start), op, left, right))
            left, left_start = right, right_start
        return joined(self.since(start), "and", tests)

    def on_IfExp(self, node: cst.IfExp) -> s.Expr:
        then, start = self.expr(node.body), self.cursor.start
        self.eat("if")
        test = self.expr(node.test)
        self.eat("else")
        otherwise = self.expr(node.orelse)
        return s.Conditional(self.since(start), test, then, otherwise)

    def on_NamedExpr(self, node: cst.NamedExpr) -> s.Expr:
        name = cst.ensure_type(node.target, cst.Name).value
        start = self.eat(name)
        value = self.expr(node.value)
        return s.Walrus(self.since(start), name, value)

    def on_Await(self, node: cst.Await) -> s.Expr:
        start = self.eat("await")
        value = self.expr(node.expression)
        self.cursor.start = start
        return value._replace(awaited=True) if isinstance(value, s.Call) else value

    def on_Yield(self, node: cst.Yield) -> s.Expr:
        self.yields = True
        start, given = self.eat("yield"), node.value
        if isinstance(given, cst.From):
            self.eat("from")
            given = given.item
        value = self.optional(given)
        return s.Yield(self.since(start), value, given is not node.value)

    def _item(self, element: cst.BaseElement) -> s.Expr:
        return self.expr(element if isinstance(element, cst.StarredElement) else element.value)

    def on_Tuple(self, node: cst.Tuple) -> s.Expr:
        if not node.elements:
            return s.Display(self.since(self.cursor.here()), "tuple", ())
        first, start = self._item(node.elements[0]), self.cursor.start
        items = (first, *[self._item(element) for element in node.elements[1:]])
        if isinstance(node.elements[-1].comma, cst.Comma):
            self.eat(",")
        return s.Display(self.since(start), "tuple", items)

    def on_List(self, node: cst.List | cst.Set) -> s.Expr:
        kind, brackets = ("list", "[]") if type(node) is cst.List else ("set", "{}")
        start = self.eat(brackets[0])
        items = tuple([self._item(element) for element in node.elements])
        self.eat(brackets[1])
        return s.Display(self.since(start), kind, items)

    on_Set = on_List

    def on_Dict(self, node: cst.Dict) -> s.Expr:
        start = self.eat("{")
        entries: list[tuple[s.Expr | None, s.Expr]] = []
        for element in node.elements:
            if isinstance(element, cst.DictElement):
                entries.append((self.expr(element.key), self.expr(element.value)))
            else:
                self.eat("**")
                entries.append((None, self.expr(element.value)))
        self.eat("}")
        return s.DictDisplay(self.since(start), tuple(entries))

    def on_GeneratorExp(self, node: cst.GeneratorExp) -> s.Expr:
        element, start = self.expr(node.elt), self.cursor.start
        clauses = self._clauses(node.for_in)
        return s.Comprehension(self.since(start), "generator", None, element, clauses)

    def on_ListComp(self, node: cst.ListComp | cst.SetComp) -> s.Expr:
        kind, brackets = ("list", "[]") if type(node) is cst.ListComp else ("set", "{}")
        start = self.eat(brackets[0])
        element, clauses = self.expr(node.elt), self._clauses(node.for_in)
        self.eat(brackets[1])
        return s.Comprehension(self.since(start), kind, None, element, clauses)

    on_SetComp = on_ListComp

    def on_DictComp(self, node: cst.DictComp) -> s.Expr:
        start = self.eat("{")
        key, value, clauses = self.expr(node.key), self.expr(node.value), self._clauses(node.for_in)
        self.eat("}")
        return s.Comprehension(self.since(start), "dict", key, value, clauses)

    def on_StarredDictComp(self, node: Any) -> s.Expr:
        start = self.eat("{")
        self.eat("**")
        value, clauses = self.expr(node.value), self._clauses(node.for_in)
        self.eat("}")
        at = self.since(start)
        return s.Opaque(at, (s.Comprehension(at, "list", None, value, clauses),))

    def _clauses(self, clause: cst.CompFor | None) -> tuple[s.Clause, ...]:
        clauses = []
        while clause is not None:
            start = self.keyword("for", clause.asynchronous)
            target = self.expr(clause.target)
            self.eat("in")
            source, tests = self.expr(clause.iter), []
            for condition in clause.ifs:
                self.eat("if")
                tests.append(self.expr(condition.test))
            clauses.append(s.Clause(self.since(start), target, source, tuple(tests)))
            clause = clause.inner_for_in
        return tuple(clauses)

    def keyword(self, word: str, asynchronous: cst.Asynchronous | None) -> s.At:
        """Eat a keyword and any `async` before it, and give the place of the first."""
        start = self.eat("async" if asynchronous else word)
        if asynchronous:
            self.eat(word)
        return start

    def on_Lambda(self, node: cst.Lambda) -> s.Expr:
        start = self.eat("lambda")
        parameters = self.parameters(node.params)
        outer, self.yields = self.yields, False
        value = self.expr(node.body)
        yields, self.yields = self.yields, outer
        body = (s.Return(value.at, value),)
        return s.Function(self.since(start), "<lambda>", parameters, body, (), yields)

    def parameters(self, node: cst.Parameters) -> tuple[s.Parameter, ...]:
        found = [self._parameter(param, "plain") for param in (*node.posonly_params, *node.params)]
        if isinstance(node.star_arg, cst.Param):
            found.append(self._parameter(node.star_arg, "*"))
        elif isinstance(node.star_arg, cst.ParamStar):
            self.eat("*")
        found += [self._parameter(param, "keyword") for param in node.kwonly_params]
        if node.star_kwarg is not None:
            found.append(self._parameter(node.star_kwarg, "**"))
        return tuple(found)

    def _parameter(self, node: cst.Param, kind: str) -> s.Parameter:
        if kind in ("*", "**"):
            self.eat(kind)
        at = self.since(self.eat(node.name.value))
        annotation = self.expr(node.annotation.annotation) if node.annotation else None
        return s.Parameter(at, node.name.value, kind, self.optional(node.default), annotation)


_HANDLERS: dict[type, Callable[[Any, Any], Any]] = {}
