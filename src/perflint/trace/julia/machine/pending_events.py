"""Holds allocation events until the rest of the program has shown what becomes of each array."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from perflint.core.events import Event
from perflint.core.job import Body
from perflint.core.spans import Span


class Claim(NamedTuple):
    event: Event
    body: Body
    function: Span | None  # the function whose line it is
    stands: Callable[[], bool]


@dataclass(slots=True)
class Ledger:
    claims: list[Claim] = field(default_factory=list)
    # Functions that run under `gradient` anywhere, and so must not mutate arrays on any route.
    differentiated: set[Span] = field(default_factory=set)

    def settle(self) -> None:
        """Take back the events that did not stand."""
        fallen: dict[Body, set[Event]] = {}
        for claim in self.claims:
            if not claim.stands() or claim.function in self.differentiated:
                fallen.setdefault(claim.body, set()).add(claim.event)
        for body, events in fallen.items():
            body.events[:] = [event for event in body.events if event not in events]
        self.claims.clear()
