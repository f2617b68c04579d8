"""Steps through JSON and knows where it is. Comments and trailing commas pass."""

import json
import re
from collections.abc import Iterator
from typing import Any

from perflint.core.lines import Lines

_BLANK = re.compile(r"(?:\s++|//.*+|/\*(?s:.*?)\*/)*+")
_DECODER = json.JSONDecoder(strict=False)


class JsonScanner:
    """Its methods raise JSONDecodeError."""

    def __init__(self, path: str, text: str) -> None:
        self.text = text
        self.lines = Lines(path, text)
        self.offset = 0

    def peek(self) -> str:
        """Move to the next token and give its first character."""
        if blank := _BLANK.match(self.text, self.offset):
            self.offset = blank.end()
        return self.text[self.offset : self.offset + 1]

    def invalid(self, problem: str) -> json.JSONDecodeError:
        return json.JSONDecodeError(problem, self.text, self.offset)

    def expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self.invalid(f"expected '{mark}'")
        self.offset += 1

    def value(self) -> Any:
        """The next value whole, at the speed of the standard decoder."""
        self.peek()
        value, self.offset = _DECODER.raw_decode(self.text, self.offset)
        return value

    def members(self, closing: str) -> Iterator[int]:
        """Stops before each member of the collection that opens here, for the caller to read."""
        self.offset += 1
        index = 0
        while self.peek() != closing:
            yield index
            index += 1
            if self.peek() != closing:
                self.expect(",")
        self.offset += 1
