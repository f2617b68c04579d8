"""Finds the places of tokens, which libcst would take three times a parse to work out."""

from __future__ import annotations

from perflint.core.errors import Unreadable
from perflint.trace.python.parsing.syntax import At


class Cursor:
    """Moves through source text as its tree is walked in source order.

    The walk must eat every word, literal, bracket and operator. It may pass over the separators
    `,` `:` `;` `=` and `.`, inside which no later token can be mistaken to lie.
    """

    __slots__ = ("_before_line", "_horizon", "_offset", "line", "path", "start", "text")

    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.line = 1
        self.start: At = (1, 1, 1, 1)  # begins where the last expression did, with its parentheses
        self._offset = 0
        self._before_line = -1
        self._horizon = -1  # no line end or comment lies before this offset

    def eat(self, token: str) -> At:
        """Move past the next token, which is known to be this one."""
        found = self.text.find(token, self._offset)
        end = found + len(token)
        if end > self._horizon or found < 0:
            return self._eat_further_on(token)
        self._offset = end
        return (self.line, found - self._before_line, self.line, end - self._before_line)

    def since(self, start: At) -> At:
        """The place of a node that runs from the beginning of `start` to here."""
        at = self.start = (start[0], start[1], self.line, self._offset - self._before_line)
        return at

    def here(self) -> At:
        return self.eat("")

    def _eat_further_on(self, token: str) -> At:
        text, offset = self.text, self._offset
        found = text.find(token, offset)
        while found >= 0 and (comment := text.find("#", offset, found)) >= 0:
            offset = self._line_end(comment)
            if found < offset:
                found = text.find(token, offset)
        if found < 0:
            raise Unreadable(self.path, f"syntax that perflint cannot read at line {self.line}")
        line, column = self._move_to(found)
        at = (line, column, *self._move_to(found + len(token)))
        # Looking only so far ahead keeps a very long line linear.
        ahead = text[self._offset : self._offset + 200]
        self._horizon = self._offset + len(ahead.partition("\n")[0].partition("#")[0])
        return at

    def _line_end(self, offset: int) -> int:
        end = self.text.find("\n", offset)
        return end if end >= 0 else len(self.text)

    def _move_to(self, offset: int) -> tuple[int, int]:
        if passed := self.text.count("\n", self._offset, offset):
            self.line += passed
            self._before_line = self.text.rfind("\n", 0, offset)
        self._offset = offset
        return self.line, offset - self._before_line
