"""Records what one process does, in order."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from perflint.core.events import Event, Loop, LoopKind, Place
from perflint.core.job import Body, Group
from perflint.core.spans import Span
from perflint.core.work import Work

AnyEvent = TypeVar("AnyEvent", bound=Event)


class Timeline:
    """Stamps events and groups with the current time and place, and adds them to a body."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.place = Place()
        self._clock = itertools.count(1)

    def tick(self) -> int:
        """A time later than everything so far. Also serves to number a branch."""
        return next(self._clock)

    def skip(self, time: int) -> None:
        """Go on from after a time."""
        self._clock = itertools.count(max(time, self.tick()) + 1)

    def emit(self, event: AnyEvent) -> AnyEvent:
        event.place, event.time = self.place, self.tick()
        self.body.events.append(event)
        return event

    def spend(
        self,
        span: Span,
        seconds: float,
        runtime: str = "",
        *,
        on_device: bool = False,
        is_unsized: bool = False,
    ) -> None:
        """Record useful work, which takes about this long each time."""
        self.body.work.append(Work(span, self.place, seconds, runtime, on_device, is_unsized))

    def start(self, group: Group) -> Timeline:
        """Start a group, alive until `stop`. Returns the timeline of each of its members."""
        group.place, group.begins = self.place, self.tick()
        self.body.groups.append(group)
        return Timeline(group.body)

    def stop(self, group: Group) -> None:
        if group.ends is None:
            group.ends = self.tick()

    def mark_epochs(self, count: int | None = None) -> tuple[Loop, ...]:
        """The loops around a pass over the data, or the outermost `count`, are ones of epochs."""
        marked = self.place.loops[self.place.rare_within : count]
        for loop in marked:
            if loop.kind is LoopKind.PLAIN:
                loop.kind = LoopKind.EPOCHS
        return marked

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        before, self.place = self.place, place
        try:
            yield
        finally:
            self.place = before

    @contextmanager
    def inside(self, loop: Loop) -> Iterator[None]:
        with self.at(self.place._replace(loops=(*self.place.loops, loop))):
            self.body.loops.append((self.tick(), self.place))
            yield

    @contextmanager
    def arm(self, branch: int, arm: int) -> Iterator[None]:
        with self.at(self.place._replace(arms=(*self.place.arms, (branch, arm)))):
            yield

    @contextmanager
    def on_one_rank(self) -> Iterator[None]:
        with self.at(self.place._replace(one_rank=True)):
            yield

    @contextmanager
    def rarely(self) -> Iterator[None]:
        with self.at(self.place._replace(rare_within=len(self.place.loops))):
            yield
