"""What IPython's magics do, as ordinary statements."""

from __future__ import annotations

import re

from perflint.project.notebook_cells import SourceLine
from perflint.trace.python.parsing import syntax as s

_MAGIC = re.compile(r"!!?\s*|%?(\w*)\s*")
_ENV = re.compile(r"([^=\s]+)(?:\s*=\s*|\s+)(.*?)\s*")
_RUN_OPTIONS = re.compile(r"(?:-[inet]\s+)*")
# IPython fills in {name}, and $name outside single quotes.
_FIELD = re.compile(r"\{\{|\}\}|\$\$|\{([^{}]+)\}|\$([A-Za-z_]\w*)|'")
_REFERENCE = re.compile(r"""\.?([A-Za-z_]\w*)|\[["'](\w+)["']\]""")


def place(line: SourceLine, start: int, end: int) -> s.At:
    return (*line.places[start], *line.places[end])


def tail(line: SourceLine, start: int) -> SourceLine:
    return SourceLine(line.text[start:], line.places[start:])


def cell_shell(lines: list[SourceLine]) -> s.Block:
    if not lines:
        return ()
    script = _joined(lines)
    at = place(script, 0, len(script.text))
    return (s.Shell(at, s.Literal(at, script.text)),)


def line_magic(first: SourceLine, continued: list[SourceLine]) -> s.Block:
    """A line that begins with ! or %. Magics that start and set nothing give no statements."""
    line = _joined([first, *continued])
    magic = _MAGIC.match(line.text)
    assert magic is not None
    at, rest = place(line, 0, len(line.text)), tail(line, magic.end())
    if magic[1] in (None, "sx", "system"):
        return (s.Shell(at, _expanded(rest)),)
    if magic[1] == "run" and (options := _RUN_OPTIONS.match(rest.text)):
        # The interpreter's name is written nowhere, so it takes the room before the script's.
        program = tail(rest, options.end())
        line_number, column = program.places[0]
        name = "python "
        lead = [(line_number, max(column - len(name), 1))] * len(name)
        return (s.Shell(at, _expanded(SourceLine(name + program.text, lead + program.places))),)
    if magic[1] in ("env", "set_env") and (setting := _ENV.fullmatch(rest.text)):
        name_at = place(rest, *setting.span(1))
        start, end = setting.span(2)
        value = _expanded(SourceLine(setting[2], rest.places[start : end + 1]))
        target = s.Subscript(name_at, _from_os(name_at, "environ"), s.Literal(name_at, setting[1]))
        return (s.Assign(at, (target,), value),)
    if magic[1] == "cd" and rest.text:
        folder = _expanded(SourceLine(rest.text.strip("\"' "), rest.places))
        return (s.Evaluate(at, s.Call(at, _from_os(at, "chdir"), (folder,), ())),)
    return ()


def _joined(lines: list[SourceLine]) -> SourceLine:
    places = [spot for line in lines for spot in line.places]
    return SourceLine("\n".join(line.text for line in lines), places)


def _from_os(at: s.At, name: str) -> s.Expr:
    module = s.Call(at, s.Name(at, "__import__"), (s.Literal(at, "os"),), ())
    return s.Attribute(at, module, name)


def _expanded(line: SourceLine) -> s.Expr:
    """Text with IPython's fields. As in IPython, it stays as written if one names no variable."""
    text = line.text
    whole = s.Literal(place(line, 0, len(text)), text)
    parts: list[s.Expr] = []
    names: list[str] = []
    rest, quoted = 0, False
    for field in _FIELD.finditer(text):
        quoted ^= field[0] == "'"
        if field[0] == "'" or (field[2] and quoted):
            continue
        at = place(line, *field.span())
        parts.append(s.Literal(place(line, rest, field.start()), text[rest : field.start()]))
        rest = field.end()
        if spelt := (field[1] or field[2] or "").strip():
            parts.append(_reference(at, spelt))
            names += re.findall(r"^[A-Za-z_]\w*(?![\w(])", spelt)
        else:
            parts.append(s.Literal(at, field[0][0]))
    if not parts:
        return whole
    parts.append(s.Literal(place(line, rest, len(text)), text[rest:]))
    filled = tuple(part for part in parts if not isinstance(part, s.Literal) or part.value)
    expanded: s.Expr = s.FormatString(whole.at, filled)
    at = whole.at
    for name in dict.fromkeys(names):
        scope = s.Call(at, s.Name(at, "globals"), (), ())
        expanded = s.Conditional(
            at, s.Compare(at, "in", s.Literal(at, name), scope), expanded, whole
        )
    return expanded


def _reference(at: s.At, spelt: str) -> s.Expr:
    """A name with attributes and keys. Any other expression is unknown."""
    steps = _REFERENCE.findall(spelt)
    if not steps or not steps[0][0] or _REFERENCE.sub("", spelt):
        return s.Opaque(at, ())
    value: s.Expr = s.Name(at, steps[0][0])
    for name, key in steps[1:]:
        value = s.Attribute(at, value, name) if name else s.Subscript(at, value, s.Literal(at, key))
    return value
