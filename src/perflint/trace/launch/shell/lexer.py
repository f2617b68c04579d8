"""Reads the inside of words: quotes, expansions, assignments and redirections.

tree-sitter gives the statements. Its view of words differs from the shell's in too many places,
and Dockerfiles, Compose and scheduler directives need words without statements.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from perflint.core.values import Const, Origin, Unknown
from perflint.trace.launch.commands.source import Source
from perflint.trace.launch.commands.syntax import (
    Arithmetic,
    Assignment,
    Block,
    Literal,
    Parameter,
    Part,
    Redirect,
    Simple,
    Substitution,
    Token,
)
from perflint.trace.launch.commands.words import Word, joined

DECLARATIONS = frozenset({"export", "local", "declare", "typeset", "readonly"})
_BLANK = re.compile(r"(?:[ \t\r]+|\\\r?\n|#[^\n]*)*")
# Literal text is cut after `=` and around blanks, so that each number has a span of its own.
_RUN = re.compile(r"[^\s\\'\"$`=<>{]+=?|[ \t]+|.", re.DOTALL)
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9@*#?$!-]")
_BRACED = re.compile(r"([#!](?=[\w@*]))?([A-Za-z_][A-Za-z0-9_]*|[0-9]+|[@*#?$!-])")
_OPERATOR = re.compile(r":?[-=+?]|##?|%%?|//?|\^\^?|,,?|:|@|")
_ASSIGNMENT = re.compile(r"([A-Za-z_][A-Za-z0-9_]*)(?:\[([^\n=]*)\])?(\+?)=")
_REDIRECT = re.compile(r"(?:[0-9]*|&)(?:<<<|<<-?|>>|[<>]&|>\||<>|[<>])(?!\()")
_TEMPLATE = re.compile(r"\{\{[^{}\n]*\}\}")
_NESTING = re.compile(r"""\\.|[(){}\[\]'"`]|(?<=\s)#[^\n]*""", re.DOTALL)
_IN_STRING = re.compile(r'\\.|"|\$\(', re.DOTALL)
_CLOSERS = {"(": ")", "{": "}", "[": "]"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\n"}


class HereDocument(NamedTuple):
    start: int
    end: int
    expands: bool


class Lexer:
    def __init__(
        self,
        source: Source,
        statements: Callable[[int, int], Block] | None = None,
        outline: str | None = None,
        documents: Mapping[int, HereDocument] | None = None,
        expands: bool = True,
    ) -> None:
        """`outline` is the text with the bodies of `documents` blanked out."""
        self.source, self.text = source, source.text
        self._statements, self._expands = statements, expands
        self._outline = outline or source.text
        self._documents = documents or {}

    def commands(self, at: int, end: int) -> Iterator[Simple]:
        """The simple commands in a stretch, one for each unescaped line end."""
        while (at := self._skip(at, end)) < end:
            if self._outline[at] in "\n;":
                at += 1
                continue
            command, at = self._command(at, end)
            yield command

    def tokens(self, at: int, end: int) -> tuple[Token, ...]:
        found = []
        while (at := self._skip(at, end)) < end:
            if self._outline[at].isspace():
                at += 1
                continue
            token, at = self._token(at, end, "")
            found.append(token)
        return tuple(found)

    def whole(self, start: int, end: int, quoted: bool = False) -> Token:
        """A stretch as one word, blanks and all. If `quoted`, its own quotes are plain text."""
        parts, _ = self._parts(start, end, "", quoted)
        return Token(parts, self.source.span(start, end), self.text[start:end])

    def closing(self, at: int, end: int) -> int:
        """The offset of what closes the bracket at `at`, or `end`."""
        opener, text = self.text[at], self._around(at)
        depth = 0
        while match := _NESTING.search(text, at, end):
            found, at = match[0], match.end()
            if found == '"':
                at = self._string_end(at, end) + 1
            elif found in "'`":
                at = self._find(found, at, end) + 1
            elif found[0] == "#" and opener != "(":
                at = match.start() + 1
            depth += (found == opener) - (found == _CLOSERS[opener])
            if depth == 0:
                return match.start()
        return end

    def _around(self, at: int) -> str:
        """The text in which to match a bracket or a quote, which may lie in a here-document."""
        return self._outline if self._outline[at] == self.text[at] else self.text

    def _string_end(self, at: int, end: int) -> int:
        text = self._around(at - 1)
        while match := _IN_STRING.search(text, at, end):
            if match[0] == '"':
                return match.start()
            at = self.closing(match.end() - 1, end) if match[0] == "$(" else match.end()
        return end

    def _find(self, character: str, at: int, end: int) -> int:
        found = self.text.find(character, at, end)
        return end if found < 0 else found

    def _skip(self, at: int, end: int) -> int:
        match = _BLANK.match(self._outline, at, end)
        return match.end() if match else at

    def _command(self, start: int, end: int) -> tuple[Simple, int]:
        assignments: list[Assignment] = []
        words: list[Token | Assignment] = []
        redirects: list[Redirect] = []
        at = last = start
        while (at := self._skip(at, end)) < end and self._outline[at] not in "\n;":
            declares = words and isinstance(words[0], Token) and words[0].raw in DECLARATIONS
            if match := _REDIRECT.match(self.text, at, end):
                redirect, at = self._redirect(match, end)
                redirects.append(redirect)
            elif (declares or not words) and (match := _ASSIGNMENT.match(self.text, at, end)):
                assignment, at = self._assignment(match, end)
                (words if declares else assignments).append(assignment)
                last = at
            else:
                token, at = self._token(at, end, "<>;")
                words.append(token)
                last = at
        span = self.source.span(start, min(last, end))
        return Simple(tuple(assignments), tuple(words), tuple(redirects), span), at

    def _redirect(self, match: re.Match[str], end: int) -> tuple[Redirect, int]:
        start = self._skip(match.end(), end)
        target, at = self._token(start, end, "<>;")
        if document := self._documents.get(match.start()):
            body = self.whole(document.start, document.end, quoted=True)
            if not document.expands:
                body = body._replace(parts=(self._verbatim(document.start, document.end),))
            return Redirect("<<", body), at
        return Redirect("<(" if target.raw.startswith("<(") else match[0], target), at

    def _assignment(self, match: re.Match[str], end: int) -> tuple[Assignment, int]:
        start, items = match.end(), None
        if self.text.startswith("(", start, end):
            close = self.closing(start, end)
            items, at = self.tokens(start + 1, close), min(close + 1, end)
            parts: tuple[Part, ...] = ()
        else:
            parts, at = self._parts(start, end, " \t\r\n<>;", quoted=False)
        value = Token(parts, self.source.span(start, at), self.text[start:at])
        index = None if match[2] is None else self.whole(*match.span(2)).parts
        span = self.source.span(match.start(), at)
        return Assignment(match[1], index, bool(match[3]), value, items, span), at

    def _token(self, start: int, end: int, stops: str) -> tuple[Token, int]:
        parts: tuple[Part, ...]
        if self.text.startswith(("<(", ">("), start, end):
            part, at = self._substitution(start, start + 2, self.closing(start + 1, end), True)
            parts = (part,)
        else:
            parts, at = self._parts(start, end, " \t\r\n" + stops, quoted=False)
        at = min(max(at, start + 1), max(end, start))
        return Token(parts, self.source.span(start, at), self.text[start:at]), at

    def _parts(self, at: int, end: int, stops: str, quoted: bool) -> tuple[tuple[Part, ...], int]:
        parts: list[Part] = []
        text = self.text
        while at < end and (character := text[at]) not in stops:
            part: Part | None
            if character == "\\":
                part, at = self._escape(at, end, quoted)
            elif character == "'" and not quoted:
                close = self._find("'", at + 1, end)
                part, at = self._verbatim(at + 1, close), close + 1
            elif character == '"' and not quoted:
                inner, close = self._parts(at + 1, end, '"', quoted=True)
                parts += inner
                part, at = None if inner else Literal((), True), close + 1
            elif character == "`" and self._expands:
                part, at = self._substitution(at, at + 1, self._find("`", at + 1, end), quoted)
            elif character == "$" and self._expands:
                part, at = self._dollar(at, end, quoted)
            else:
                part, at = self._run(at, end, stops, quoted)
            if part is not None:
                parts.append(part)
        return tuple(parts), min(at, end)

    def _run(self, at: int, end: int, stops: str, quoted: bool) -> tuple[Part, int]:
        if match := _TEMPLATE.match(self.text, at, end):
            origin = Origin(self.source.span(*match.span()))
            return Literal((Unknown("a template fills it in", origin),), True), match.end()
        match = _RUN.match(self.text, at, end)
        stop = match.end() if match else at + 1
        stop = self._find(";", at, stop) if ";" in stops else stop
        return Literal(self.source.pieces(at, stop), quoted), stop

    def _escape(self, at: int, end: int, quoted: bool) -> tuple[Part | None, int]:
        following = self.text[at + 1 : min(at + 2, end)]
        if following == "\n":
            return None, at + 2
        if not following or (quoted and following not in '$`"\\'):
            return Literal(self.source.pieces(at, at + 1), True), at + 1
        return Literal(self.source.pieces(at + 1, at + 2), True), at + 2

    def _verbatim(self, start: int, end: int) -> Literal:
        runs = _RUN.finditer(self.text, start, end)
        return Literal(tuple(p for run in runs for p in self.source.pieces(*run.span())), True)

    def _dollar(self, at: int, end: int, quoted: bool) -> tuple[Part, int]:
        text, following = self.text, self.text[at + 1 : min(at + 2, end)]
        if following in ("(", "{", "["):
            close = self.closing(at + 1, end)
            span = self.source.span(at, min(close + 1, end))
            if following == "{":
                return self._braced(at, close, quoted), close + 1
            if following == "[":
                return Arithmetic(self.whole(at + 2, close).parts, span), close + 1
            if text.startswith("(", at + 2, end) and self.closing(at + 2, end) == close - 1:
                return Arithmetic(self.whole(at + 3, close - 1).parts, span), close + 1
            return self._substitution(at, at + 2, close, quoted)
        if following == "'" and not quoted:
            close = self._find("'", at + 2, end)
            spelt = re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), text[at + 2 : close])
            return Literal((Const(spelt),), True), close + 1
        if match := _NAME.match(text, at + 1, end):
            return Parameter(match[0], self.source.span(at, match.end()), quoted), match.end()
        return Literal(self.source.pieces(at, at + 1), quoted), at + 1

    def _substitution(self, at: int, start: int, close: int, quoted: bool) -> tuple[Part, int]:
        span = self.source.span(at, min(close + 1, len(self.text)))
        if self._statements is None:
            return Literal((Unknown("a command's output", Origin(span)),), True), close + 1
        return Substitution(self._statements(start, close), span, quoted), close + 1

    def _braced(self, at: int, close: int, quoted: bool) -> Part:
        span = self.source.span(at, min(close + 1, len(self.text)))
        match = _BRACED.match(self.text, at + 2, close)
        if match is None:
            return Literal((Unknown("a template fills it in", Origin(span)),), True)
        rest, index = match.end(), None
        if self.text.startswith("[", rest, close):
            index_end = self.closing(rest, close)
            index, rest = self.whole(rest + 1, index_end).parts, min(index_end + 1, close)
        operator = _OPERATOR.match(self.text, rest, close)
        spelt = operator[0] if operator else ""
        if not spelt and rest < close:
            spelt = "@"  # some other shell's or template's syntax, which expands to an unknown
        operand = self.whole(min(rest + len(spelt), close), close).parts
        return Parameter(match[2], span, quoted, match[1] or "", index, spelt, operand)


def literal_words(source: Source, start: int, end: int) -> list[Word]:
    """Words that are split and unquoted but not expanded, as on a scheduler's directive."""
    words = []
    for token in Lexer(source, expands=False).tokens(start, end):
        texts = (part.pieces for part in token.parts if isinstance(part, Literal))
        words.append(Word(joined(texts, ()), token.span))
    return words
