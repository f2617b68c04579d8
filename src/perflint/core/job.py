"""A job: the tree of processes and threads that one launch starts on one node.

A body is a timeline. Groups whose lifetimes overlap run together, and so does the body's own work
at those times, unless they lie in different arms of one branch.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from perflint.core.command import Setting
from perflint.core.data import Data
from perflint.core.events import Event, Place
from perflint.core.resources import Resources
from perflint.core.spans import Span
from perflint.core.work import Work


class Role(StrEnum):
    COMMAND = "command"  # a program that a script or manifest starts
    RANKS = "ranks"  # peers that each run the whole training
    WORKERS = "workers"  # a pool of processes that serve tasks
    LOADER = "loader"  # workers that feed the parent, and idle part of the time
    THREADS = "threads"  # busy only where their body computes


class Start(StrEnum):
    EXEC = "exec"
    FORK = "fork"
    SPAWN = "spawn"  # forkserver too: what the child is given is pickled
    THREAD = "thread"


class Transfer(StrEnum):
    """How data comes to be duplicated in a group's members."""

    PER_WORKER = "per-worker"  # serialised once for each
    PER_TASK = "per-task"  # serialised again for each task
    REFERENCE_COUNTS = "reference-counts"  # forked, then copied page by page as it is read


class Capture(NamedTuple):
    """Data that a group's members copy. What they share is not listed."""

    data: Data
    transfer: Transfer
    site: Span  # the argument that hands it over
    remedy: str = ""


class SerialLoader(NamedTuple):
    """A loader without workers."""

    span: Span
    workers: Setting
    work: str  # one of the calls that it makes to decode or augment each sample, if any
    place: Place


@dataclass(slots=True, eq=False)
class Body:
    """What each member of a group does."""

    events: list[Event] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    # When each loop begins, and the place inside it, whether or not it holds any event.
    loops: list[tuple[int, Place]] = field(default_factory=list)
    work: list[Work] = field(default_factory=list)  # what a fault's cost is held against
    only_waits: bool = False  # the program was seen to wait for I/O, and never to compute
    on_gpu: bool = False  # the program was seen to put its work on a GPU
    pinned: Resources | None = None  # what the program confined itself to
    serial_loaders: list[SerialLoader] = field(default_factory=list)


@dataclass(slots=True, eq=False, kw_only=True)
class Group:
    role: Role
    label: str  # what starts it: "torchrun", "DataLoader", "python train.py"
    span: Span
    count: Setting  # members alive at once on this node, for each member of the parent
    start: Start = Start.EXEC
    body: Body = field(default_factory=Body)
    # Limits that all members share, and limits on each; None where the parent's apply.
    resources: Resources | None = None
    member_resources: Resources | None = None
    captures: list[Capture] = field(default_factory=list)
    program: str = ""  # the project file that each member runs, if it starts afresh
    language: str = ""  # "python" or "julia", where the members run such code
    entry: Span | None = None  # the first statement of the function that each member runs
    in_turn: bool = False  # its starter's peers wait meanwhile, at a lock or a barrier
    on_demand: bool = False  # the members work only while their parent waits for them
    per_gpu: bool = False  # each member needs a GPU of its own
    defines_work: bool = False  # each member is a seed, a fold or the like: fewer would do less
    environments: bool = False  # the parent steps them together, so they make up its batch
    io_bound: bool = False  # the members were seen only to wait
    shm_bytes: int | None = None  # what all members keep in /dev/shm; 0 if they never use it
    heap_hint: bool | None = None  # whether each member's collector was told its share of memory
    place: Place = Place()  # noqa: RUF009 (immutable)
    begins: int = 0
    ends: int | None = None  # None: alive until the parent exits


class Cause(StrEnum):
    """Why a gap matters, the gravest first. Any but the last makes its job incomplete."""

    PROGRAM = "program"  # what the job runs was not found, or not followed
    LIBRARY = "library"  # it hands its main work to a library that has no model
    UNREAD = "unread"  # it is given a count that nothing was seen to read
    COUNT = "count"  # a count of processes or threads stayed unknown
    LIMIT = "limit"  # a limit cut the trace short
    ASIDE = "aside"  # worth a line in the plan, and no more


class Gap(NamedTuple):
    """Something that the analysis could not follow."""

    span: Span | None
    reason: str
    hint: str = ""  # the setting or declaration that would resolve it
    cause: Cause = Cause.PROGRAM
    is_guess: bool = False  # a name stood in for what was not followed, and may hide a finding


@dataclass(slots=True, eq=False)
class Job:
    entry: str  # the file that starts it
    name: str  # tells apart the jobs of one file, such as Compose services; often empty
    resources: Resources
    body: Body = field(default_factory=Body)
    assumptions: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    # A function that no job calls, traced with unknown parameters. It has no plan.
    partial: bool = False

    def note(self, gap: Gap) -> None:
        if gap not in self.gaps:
            self.gaps.append(gap)


def walk(body: Body, above: tuple[Group, ...] = ()) -> Iterator[tuple[tuple[Group, ...], Body]]:
    """Every body in a tree with the groups that enclose it, outermost first."""
    yield above, body
    for group in body.groups:
        yield from walk(group.body, (*above, group))
