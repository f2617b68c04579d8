"""Where statements can go in a shell script."""

import re
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from typing import Any

from perflint.advice.edits.source import Source
from perflint.core.spans import Span
from perflint.project.files import Files
from perflint.trace.launch.commands.syntax import Simple
from perflint.trace.launch.shell.parser import parse_file

_CONTINUED = re.compile(r"(?:\\|\||&&)\s*(?:#.*)?$")
# No statement may be put above these, or above one that looks at the status of the last.
_MID_STATEMENT = re.compile(
    r"\s*(?:(?:then|do|else|elif|done|fi)\b|[^\s(]+\)|[{}#])|.*(?:\$\?|PIPESTATUS)"
)


def commands(source: Source, files: Files) -> list[Simple]:
    """Outer ones come first."""
    script = files.parse(source.path, parse_file)
    return list(_simple_commands(script.body)) if script else []


def start_of_statement(source: Source, line: int, files: Files) -> Span | None:
    """The line above which a new statement runs just before the command on some line."""
    spans = [command.span for command in commands(source, files)]
    first, below = line, 0
    while first != below:
        below = first
        first = min([first, *(span.line for span in spans if span.line <= first <= span.end_line)])
        above = first - 1
        while above and re.match(r"\s*(?:#|$)", source.line(above)):
            above -= 1
        first = above if _CONTINUED.search(source.line(above)) else first
    return None if _MID_STATEMENT.match(source.line(first)) else source.line_span(first)


def _simple_commands(node: Any) -> Iterator[Simple]:
    if isinstance(node, Simple):
        yield node
    elif type(node) is tuple:
        for part in node:
            yield from _simple_commands(part)
    elif is_dataclass(node):
        yield from _simple_commands(tuple(getattr(node, field.name) for field in fields(node)))
