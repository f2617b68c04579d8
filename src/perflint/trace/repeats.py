"""Traces a program once for all the equal commands of one root."""

from __future__ import annotations

import io
import pickle
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, fields
from typing import Any

from perflint.core.command import Command
from perflint.core.events import Place
from perflint.core.job import Body, Gap, Job
from perflint.core.spans import Span
from perflint.core.values import NOWHERE, Value, ancestry, with_origin
from perflint.trace.timeline import Timeline

_Line = tuple[str, int]


@dataclass(slots=True)
class _Traced:
    command: Command
    job: Job | None  # the only one that it holds for, if that job had gaps before
    program: str | None
    body: Body
    ticks: int
    gaps: list[Gap]
    assumptions: list[str]


@dataclass(slots=True)
class Repeats:
    _traced: dict[Hashable, list[_Traced]] = field(default_factory=dict)

    def run(
        self,
        target: Hashable,
        command: Command,
        timeline: Timeline,
        jobs: list[Job],
        trace: Callable[[], str | None],
    ) -> str | None:
        """`trace()`, or a copy of what it gave for an equal command."""
        body, job, count = timeline.body, jobs[-1], len(jobs)
        if body.events or body.groups or body.loops or timeline.place != Place():
            return trace()  # it goes on from what the process has done already
        alike = self._traced.setdefault((target, _meaning(command)), [])
        for earlier in alike:
            if earlier.job in (None, job) and _replay(earlier, command, timeline, job):
                return earlier.program
        gaps, assumptions = len(job.gaps), len(job.assumptions)
        program = trace()
        if len(jobs) == count:  # it submitted no other job
            own = job if gaps or assumptions else None
            noted = job.gaps[gaps:], job.assumptions[assumptions:]
            kept = _filled(Body(), body)
            alike.append(_Traced(command, own, program, kept, timeline.tick(), *noted))
        return program


def _meaning(command: Command) -> Hashable:
    """All that a program can tell about its command, which is not where it was written."""

    def bare(value: Value) -> Hashable:
        origin = value.origin
        spelt = repr(with_origin(value, NOWHERE))
        return spelt, origin.label, origin.basis, origin.traits, origin.span is None

    variables = tuple((name, bare(each.value)) for name, each in command.env.variables.items())
    words = tuple(map(bare, command.argv))
    return words, command.argv_open, variables, command.env.opened_by, command.cwd, command.mounts


def _replay(earlier: _Traced, command: Command, timeline: Timeline, job: Job) -> bool:
    """False if the trace points at its own command's words, as a finding and its fix would."""
    first = earlier.command
    if (first.resources, first.env.lost) != (command.resources, command.env.lost):
        return False
    differing = (a for a, b in zip(_places(first), _places(command), strict=True) if a != b)
    lines = {(span.path, span.line) for spans in differing for span in spans if span}
    stream = io.BytesIO()
    try:
        _Copier(stream, lines).dump((earlier.body, earlier.gaps))
    except (_PointsAtItsCommand, RecursionError):
        return False
    body, gaps = pickle.loads(stream.getvalue())
    _filled(timeline.body, body)
    timeline.skip(earlier.ticks)
    for gap in gaps:
        job.note(gap)
    job.assumptions += [each for each in earlier.assumptions if each not in job.assumptions]
    return True


def _places(command: Command) -> Iterable[list[Span | None]]:
    yield [command.span]
    yield from ([each.span for each in ancestry(word.origin)] for word in command.argv)
    for setting in command.env.variables.values():
        yield [setting.site, *(each.span for each in ancestry(setting.value.origin))]


def _filled(body: Body, source: Body) -> Body:
    for name in (each.name for each in fields(Body)):
        value = getattr(source, name)
        setattr(body, name, list(value) if isinstance(value, list) else value)
    return body


class _PointsAtItsCommand(Exception):
    pass


class _Copier(pickle.Pickler):
    """Copies in memory, far quicker than `copy.deepcopy`, and looks at each span on the way."""

    def __init__(self, stream: io.BytesIO, refused: set[_Line]) -> None:
        super().__init__(stream)
        self._refused = refused

    def reducer_override(self, value: object) -> Any:
        if type(value) is Span and (value.path, value.line) in self._refused:
            raise _PointsAtItsCommand
        return NotImplemented
