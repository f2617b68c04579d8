"""Finds a record's lines in the files of today, which may have been moved or edited."""

from __future__ import annotations

import difflib
import hashlib
import os
import zlib
from collections.abc import Sequence

from perflint.core.own_files import shown_path
from perflint.project.disk import is_within
from perflint.runs.record import Line, Run, Source

LARGEST_BYTES = 2**20
_DIGITS = 4


def fingerprint(path: str) -> Source | None:
    try:
        if not os.path.isfile(path):
            return None
        with open(path, "rb") as handle:
            lines = handle.read(LARGEST_BYTES).removeprefix(b"\xef\xbb\xbf").splitlines()
    except OSError:
        return None
    digest = hashlib.sha256(b"\n".join(lines)).hexdigest()[:16]
    return Source(path, digest, "".join(f"{zlib.crc32(x.strip()) & 0xFFFF:04x}" for x in lines))


def relocate(run: Run, record_path: str) -> list[str]:
    """Rewrites a record's places to today's. Returns a sentence for each file that has changed."""
    homes = [os.getcwd(), os.path.dirname(os.path.abspath(record_path)), run.cwd]
    home = max(homes, key=lambda folder: _likeness(run, folder))
    moves: dict[str, dict[int, int]] = {}
    notes = []
    for then in run.sources:
        path = _moved(then.path, run.cwd, home)
        now = fingerprint(path)
        if now is None:
            notes.append(f"{shown_path(path)} is no longer there")
        elif now.digest != then.digest:
            moves[then.path] = _line_map(then, now)
            notes.append(f"{shown_path(path)} has changed since the run was recorded")

    def place(line: Line) -> Line:
        """A line that is gone is 0."""
        number = moves[line.path].get(line.line, 0) if line.path in moves else line.line
        return Line(_moved(line.path, run.cwd, home), number)

    for process in run.processes:
        for stack in (process.stack, *(process.inside.stacks() if process.inside else ())):
            stack[:] = map(place, stack)
        if process.inside is not None:
            process.inside.program = _moved(process.inside.program, run.cwd, home)
    for entry in run.prediction.entries if run.prediction else ():
        first = place(Line(entry.path, entry.first))
        entry.path, entry.first, entry.last = *first, first.line + entry.last - entry.first
        entry.origin = entry.origin and place(entry.origin)
        entry.program = _moved(entry.program, run.cwd, home)
    run.cwd = home
    return notes


def _moved(path: str, old: str, new: str) -> str:
    if old == new or not path or not is_within(path, old):
        return path
    return os.path.normpath(os.path.join(new, os.path.relpath(path, old)))


def _likeness(run: Run, folder: str) -> int:
    """How many of the run's files a folder holds, even edited, if most of their lines remain."""
    pairs = ((then, fingerprint(_moved(then.path, run.cwd, folder))) for then in run.sources[:20])
    return sum(
        2 * len(set(_hashes(then)) & set(_hashes(now))) >= len(set(_hashes(then)))
        for then, now in pairs
        if now is not None
    )


def _hashes(source: Source) -> Sequence[str]:
    return [source.lines[at : at + _DIGITS] for at in range(0, len(source.lines), _DIGITS)]


def _line_map(then: Source, now: Source) -> dict[int, int]:
    """Lines that are the same, and those that were rewritten one for one."""
    matcher = difflib.SequenceMatcher(None, _hashes(then), _hashes(now))
    return {
        old + offset + 1: new + offset + 1
        for _, old, old_end, new, new_end in matcher.get_opcodes()
        if old_end - old == new_end - new
        for offset in range(old_end - old)
    }
