"""Input that is not on disk: a command line, or a file's text from a pipe or an editor."""

from __future__ import annotations

import os
from typing import NamedTuple

from perflint.core.errors import PerflintError
from perflint.core.lines import Lines
from perflint.core.values import Const, Origin
from perflint.trace.roots import Root

COMMAND_NAME = "<command>"  # the file that findings name when they mark the command's own words


class CommandLine(NamedTuple):
    text: str
    cwd: str

    @classmethod
    def typed(cls, text: str) -> CommandLine:
        """As it would run from the working directory."""
        if not text.strip():
            raise PerflintError("the command is empty")
        return cls(with_plain_line_ends(text).strip(), os.getcwd())

    @property
    def path(self) -> str:
        return os.path.join(self.cwd, COMMAND_NAME)

    @property
    def root(self) -> Root:
        span = Lines(self.path, self.text).span(0, len(self.text))
        return Root("line", self.path, line=Const(self.text, Origin(span)), cwd=self.cwd)


def with_plain_line_ends(text: str) -> str:
    """As `Files.text` gives a stored file."""
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
