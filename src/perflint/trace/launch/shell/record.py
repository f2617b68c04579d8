"""The commands that a script starts, and when each ends."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, field

from perflint.core.spans import Span
from perflint.core.values import Value
from perflint.trace.launch.commands.call import Call
from perflint.trace.launch.commands.words import Text, Word


@dataclass(slots=True, eq=False)
class Run:
    """One command, or a background subshell with the runs that it made."""

    site: tuple[object, ...]  # equal for the runs that one line makes, pass after pass
    span: Span
    call: Call | None
    begins: int
    ends: int | None = None
    inner: list[Run] = field(default_factory=list)
    arms: tuple[tuple[int, int], ...] = ()
    loop: Span | None = None  # the header of the innermost loop
    weight: int = 1  # it also stands for the passes that were not visited
    unbounded: bool = False  # and their number is unknown
    doubtful: bool = False  # it was taken to end at a point where it may have gone on
    limits: tuple[Value, ...] = ()  # numbers in the script that may say how many run at once
    passes: tuple[Value, ...] = ()  # those of them that may say how many its loop starts in all


class Record:
    def __init__(self) -> None:
        self.runs: list[Run] = []
        self.jobs: list[Run] = []  # the current shell's background jobs, oldest first
        self.detached: list[Run] = []  # those that tmux or a container engine keeps running
        self.panes: dict[str, Run] = {}  # the last line typed into each pane of tmux or screen
        self.typed: dict[str, list[Text]] = {}  # and the lines that set its shell up
        self.server_variables: dict[str, Word] = {}  # those of `tmux setenv`
        self.latest: Run | None = None
        self.reaped = 0
        self._clock = itertools.count(1)

    def tick(self) -> int:
        return next(self._clock)

    def reap(self, jobs: list[Run], limits: list[Value], doubtful: bool = False) -> None:
        for job in list(jobs):
            job.ends, job.doubtful = self.tick(), doubtful
            job.limits = (*limits, *job.limits)
            self.jobs.remove(job)
            self.reaped += 1
