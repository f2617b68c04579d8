"""Refuses, before parsing, source that would crash libcst or keep it busy for minutes."""

from __future__ import annotations

import re

from perflint.core.errors import Unreadable
from perflint.trace.python.parsing.token_patterns import COMMENT, LONG_STRING, SHORT_STRING

MOST_BRACKETS = 200  # CPython's own limit
MOST_CHAINED = 10_000  # a generated file in SymPy reaches 6,200
MOST_INDENTS = 100  # CPython's own limit
MOST_MARKS = 500_000

_STRING_OR_COMMENT = re.compile(rf"{COMMENT}|{LONG_STRING}|{SHORT_STRING}|\\\n")
# A word may be the end of a name, which can only count too many.
_MARK = re.compile(
    r"""[-+*/%@&|^~.<>()\[\]{},:;"\n]|and\b|or\b|not\b|if\b|await\b"""
    r"|lambda\b(?<!\wlambda)|for\b(?<!\wfor)|in\b(?<!\win)"
)
_FORMAT_PREFIX = re.compile(r"(?<![A-Za-z0-9_])(?:[ft]r?|r[ft])\Z", re.IGNORECASE)
_INDENT = re.compile(r"^([ \t]*+)(?=\S)(elif\b|if\b)?", re.MULTILINE)
_CHAINED = f"chains more than {MOST_CHAINED:,} operations or branches"


def checked_depth(path: str, text: str) -> int:
    """About how deep the syntax tree will be. Raises Unreadable beyond the limits."""
    fields: list[str] = []

    def blank(match: re.Match[str]) -> str:
        token, start = match[0], match.start()
        if token[0] in "#\\":
            return " "
        if len(token) > 100 and _FORMAT_PREFIX.search(text, max(start - 2, 0), start):
            fields.append(_fields_of(token))
        return '"'

    code = _STRING_OR_COMMENT.sub(blank, text)
    marks = _MARK.findall(code) + _MARK.findall("\n".join(fields))
    if len(marks) > MOST_MARKS:
        raise Unreadable(path, f"too large: more than {MOST_MARKS:,} operators, commas and lines")
    depth = _expression_depth(path, marks) + _branch_depth(path, code)
    if depth > MOST_CHAINED:
        raise Unreadable(path, _CHAINED)
    return depth


def _fields_of(format_string: str) -> str:
    """The code of an f-string, without its prose."""
    level, kept = 0, []
    for piece in re.split("([{}])", format_string):
        level += piece == "{"
        if level:
            kept.append(piece)
            level -= piece == "}"
    return "".join(kept).replace("}{", "},{")


def _expression_depth(path: str, marks: list[str]) -> int:
    around: list[tuple[int, int, int, int]] = []
    # In the current bracket: the links of this item, the depth of the deepest bracket inside it,
    # the deepest item so far, and each `lambda` or `for` whose commas end no item.
    links = inner = deepest = headers = 0
    for mark in marks:
        if mark in ",;" or (mark == "\n" and not around):
            if not headers:
                if links + inner > deepest:
                    deepest = links + inner
                links = inner = 0
        elif mark in "([{":
            around.append((links + 1, inner, deepest, headers))
            links = inner = deepest = headers = 0
            if len(around) > MOST_BRACKETS:
                raise Unreadable(path, f"brackets nest more than {MOST_BRACKETS} deep")
        elif mark in ")]}" and around:
            closed = max(deepest, links + inner)
            links, inner, deepest, headers = around.pop()
            if closed > inner:
                inner = closed
        elif mark in (":", "in"):
            headers -= headers > 0
        elif mark != "\n":
            links += 1
            headers += mark in ("lambda", "for")
    return max(deepest, links + inner) + sum(sum(level) for level in around)


def _branch_depth(path: str, code: str) -> int:
    """Each `elif` is one level deeper in the tree."""
    if code.count("elif") < MOST_INDENTS and not any(s * MOST_INDENTS in code for s in " \t"):
        return 0
    chains: dict[int, int] = {}  # by the indent of each open block, in rising order
    deepest = 0
    for indent, keyword in _INDENT.findall(code):
        while chains and next(reversed(chains)) > len(indent):
            chains.popitem()
        length = chains.get(len(indent), 0)
        chains[len(indent)] = 0 if keyword == "if" else length + (keyword == "elif")
        if len(chains) > MOST_INDENTS + MOST_BRACKETS:
            raise Unreadable(path, f"blocks nest more than {MOST_INDENTS} deep")
        deepest = max(deepest, len(chains) + sum(chains.values()))
    return deepest
