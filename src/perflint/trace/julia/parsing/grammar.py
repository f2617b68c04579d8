"""Parses Julia with tree-sitter, whose grammar refuses or misreads some valid forms.

Each such form is respelt as one of the same length that the grammar takes. The tree's offsets
therefore hold for the original, from which all text must be read.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from functools import cache, partial
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node as Raw
    from tree_sitter import Parser

_WORD = rb"[\w\x80-\xff]"
_KEYWORDS = (
    rb"in|isa|for|if|while|function|macro|where|let|do|try|struct|module|return|global|local"
)
_NUMBER = rb"(?<![\w\x80-\xff.$\\])\d[\d_]*+(?:\.\d*+)?+(?:[eEf][-+]?\d++)?+"
# Beyond ASCII, all but arrows and mathematical operators may end an operand.
_AFTER_OPERAND = rb"(?<=[\w\x80-\xff)\]'])(?<!\xe2[\x86-\x8b].)(?<!\xc3[\x97\xb7])"
# The grammar reads `1 : n` as a number and a symbol.
_SPACED_COLON = re.compile(rb"(?<=\S)[ \t]+:(?=[ \t])")
_SCRIPT_SIGNS = "₊₋₌₍₎⁺⁻⁼⁽⁾"


def parse(data: bytes) -> Raw:
    for respell in _MISREAD_FORMS:
        data = respell(data)
    root = _parse(data)
    for respell in _REFUSED_FORMS:
        if not root.has_error:
            break
        # A pattern may also fit sound code, so it has to earn its place.
        if (respelt := respell(data)) != data and _damage(tree := _parse(respelt)) < _damage(root):
            data, root = respelt, tree
    respelt = _SPACED_COLON.sub(partial(_tighten_range, root), data)
    return root if respelt == data else _parse(respelt)


def first_error(raw: Raw) -> int:
    """The line at which the grammar first gave up, or 0."""
    if not raw.has_error:
        return 0
    while broken := [child for child in raw.children if child.has_error]:
        raw = broken[0]
    return raw.start_point[0] + 1


def _parse(data: bytes) -> Raw:
    return _parser().parse(data).root_node


@cache
def _parser() -> Parser:
    import tree_sitter
    import tree_sitter_julia

    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_julia.language()))


def _damage(root: Raw) -> int:
    """The bytes that could not be read, with one for each missing token."""
    total, pending = 0, [root]
    while pending:
        raw = pending.pop()
        broken = [child for child in raw.children if child.has_error]
        if raw.is_error or not broken:
            total += raw.end_byte - raw.start_byte + 1 if raw.has_error else 0
        pending.extend(broken)
    return total


def _tighten_range(root: Raw, match: re.Match[bytes]) -> bytes:
    colon = root.descendant_for_byte_range(match.end() - 1, match.end())
    if colon and colon.parent and colon.parent.type == "ternary_expression":
        return match[0]
    return b":".ljust(len(match[0]))


def _plain_letters(data: bytes) -> bytes:
    """Julia allows symbols such as `▽` in names."""

    def respelt(char: str) -> str:
        is_symbol = unicodedata.category(char) == "So" or char in _SCRIPT_SIGNS
        return "_" * len(char.encode()) if is_symbol else char

    return re.sub(r"[^\0-\x7f]", lambda match: respelt(match[0]), data.decode()).encode()


def _rule(pattern: bytes, respelt: Callable[[re.Match[bytes]], bytes]) -> Callable[[bytes], bytes]:
    return partial(re.compile(pattern, re.MULTILINE).sub, respelt)


def _as_name(match: re.Match[bytes]) -> bytes:
    return match[0].upper()


def _blank(match: re.Match[bytes]) -> bytes:
    return b" " * len(match[0])


def _binary_sign(match: re.Match[bytes]) -> bytes:
    """`|` binds as `+` and `-` do, and cannot begin an expression."""
    return match[0][:-1] + b"|" if match["sign"] else match[0]


# These parse without an error, into the wrong tree.
_MISREAD_FORMS = (
    # `a!=b`, as an assignment to `a!`.
    _rule(rb"(?<=%s)!(?==)" % _WORD, lambda _: b"="),
    # `2*(a + b)` and `[1 x]`, as a number times what follows. A name is never taken so.
    _rule(_NUMBER + rb"""(?=\.?[-+*/^]\(| +[\w\x80-\xff"(])""", lambda m: b"N" * len(m[0])),
    # `if i + 1 > n`, as the condition `i` and a first statement `+1 > n`.
    _rule(
        rb"%s|\breturn +-|%s(?P<sign>\.?[-+](?![-+=>])| +\.?[-+](?= ))" % (_NUMBER, _AFTER_OPERAND),
        _binary_sign,
    ),
    # `!in(a, b)`, as an operator between `!` and a tuple.
    _rule(rb"(!|\breturn |@\w+ )(in|isa)(?=\()", lambda m: m[1] + m[2].upper()),
)
_REFUSED_FORMS = (
    _rule(rb"(?<=[\s(\[,=]):(?:%s)\b" % _KEYWORDS, _as_name),  # dir = :in
    _rule(rb";(?=\s*\))|,(?=\s*;)", _blank),  # f(a;) and f(a, ; b)
    _rule(rb"(\babstract type [^;\n]{1,200}+);", lambda m: m[1] + b" "),
    _rule(rb",(?= *=[^=>])", _blank),  # a, b, = f()
    _rule(rb"(?<=[ \t])const(?= [^=#\n]{1,200}+(?:#|$))", _blank),  # a field of a mutable struct
    _rule(rb"(?<=[\[(,: ])begin(?= *\|)", _as_name),  # x[begin+1:end]
    _rule(rb"\bpublic(?= *[=,)])", _as_name),  # a keyword only where it lists names
    _rule(rb"^ *(?:import|using) [\w.]+\.@", lambda m: m[0][:-1] + b"_"),
    _rule(rb"(\bdo [^\n]{1,200}?)( where [^\n]+)", lambda m: m[1].ljust(len(m[0]))),
    # (1/2)log(x): the factor becomes a number, whose text then proves unreadable.
    _rule(
        rb"(?<![\w\x80-\xff!.$}\])])\([^()\n]{1,80}+\)(?=[A-Za-z\xce\xcf])",
        lambda m: b"1" * len(m[0]),
    ),
    # [@spawnat p f(p) for p in workers()]: in brackets, spaces would part the macro's arguments.
    _rule(
        rb"(\[\s*(?:\w+\.)?@(?:spawnat|fetchfrom)) (\S+) ((?s:.{1,2000}?)\S) (?=for )",
        lambda m: b"%s(%s,%s)" % m.groups(),
    ),
    _plain_letters,
)
