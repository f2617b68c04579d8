"""Carries an outcome over an edit that only moved the code which it rests on."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from perflint.api import records
from perflint.api.tasks import Outcome, Parts
from perflint.trace.roots import Revision

_Moves = dict[str, dict[int, int]]  # for each edited file, each line's old number and its new one
# "line 3", "line 3 of train.py" or "train.py:3", with the file's ending if the words give one.
_LINE_IN_WORDS = re.compile(r"(?:\blines? |(\.\w+):)(\d{1,9})\b(?: of \S*(\.\w+))?")
_TOP = [1, 1, 1, 1]  # stands for a whole file


class _CannotMove(Exception):
    pass


def parts_of(outcome: Outcome) -> Parts:
    found: Parts = json.loads(outcome.parts or "{}")
    return found


def revised(outcome: Outcome, revisions: Mapping[str, Revision]) -> Outcome | None:
    """What tracing again would give, but for its answers. None if that is not certain."""
    parts, moves = parts_of(outcome), {}
    try:
        for path, revision in revisions.items():
            read = parts[path][1]
            lines = _lines(revision, read)
            parts[path] = (revision.version, read)
            if any(old != new for old, new in lines.items()):
                moves[path] = lines
        outcome = outcome._replace(parts=json.dumps(parts))
        return _moved_outcome(outcome, moves) if moves else outcome
    except (_CannotMove, records.NotARecord):
        return None


def _lines(revision: Revision, parts: list[int | str]) -> dict[int, int]:
    """Lines that were apart must stay apart and in order, since a trace may compare them."""
    pairs: set[tuple[int, int]] = set()
    if any(part.encode() in revision.written for part in parts if isinstance(part, str)):
        raise _CannotMove
    for lines in (revision.lines[part] for part in parts if isinstance(part, int)):
        if lines is None:
            raise _CannotMove
        pairs.update(lines.items())
    if not all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(sorted(pairs))):
        raise _CannotMove
    return dict(pairs)


def _moved_outcome(outcome: Outcome, moves: _Moves) -> Outcome:
    gone = {old for lines in moves.values() for old, new in lines.items() if old != new}

    def moved(value: Any) -> Any:
        if type(value) is str:
            for before, line, after in _LINE_IN_WORDS.findall(value):
                if int(line) in gone and any(path.endswith(before or after) for path in moves):
                    raise _CannotMove
        elif type(value) is list:
            if value[0] == records.SPAN:
                return [*value[:2], *_moved_place(value[2:], moves.get(value[1]))]
            return [value[0], *map(moved, value[1:])]
        return value

    def moved_records(value: Any) -> Any:
        return records.decode(moved(records.encode(value)))

    reached = dict(outcome.reached)
    for path in moves.keys() & reached.keys():
        reached[path] = [line and _moved_line(line, moves[path]) for line in reached[path]]
    plans = outcome.stored_plans
    return outcome._replace(
        findings=moved_records(outcome.findings),
        incomplete=moved_records(outcome.incomplete),
        skipped=moved_records(dict(outcome.skipped)),
        reached=reached,
        stored_plans=plans and json.dumps(moved(json.loads(plans))),
        plans=(),
    )


def _moved_place(place: list[int], lines: dict[int, int] | None) -> list[int]:
    if lines is None or place == _TOP:
        return place
    if place[:2] == place[2:]:
        raise _CannotMove  # an insertion may be meant to follow the line above it
    return [_moved_line(place[0], lines), place[1], _moved_line(place[2], lines), place[3]]


def _moved_line(line: int, lines: dict[int, int]) -> int:
    if line not in lines:
        raise _CannotMove
    return lines[line]
