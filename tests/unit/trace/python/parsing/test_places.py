"""Every place that lowering finds is the one that libcst's own PositionProvider gives."""

import inspect
import json.decoder
import textwrap

import libcst as cst
import pytest
from libcst.metadata import MetadataWrapper, PositionProvider

from perflint.trace.python.parsing import syntax as s
from perflint.trace.python.parsing.lowering import lower

COUNTERPARTS = {
    s.Name: cst.Name,
    s.Attribute: cst.Attribute,
    s.Call: cst.Call,
    s.Subscript: cst.Subscript,
    s.Slice: (cst.Slice, cst.Ellipsis),
    s.Binary: cst.BinaryOperation,
    s.Unary: cst.UnaryOperation,
    s.Conditional: cst.IfExp,
    s.DictDisplay: cst.Dict,
    s.Literal: (cst.BaseExpression, cst.FormattedStringText),
    s.FormatString: (cst.FormattedString, cst.ConcatenatedString),
    s.Comprehension: cst.BaseComp,
    s.Walrus: cst.NamedExpr,
    s.Yield: cst.Yield,
    s.Assign: cst.Assign,
    s.Declare: cst.AnnAssign,
    s.Update: cst.AugAssign,
    s.Evaluate: cst.Expr,
    s.Assert: cst.Assert,
    s.Import: cst.Import,
    s.ImportFrom: cst.ImportFrom,
}


def nodes_of(tree):
    pending = [tree]
    while pending:
        member = pending.pop()
        if isinstance(member, tuple):
            pending += member
            if hasattr(member, "at"):
                yield member


def misplaced(text):
    true = {}
    for node, place in MetadataWrapper(cst.parse_module(text)).resolve(PositionProvider).items():
        start, end = place.start, place.end
        true.setdefault((start.line, start.column + 1, end.line, end.column + 1), []).append(node)
    return [
        node
        for node in nodes_of(lower("x.py", text))
        if type(node) in COUNTERPARTS
        and not any(
            isinstance(other, COUNTERPARTS[type(node)])
            and (not isinstance(node, s.Name) or other.value == node.name)
            for other in true.get(node.at, ())
        )
    ]


SOURCES = [
    "x = f(a,  # a b (\n  b,  # '\n  # c\n  c)\n",
    "é = 'ü # 😀' + naïve('#', é)\n",
    "if i:\n\tf = i if f else e\nelif e: l; i\nelse:\n\ts\n",
    "x = ((a) + (b)) * ((c), (d),)[(0):(1):, ::2, ...]\n",
    "x = a - -b ** -1 if not a is not b not in c else ~a\n",
    "x = f'{a!r:>{w}} # {b = } {{c}} {d:#x}' 'e' rf'''\n{f}\n''' f'{g}'\nh(x)\n",
    "async def f(a, /, b=(1), *, c: (int) = -1, **k) -> -1:\n"
    "    async with a as b, (c):\n        await a + await (b)\n"
    "    return [x async for x in y if x if y for z in x]\n",
    "@d\n@e(1)\nclass C(A, *B, m=M, **k): 'doc'; x: int = 1; x //= 2; x **= y\n",
    "from .. import (a as b,  # c\n  c)\nfrom a.b import *\nimport a.b as s, i\n...\nx = .5\n",
    "x = \\\n  1 + \\\n  y\n\x0c\ndel (x), y[0]\nassert x, y\nraise a from b\nb\n",
    "def g():\n  x = yield\n  y = yield from x\n  f(x for x in y)\n  f((n := 1), *a, k=1, *b)\n",
    "try:\n  e\nexcept (A, B) as e:\n  x\nelse:\n  l\nfinally:\n  f\n",
    "with (a as b, c as d):\n  [*a, (*b, c), {**d, 1: 2}, {*e}, (), lambda *a, b=1: a]\n",
    "def f[T: int, *U, **P](x: T):\n  f'{f\"{x['a']}\"}'\nclass C[T](T): T\n",
    "x = [" + "a, " * 300 + "]  # a\na\n",
    inspect.getsource(json.decoder),
    inspect.getsource(textwrap),
]


@pytest.mark.parametrize("text", SOURCES, ids=range(len(SOURCES)))
def test_places_agree_with_libcst(text):
    assert lower("x.py", text)
    assert misplaced(text) == []


def test_a_compound_statement_is_placed_at_its_header():
    loop, function = lower("x.py", "for a in (b) :\n  c()\n@d\nasync def  go(x): pass\n")
    assert loop.at == (1, 1, 1, 13)
    assert function.at == (4, 7, 4, 14)


def test_places_after_a_match_statement_stay_in_step():
    text = (
        "match a:\n  case (1 | 2) as a: a\n  case [a, *_]: a\n  case {'a': (a), **b}: a\n"
        "  case A(a, a=[(a, _)]) if a: a\n  case (-1) | None: a\n  case a, b: a\n  case _: a\n"
    )
    used = [node.at for node in nodes_of(lower("x.py", text)) if isinstance(node, s.Evaluate)]
    ends = [(n, len(line)) for n, line in enumerate(text.splitlines(), 1)][1:]
    assert sorted(at[:2] for at in used) == ends
