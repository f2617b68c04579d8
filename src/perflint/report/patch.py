"""Changes as a unified diff that `patch -p1` and `git apply` accept."""

import difflib
import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from perflint.advice.writing import Change
from perflint.core.own_files import shown_path
from perflint.report.masking.ranges import masked
from perflint.report.sanitise import plain, without_workflow_commands
from perflint.report.sources import Sources

CONTEXT = 3
_NO_NEWLINE = "\n\\ No newline at end of file\n"
_Span = tuple[int, int, int, int]  # the old lines from and to, then the new ones


class ShownPatch(NamedTuple):
    text: str
    masked: list[str]  # files with a changed line that had to be masked, which no tool can apply
    bare: list[str]  # files with a hunk that no line may follow, which git takes only if told to


def whole_patch(changes: Iterable[Change]) -> bytes:
    """Every byte as it is stored, secrets included."""
    lines: list[str] = []
    for change in changes:
        old, new = _lines(change.before), _lines(change.after)
        lines += [*_header(change.path), *_hunks(old, new, _changed(old, new), lambda _: True)]
    return "".join(lines).encode(errors="surrogateescape")


def shown_patch(changes: Iterable[Change]) -> ShownPatch:
    """Context stops short of a line that needs a mask, as that would keep it from applying."""
    lines: list[str] = []
    with_masks, bare = [], []
    for change in changes:
        old = _Side(change.path, change.before, change.old_text)
        new = _Side(change.path, change.after, change.new_text)
        spans = _changed(old.lines, new.lines)
        changed = [(old, range(*span[:2])) for span in spans]
        changed += [(new, range(*span[2:])) for span in spans]
        if old.is_recoded or not all(side.is_shown(n) for side, at in changed for n in at):
            with_masks.append(change.path)
        elif any(end < len(old.lines) and not old.is_shown(end) for _, end, _, _ in spans):
            bare.append(change.path)
        before, after = list(old.lines), list(new.lines)
        for side, numbers in changed:
            for number in numbers:
                (before if side is old else after)[number] = side.shown(number)
        lines += [*_header(change.path), *_hunks(before, after, spans, old.is_shown)]
    return ShownPatch("".join(lines), with_masks, bare)


class _Side:
    """A file before or after the change."""

    def __init__(self, path: str, data: bytes, text: str) -> None:
        self._path, self._sources = path, Sources(lambda _: text)
        self.is_recoded = b"\0" in data or bool(re.search(rb"\r(?!\n)", data))
        self.lines = _lines(text.encode(errors="replace") if self.is_recoded else data)
        self._texts = text.split("\n")

    def is_shown(self, number: int) -> bool:
        return self.shown(number) == self.lines[number]

    def shown(self, number: int) -> str:
        line, text = self.lines[number], self._texts[number]
        body = masked(text, self._sources.hidden_as_stored(self._path, number + 1))
        body = without_workflow_commands("\t".join(map(plain, body.split("\t"))))
        mark = "\ufeff" if line.startswith("\ufeff") else ""
        return mark + body + line[len(line.rstrip("\r\n")) :]


def _lines(data: bytes) -> list[str]:
    return re.findall(r"[^\n]*\n|[^\n]+", data.decode(errors="surrogateescape"))


def _changed(old: list[str], new: list[str]) -> list[_Span]:
    opcodes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return [opcode[1:] for opcode in opcodes if opcode[0] != "equal"]


def _header(path: str) -> list[str]:
    name = shown_path(os.path.realpath(path) if os.path.islink(path) else path)
    return [f"--- {_quoted('a/' + name)}\n", f"+++ {_quoted('b/' + name)}\n"]


def _quoted(name: str) -> str:
    """As git writes it: a tab ends a name with a space, and odd bytes are escaped as in C."""
    if plain(name) == name and not re.search(r'["\\]|##\[| $', name):
        return f"{name}\t" if " " in name else name
    spelt = (
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\[' else f"\\{byte:03o}"
        for byte in os.fsencode(name)
    )
    return f'"{"".join(spelt)}"'


def _hunks(
    old: list[str], new: list[str], spans: list[_Span], may_show: Callable[[int], bool]
) -> Iterator[str]:
    groups: list[list[_Span]] = []
    for span in spans:
        between = range(groups[-1][-1][1], span[0]) if groups else None
        if between is not None and len(between) <= 2 * CONTEXT and all(map(may_show, between)):
            groups[-1].append(span)
        else:
            groups.append([span])
    for group in groups:
        (start, _, new_start, _), (_, end, _, new_end) = group[0], group[-1]
        after = _run(range(end, min(end + CONTEXT, len(old))), may_show)
        # To `patch`, less context below a hunk than above it means the end of the file.
        most = CONTEXT if end + after == len(old) else after
        ahead = _run(range(start - 1, max(start - 1 - most, -1), -1), may_show)
        old_range = _range(start - ahead, end + after)
        yield f"@@ -{old_range} +{_range(new_start - ahead, new_end + after)} @@\n"
        position = start - ahead
        for first, last, new_first, new_last in group:
            yield from _marked(" ", old[position:first])
            yield from _marked("-", old[first:last])
            yield from _marked("+", new[new_first:new_last])
            position = last
        yield from _marked(" ", old[end : end + after])


def _run(numbers: range, may_show: Callable[[int], bool]) -> int:
    return next((count for count, n in enumerate(numbers) if not may_show(n)), len(numbers))


def _range(start: int, end: int) -> str:
    return str(end) if end - start == 1 else f"{start + (end > start)},{end - start}"


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    return (mark + line if line.endswith("\n") else mark + line + _NO_NEWLINE for line in lines)
