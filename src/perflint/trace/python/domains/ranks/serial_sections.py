"""Stretches of code whose CPU work one process does while its peers wait.

The peers come to the same code afterwards, so each still keeps whatever it loads there.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.events import Compute
from perflint.core.job import Role
from perflint.core.spans import Span
from perflint.trace.python.machine.objects import Call, Obj, Object
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.functions import as_decorator
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

LONGEST_POLL = 3  # statements


@dataclass(slots=True)
class _Turns:
    """What is known of one process's turns."""

    held_since: dict[object, int] = field(default_factory=dict)  # by lock, or kind of barrier
    first_ranks_lines: set[int] = field(default_factory=set)
    followers: set[tuple[int, int]] = field(default_factory=set)  # arms of all but the first rank


@dataclass(slots=True)
class _Sections:
    turns: dict[Timeline, _Turns] = field(default_factory=dict)


def _turns(vm: Interpreter) -> _Turns:
    known = vm.state(_Sections).turns
    return known.get(vm.timeline) or known.setdefault(vm.timeline, _Turns())


def note_followers(vm: Interpreter, arm: tuple[int, int]) -> None:
    _turns(vm).followers.add(arm)


def begin(vm: Interpreter, holder: object) -> None:
    _turns(vm).held_since.setdefault(holder, vm.timeline.tick())


def end(vm: Interpreter, holder: object) -> None:
    if (since := _turns(vm).held_since.pop(holder, None)) is not None:
        _mark(vm, range(since, vm.timeline.tick()))


@contextmanager
def taken(vm: Interpreter) -> Iterator[None]:
    holder = object()
    begin(vm, holder)
    try:
        yield
    finally:
        end(vm, holder)


def is_after_the_first(vm: Interpreter) -> bool:
    """Whether one process has done with this line before any of its peers comes to it."""
    turns = _turns(vm)
    if vm.timeline.place.one_rank:
        turns.first_ranks_lines.add(id(vm.frame.statement))
        return False
    return bool(turns.held_since) or id(vm.frame.statement) in turns.first_ranks_lines


class Turn(Object):
    """A library's context in which the first rank goes first. It may also be a decorator."""

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        with taken(vm):
            body(self)

    def call(self, vm: Interpreter, call: Call) -> Obj:
        return as_decorator(self, call)


def polls_for_a_file(node: syntax.While) -> bool:
    """Whether a loop does little but sleep until a file appears."""
    if len(node.body) > LONGEST_POLL:
        return False
    called = set(map(queries.called_name, queries.walk(node)))
    return "sleep" in called and not called.isdisjoint(("exists", "isfile", "is_file"))


def barrier(vm: Interpreter, kind: str = "barrier") -> None:
    """The other ranks wait at one barrier while the first works its way to the matching one.

    A wait for a "marker" file is matched by the first rank's next branch of its own.
    """
    timeline = vm.timeline
    place, now = timeline.place, timeline.tick()
    followers = _turns(vm).followers
    if place.one_rank:
        end(vm, kind)
    elif any(arm in followers for arm in place.arms):
        begin(vm, kind)
    else:
        _turns(vm).held_since.pop(kind, None)
    led = {
        group.entry or group.span
        for group in timeline.body.groups
        if group.place.one_rank and group.role is not Role.LOADER
    }

    def excuse_cached() -> None:
        """What the first rank did before a barrier, the others repeat only to read its cache."""
        for group in timeline.body.groups:
            group.in_turn |= group.begins > now and (group.entry or group.span) in led

    if led:
        vm.process.at_exit.append(excuse_cached)


def _mark(vm: Interpreter, times: range) -> None:
    body = vm.timeline.body

    def mark() -> None:
        for event in body.events:
            if isinstance(event, Compute) and event.time in times:
                event.place = event.place._replace(one_rank=True)
        for group in body.groups:
            group.in_turn |= group.begins in times

    mark()
    vm.process.at_exit.append(mark)  # a pool that is never seen at work becomes a group only then
    vm.process.forget_computations()
