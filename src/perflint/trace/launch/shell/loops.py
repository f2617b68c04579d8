"""Visits loops pass by pass, which is how any way of throttling a sweep shows its effect."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import Origin, Trait, Unknown, Value, at_least, number_of
from perflint.trace.launch.commands import syntax
from perflint.trace.launch.commands.words import Either, Flags, Lines, Text, Word
from perflint.trace.launch.shell.record import Run
from perflint.trace.launch.shell.state import Flow, Status, Variable

if TYPE_CHECKING:
    from perflint.trace.launch.shell.interpreter import Shell

# Enough passes to fill any throttle that fits one node.
MOST_PASSES = 260
# Passes that start only foreground commands show nothing new after a few.
MOST_FOREGROUND_PASSES = 12


@dataclass(slots=True)
class Visit:
    """What has happened in the current pass of a loop."""

    span: Span
    limits: tuple[Value, ...]  # numbers that may say how many passes it makes
    arms: int  # the undecided branches around the loop
    may_leave: bool = False  # an undecided branch breaks out of it
    polled: bool = False  # it asked which jobs still run
    slept: bool = False

    def note_exits(self, flows: list[Flow | None]) -> None:
        self.may_leave |= Flow.BREAK in flows or Flow.RETURN in flows


def run_for(shell: Shell, loop: syntax.For) -> Status:
    items, total = _items(shell, loop)
    limits = [*shell.compared[-2:], *(piece for item in items[-1:] for piece in item)]
    upcoming: Iterator[Text] = iter(items)
    if total is None or total > len(items):
        origin = Origin(loop.span, loop.name, traits=Trait.RANK)
        unknown = (Unknown(f"{loop.name} differs from pass to pass", origin),)
        upcoming = itertools.chain(items, itertools.repeat(unknown))
    passes = itertools.count()

    def begin() -> Status:
        done = next(passes)
        if done == total:
            return Status.NO
        shell.assign(loop.name, next(upcoming), loop.span)
        return Status.YES if total is not None or done < len(items) else Status.MAYBE

    return _Loop(shell, loop.span, loop.body, (), total, limits).run(begin)


def run_while(shell: Shell, loop: syntax.While) -> Status:
    run = _Loop(shell, loop.span, loop.body, loop.step, None, [])
    return run.run(partial(shell.test, loop.condition))


def _items(shell: Shell, loop: syntax.For) -> tuple[list[Text], int | None]:
    """The items that are known, and how many there are in all."""
    if loop.items is None:
        return list(shell.state.arguments), len(shell.state.arguments)
    shell.compared.clear()
    items: list[Text] = []
    unlisted: int | None = 0
    for token in loop.items:
        for word in shell.words(token):
            size = _size(word, token)
            if size is None and "*" in token.raw and (found := shell.glob(token)):
                items += (each.pieces for each in found)
            elif size == 1:
                items.append(word.pieces)
            else:
                unlisted = None if size is None or unlisted is None else unlisted + size
    return items, None if unlisted is None else len(items) + unlisted


def _size(word: Word, token: syntax.Token) -> int | None:
    for piece in word.pieces:
        if isinstance(piece, Lines):
            return None if number_of(piece.count) is None else at_least(piece.count)
        splits = len(word.pieces) == 1 and token.raw[0] in "$`"
        if isinstance(piece, Flags | Either) or (splits and isinstance(piece, Unknown)):
            return None
    return 1


@dataclass(slots=True)
class _Loop:
    shell: Shell
    span: Span
    body: syntax.Block
    step: syntax.Block
    total: int | None
    limits: list[Value]

    def run(self, begin: Callable[[], Status]) -> Status:
        shell, record = self.shell, self.shell.record
        outer, before = shell.loop, dict(shell.state.variables)
        reaped, foreground = record.reaped, 0
        for done in itertools.count(1):
            visit = shell.loop = Visit(self.span, tuple(self.limits), len(shell.arms))
            shell.compared.clear()
            status = begin()
            if status < Status.MAYBE or shell.state.flow:
                break
            visit.limits += tuple(shell.compared[:2])
            made, alive = len(record.runs), list(record.jobs)
            left = self._pass()
            latest = [run for run in record.runs[made:] if run.ends is None]
            if left:
                break
            open_ended = status is Status.MAYBE or visit.may_leave
            if not latest and self._waits(visit, open_ended, alive):
                continue
            foreground += len(record.runs) > made and record.jobs == alive
            throttled = record.reaped > reaped
            enough = (
                done >= MOST_PASSES
                or shell.hurried
                or foreground >= MOST_FOREGROUND_PASSES
                or (open_ended and (not latest or (throttled and done > 1)))
            )
            if enough and done != self.total:
                if not throttled:
                    self._extend(latest, done)
                self._forget(before)
                break
        shell.loop = outer
        return Status.MAYBE

    def _pass(self) -> bool:
        """Run the body once. Returns whether it leaves the loop."""
        shell = self.shell
        shell.block(self.body)
        state = shell.state
        flow = state.flow
        if flow in (Flow.BREAK, Flow.CONTINUE):
            if state.levels > 1:
                state.levels -= 1
                return True
            state.flow = None
        if flow not in (None, Flow.CONTINUE):
            return True
        shell.block(self.step)
        return False

    def _waits(self, visit: Visit, open_ended: bool, alive: list[Run]) -> bool:
        """A loop that polls lets time pass. Returns whether to ask its question again."""
        record = self.shell.record
        if not alive or self.total is not None:
            return False
        if open_ended and (visit.polled or visit.slept):
            record.reap(record.jobs, [])
            for job in alive:
                job.doubtful = True
        elif visit.polled and record.jobs == alive:
            record.reap(alive[:1], self.shell.compared)
            return True
        return False

    def _extend(self, latest: list[Run], done: int) -> None:
        """Let the last pass's jobs stand for those of the passes that were not visited."""
        for run in latest:
            if self.total is None:
                run.unbounded = True
            else:
                run.weight *= self.total - done + 1

    def _forget(self, before: dict[str, Variable]) -> None:
        state = self.shell.state
        for name, held in list(state.variables.items()):
            if held is not before.get(name):
                state.forget(name, f"{name} changes in a loop")
