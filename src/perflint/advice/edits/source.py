"""A file's text, with the edits that work the same way in every language."""

import json
import re
from enum import Enum, auto

from perflint.core.errors import Unreadable
from perflint.core.events import Edit
from perflint.core.lines import Lines
from perflint.core.spans import Span
from perflint.project.files import Files

_DATA_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".ini", ".cfg", ".env", ".gin", ".mk")
_DATA_NAMES = (".env", "makefile", "gnumakefile", "procfile")
_NOTEBOOK_INDENT = re.compile(r'(?:(?<!\\)"|\\n)((?: |\\t)*)$')


class Language(Enum):
    PYTHON = auto()
    JULIA = auto()
    SHELL = auto()
    DOCKERFILE = auto()
    DATA = auto()  # holds numbers, and no expressions

    @property
    def is_code(self) -> bool:
        return self in (Language.PYTHON, Language.JULIA)


def is_notebook(path: str) -> bool:
    return path.endswith(".ipynb")


def language_of(path: str) -> Language:
    name = re.split(r"[/\\]", path)[-1].lower()
    if name.endswith((".py", ".pyw", ".ipynb")):
        return Language.PYTHON
    if name.endswith(".jl"):
        return Language.JULIA
    if "dockerfile" in name or "containerfile" in name:
        return Language.DOCKERFILE
    is_data = name.endswith(_DATA_SUFFIXES) or name.startswith(_DATA_NAMES)
    return Language.DATA if is_data else Language.SHELL


def start_of(span: Span) -> Span:
    return span._replace(end_line=span.line, end_column=span.column)


def end_of(span: Span) -> Span:
    return span._replace(line=span.end_line, column=span.end_column)


def holds(outer: Span, inner: Span) -> bool:
    return outer.path == inner.path and outer[1:3] <= inner[1:3] and inner[3:] <= outer[3:]


class Source:
    def __init__(self, path: str, text: str) -> None:
        self.path, self.text = path, text
        self.language = language_of(path)
        self.lines = Lines(path, text)

    def offsets(self, span: Span) -> tuple[int, int]:
        starts = self.lines.starts
        last = len(starts) - 1
        start = starts[min(span.line - 1, last)] + span.column - 1
        end = starts[min(span.end_line - 1, last)] + span.end_column - 1
        return min(start, len(self.text)), min(end, len(self.text))

    def at(self, span: Span) -> str:
        """The source text under a span. In a notebook, the span must lie within one line."""
        start, end = self.offsets(span)
        stored = self.text[start:end]
        if not is_notebook(self.path):
            return stored
        try:
            return str(json.loads(f'"{stored}"'))
        except ValueError:
            return ""

    def line(self, number: int) -> str:
        starts = self.lines.starts
        return (
            self.text[starts[number - 1] : starts[number] - 1] if 0 < number < len(starts) else ""
        )

    def line_span(self, number: int) -> Span:
        """A line from its first character that is not blank."""
        line = self.line(number)
        return Span(self.path, number, len(line) - len(line.lstrip()) + 1, number, len(line) + 1)

    def indent(self, span: Span) -> str | None:
        """What precedes a span on its line; None unless that is only blanks."""
        before = self.line(span.line)[: span.column - 1]
        if is_notebook(self.path):
            match = _NOTEBOOK_INDENT.search(before)
            return match[1].replace("\\t", "\t") if match else None
        return None if before.strip() else before

    def above(self, span: Span, *lines: str) -> Edit | None:
        """New lines above a statement, indented like it."""
        indent = self.indent(span)
        if indent is None:
            return None
        return Edit(start_of(span), "".join(f"{line}\n{indent}" for line in lines))

    def below(self, span: Span, line: str) -> Edit | None:
        """A new line below a statement and its comment, indented like it."""
        indent = self.indent(span)
        if indent is None:
            return None
        last = span if is_notebook(self.path) else self.line_span(span.end_line)
        return Edit(end_of(last), f"\n{indent}{line}")

    def comment_above(self, span: Span, lines: tuple[str, ...]) -> tuple[Edit, ...]:
        """Comments above the line of an expression, unless they might change how it is read."""
        before = self.text[: self.offsets(self.line_span(span.line))[0]]
        in_string = any(before.count(quotes) % 2 for quotes in ('"""', "'''"))
        if not lines or in_string or is_notebook(self.path) or before.rstrip().endswith("\\"):
            return ()
        return tuple(filter(None, [self.above(self.line_span(span.line), *lines)]))

    def cut(self, span: Span) -> tuple[Edit, str] | None:
        """Removes a statement that has its line to itself. Returns its text and comment too."""
        rest = self.line(span.end_line)[span.end_column - 1 :]
        whole_lines = Span(self.path, span.line, 1, span.end_line + 1, 1)
        if self.indent(span) is None or span.line != span.end_line:
            return None
        if is_notebook(self.path):
            alone = rest == '\\n",' and self.line(span.line)[: span.column - 1].strip() == '"'
            ends_line = rest.startswith(("\\n", '"'))
            return (Edit(whole_lines if alone else span, ""), self.at(span)) if ends_line else None
        if rest.strip() and not rest.lstrip().startswith("#"):
            return None
        return Edit(whole_lines, ""), self.at(span) + rest


def source_of(path: str, files: Files) -> Source | None:
    if path.endswith(".md"):
        return None  # a page may give a launch line, and is never edited
    try:
        return Source(path, files.text(path))
    except Unreadable:
        return None
