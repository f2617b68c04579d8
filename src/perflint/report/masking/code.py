"""Hides the strings and comments of Python and Julia. Names, operators and numbers are shown."""

import re
from collections.abc import Iterator

from perflint.report.masking.literals import Literals
from perflint.report.masking.public import Public, is_plain_name
from perflint.report.masking.ranges import Range, Syntax
from perflint.report.masking.suspects import is_secret_name

_TRIPLE = r'''"""(?:\\.|[^\\])*?(?:"""|\Z)'''
_LONG_NUMBER = r"(?P<number>(?<![\w.])(?:0[xX][\dA-Fa-f]{9,}|\d{5}\d*[1-9]\d*)\b)"
_BRACKETS = r"\((?:[^()\n]|\((?:[^()\n]|\([^()\n]*+\))*+\))*+\)"
_TOKENS = {
    "python": re.compile(
        r"(?s)(?P<comment>#[^\n]*)|(?P<magic>(?m:^)[ \t]*(?:\w+ *= *)?[!%][A-Za-z%./][^\n]*)"
        rf"|{_LONG_NUMBER}|(?P<string>{_TRIPLE}|'''(?:\\.|[^\\])*?(?:'''|\Z)"
        r"""|(?<=\b[fF])(?P<q>["'])(?:\{[^{}\n]*\}|\\.|(?!(?P=q))[^\\\n])*+(?P=q)?"""
        r"""|"(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?)"""
    ),
    "julia": re.compile(
        r"(?s)(?P<comment>#=.*?(?:=#|\Z)|#[^\n]*)|(?P<magic>`[^`]*+`?)|'(?:\\.|[^\\])'"
        rf"""|{_LONG_NUMBER}|(?P<string>{_TRIPLE}|"(?:\${_BRACKETS}|\\.|[^"\\])*+"?)"""
    ),
}
_KEY_BEFORE = re.compile(r"(?:[\w)\]]\[|(?:\bget|getenv|setdefault|putenv|pop)\((?:ENV, *)?)\s*$")
_KEY_AFTER = re.compile(r"\s*(?:=>|:(?!=)|(?:not )?in (?:os\.)?environ)")
_GIVEN_TO = re.compile(
    r"""(?:(?P<name>\w+)["'\]]* *(?:: *str *)?=|["'](?P<flag>-[\w-]+)["'],)\s*$"""
)


def hidden_in_code(text: str, syntax: Syntax, public: Public, within: Range) -> Iterator[Range]:
    """The ranges to hide in a stretch. The text before it tells whether a string is open."""
    first, last = within
    if text.startswith("%%"):  # a notebook's cell in another language
        yield from Literals(text, public).command(first, last, "-")
        return
    for token in _TOKENS[syntax].finditer(text):
        if token.start() >= last:
            return
        if token.end() > first:
            yield from _in_token(token, public, within)


def _in_token(token: re.Match[str], public: Public, within: Range) -> Iterator[Range]:
    text, (start, end) = token.string, token.span()
    lead = text[max(0, start - 80) : start]
    literals = Literals(text, public, placeholders=bool(re.search(r"\b[fF][rR]?$", lead)))
    if token["string"]:
        quotes = 3 if token[0].startswith(('"""', "'''")) else 1
        closed = len(token[0]) >= 2 * quotes and token[0].endswith(token[0][:quotes])
        start, end = start + quotes, end - quotes * closed
        lead = lead.rstrip("rbfuRBFU")
        is_key = _KEY_BEFORE.search(lead) or (
            _KEY_AFTER.match(text, token.end()) and lead.rstrip()[-1:] in ("{", ",", "(", "")
        )
        if is_key and is_plain_name(text[start:end]) and not text[start:end].isdigit():
            return
    elif token["magic"]:
        start += len(re.split(r"[!%`]", token[0], maxsplit=1)[0]) + 1
        end -= token[0].endswith("`")
    start, end = max(start, within[0]), min(end, within[1])
    given = _GIVEN_TO.search(lead)
    if token["number"]:
        yield start, end
    elif token["comment"]:
        yield from literals.command(start, end) if text[start] == "#" else [(start, end)]
    elif token["magic"]:
        yield from literals.command(start, end)
    elif given and given["name"] and is_secret_name(given["name"]) and given["name"] != "key":
        yield start, end
    elif given and given["name"] == "help":
        yield from literals.comment(start, end)
    elif token["string"]:
        yield from literals.phrase(start, end, (given and given["flag"]) or "")
