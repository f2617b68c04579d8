"""Lowers a notebook as one script, run from top to bottom, placed in the stored JSON."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from perflint.core.errors import Unreadable
from perflint.project.notebook_cells import Cell, SourceLine, read_notebook
from perflint.trace.python.parsing import syntax as s
from perflint.trace.python.parsing.lowering import lower
from perflint.trace.python.parsing.magics import cell_shell, line_magic, place, tail

_WRAPPING_CELL_MAGICS = {"time", "timeit", "capture", "prun", "memit", "debug", "python", "wandb"}
_SHELL_CELL_MAGIC = re.compile(r"%%(?:script\s+(?:\S*/)?)?(?:bash|sh|zsh|shell|sx|system|!)(?!\w)")
_WRAPPING_MAGIC = re.compile(
    r"(?:[\w, ]+=\s*)?(%(?:time|timeit|prun|memit)\s+(?:-[nrpsl]\s*\w+\s+|-[oqc]\s+)*)"
)
_MAGIC = re.compile(r"(?:(?P<target>[\w, ]+)=\s*)?(?=[!%])")
_HELP = re.compile(r"\?.*|[\w.]+\?\??\s*")
# IPython lets these go without their "%".
_BARE_MAGIC = re.compile(r"(?:pip|conda|cd|ls|cat|mkdir|rm|cp|mv|env|run)\s+[\w./~$]")
_TOKEN = re.compile(r"""\\.|\"\"\"|'''|["'#()\[\]{}]""")


class LoweredNotebook(NamedTuple):
    tree: s.Block
    problem: str  # names the cells that were left out


def lower_notebook(path: str, text: str) -> LoweredNotebook:
    notebook = read_notebook(path, text)
    if "python" not in notebook.language:
        return LoweredNotebook((), "")
    tree: list[s.Statement] = []
    problems = []
    for cell in notebook.cells:
        try:
            tree += _lower_cell(path, cell)
        except Unreadable as error:
            problems.append(f"cell {cell.number}: {error.reason}")
            tree += _forget_assigned(cell)
    if len(problems) > 3:
        problems[3:] = [f"and {len(problems) - 3} more"]
    problem = "; ".join(problems) + " (the other cells were checked)" if problems else ""
    return LoweredNotebook(tuple(tree), problem)


def _forget_assigned(cell: Cell) -> list[s.Statement]:
    """What an unread cell assigns is unknown afterwards, not what it was before."""
    forgotten: list[s.Statement] = []
    for line in cell.lines:
        if assigned := re.match(r"(\w+)\s*=(?!=)", line.text):
            at = place(line, *assigned.span(1))
            forgotten.append(s.Assign(at, (s.Name(at, assigned[1]),), s.Opaque(at, ())))
    return forgotten


def _lower_cell(path: str, cell: Cell) -> s.Block:
    lines = list(cell.lines)
    for index, line in enumerate(lines):
        header = line.text.strip()
        if _SHELL_CELL_MAGIC.match(header):
            return cell_shell(lines[index + 1 :])
        if header.startswith("%%"):
            if header.split()[0][2:] not in _WRAPPING_CELL_MAGICS:
                return ()
            lines[index] = tail(line, len(line.text))
        elif header and not header.startswith("#"):
            break
    code, splices = _without_magics(_dedented(lines))
    if not any(line.text.strip() for line in code):
        return ()
    text = "".join(line.text + "\n" for line in code)
    # Statements are spliced in once the rest has been moved, for they are in place already.
    marks = {number: (s.Jump((number, 1, number, 1), "magic"),) for number in splices}
    try:
        return _Mover(code, splices).block(lower(path, text, marks))
    except RecursionError as error:
        raise Unreadable(path, "nested too deeply") from error


def _dedented(lines: list[SourceLine]) -> list[SourceLine]:
    """IPython drops the first line's indent from the whole cell."""
    first = next((line.text for line in lines if line.text.strip()), "")
    indent = first[: len(first) - len(first.lstrip())]
    return [tail(line, len(indent)) if line.text.startswith(indent) else line for line in lines]


def _without_magics(lines: list[SourceLine]) -> tuple[list[SourceLine], dict[int, s.Block]]:
    """Plain Python, line for line, with `pass` for each magic, and what each magic does."""
    code: list[SourceLine] = []
    splices: dict[int, s.Block] = {}
    statement = _OpenStatement()
    while len(code) < len(lines):
        line = lines[len(code)]
        indent = len(line.text) - len(line.text.lstrip())
        if not statement.is_open() and (timed := _WRAPPING_MAGIC.match(line.text, indent)):
            start, end = timed.span(1)
            line = SourceLine(
                line.text[:start] + line.text[end:], line.places[:start] + line.places[end:]
            )
        if statement.is_open() or not _is_magic(line.text[indent:]):
            statement.read(line.text)
            code.append(line)
            continue
        last = len(code)
        while lines[last].text.endswith("\\") and last + 1 < len(lines):
            last += 1
        continued = lines[len(code) + 1 : last + 1]
        splices[len(code) + 1] = _magic(tail(line, indent), continued)
        code.append(SourceLine(line.text[:indent] + "pass", line.places))
        code += (tail(other, len(other.text)) for other in continued)
    return code, splices


def _is_magic(text: str) -> bool:
    if _BARE_MAGIC.match(text):
        return text.split()[1] not in ("if", "in", "is", "and", "or", "not")
    return bool(_MAGIC.match(text) or _HELP.fullmatch(text))


def _magic(first: SourceLine, continued: list[SourceLine]) -> s.Block:
    assigned = _MAGIC.match(first.text)
    if not assigned or not assigned["target"]:
        return line_magic(first, continued)
    at = place(first, 0, len(first.text))
    names = tuple(s.Name(at, name) for name in re.findall(r"\w+", assigned["target"]))
    effect = line_magic(tail(first, assigned.end()), continued)
    return (*effect, s.Assign(at, names, s.Opaque(at, ())))


class _OpenStatement:
    """Follows strings and brackets, inside which a line that begins with % is no magic."""

    def __init__(self) -> None:
        self.quote = ""
        self.brackets = 0
        self.continued = False

    def is_open(self) -> bool:
        return bool(self.quote) or self.brackets > 0 or self.continued

    def read(self, text: str) -> None:
        self.continued = text.endswith("\\")
        for token in _TOKEN.findall(text):
            if self.quote:
                self.quote = "" if token.startswith(self.quote) else self.quote
            elif token == "#":
                self.continued = False
                break
            elif token[0] in "\"'":
                self.quote = token
            else:
                self.brackets += (token in "([{") - (token in ")]}")
        if len(self.quote) == 1 and not self.continued:
            self.quote = ""


class _Mover(NamedTuple):
    """Moves a cell's tree from places in its code to places in the stored file."""

    code: list[SourceLine]
    splices: dict[int, s.Block]

    def block(self, members: tuple[Any, ...]) -> tuple[Any, ...]:
        moved: list[Any] = []
        for member in members:
            if isinstance(member, s.Jump) and member.kind == "magic":
                moved += self.splices[member.at[0]]
            elif hasattr(member, "at"):
                at = (*self._stored(*member.at[:2]), *self._stored(*member.at[2:]))
                moved.append(type(member)(at, *self.block(member[1:])))
            else:
                moved.append(self.block(member) if isinstance(member, tuple) else member)
        return tuple(moved)

    def _stored(self, line: int, column: int) -> tuple[int, int]:
        places = self.code[line - 1].places
        return places[min(column, len(places)) - 1]
