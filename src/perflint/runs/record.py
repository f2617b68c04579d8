"""What is known of one run on one node. Times are seconds since it began, and sizes are bytes."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from perflint.core.hardware import Hardware


class Line(NamedTuple):
    path: str
    line: int


Stack = list[Line]  # the job's own lines, innermost first


@dataclass(slots=True)
class Site:
    """What samples found at one line."""

    stack: Stack
    library: str = ""  # the package that the line was calling
    activity: str = ""  # "import", "model" for a network's own work, or empty
    held: int = 0  # what it usually holds
    peak: int = 0
    last: int = 0
    gained: int = 0  # every rise, added up
    visits: int = 0  # the times that samples found it after another line; 0 if not counted
    threads: int = 0  # that the process gained here
    gc_seconds: float = 0
    cpu: float = 0


@dataclass(slots=True)
class TracedLine:
    """What short traces found at one line."""

    stack: Stack
    activity: str = ""
    net: int = 0  # memory taken, less memory freed
    copied: int = 0  # page faults that added no memory
    # The rest count only the passes that took many page faults.
    passes: int = 0
    faults: int = 0
    kernel: float = 0
    worst: float = 0  # the most kernel time in one pass
    read: int = 0  # from files and pipes


@dataclass(slots=True)
class Count:
    # "threads", "loader", "pool" (of processes), "tasks" (a pool of threads), or "default" for a
    # runtime's threads as they were found.
    kind: str
    label: str
    name: str  # of the parameter, function or variable
    stack: Stack
    value: int
    least: int = 1  # that the call accepts


@dataclass(slots=True)
class Loader:
    """The times leave out the first batch of each pass."""

    stack: Stack
    loop: Stack
    workers: int
    batches: int
    waited: float
    busy: float  # the trainer's own CPU time within `waited`
    between: float
    longest_pass: int = 0
    stream: bool = False  # each worker iterates over the whole data set unless that shards itself
    repeated: float = 0  # in a trial, the share of a pass's samples that had come before


@dataclass(slots=True)
class Start:
    pid: int
    role: str
    label: str
    stack: Stack


@dataclass(slots=True)
class Inside:
    """One agent's snapshot. CPU and collector times leave out imports."""

    runtime: str
    program: str = ""
    rank: bool = False
    agent_cpu: float = 0
    importing: bool = False
    imports_until: float = 0
    exiting: float | None = None  # when the interpreter began to shut down
    inherited: int | None = None  # anonymous memory at its fork
    cpu: float = 0
    kernel: float = 0
    gc_seconds: float = 0
    gc_longest: float = 0
    collections: int = 0
    object_bytes: float = 0  # the mean size of an allocation, where the runtime counts them
    batches: int = 0
    samples: int = 0
    steps: int = 0
    first_step: float | None = None
    last_step: float | None = None
    sites: list[Site] = field(default_factory=list)
    lines: list[TracedLine] = field(default_factory=list)
    counts: list[Count] = field(default_factory=list)
    loaders: list[Loader] = field(default_factory=list)
    children: list[Start] = field(default_factory=list)

    def stacks(self) -> list[Stack]:
        rows: list[Site | TracedLine | Count | Loader | Start] = [*self.sites, *self.lines]
        rows += [*self.counts, *self.loaders, *self.children]
        return [row.stack for row in rows] + [loader.loop for loader in self.loaders]


class Level(NamedTuple):
    time: float
    bytes: int


@dataclass(slots=True, eq=False)
class Process:
    id: int  # unlike a pid, never used twice in a run
    pid: int
    parent: int | None  # the id of the process that started it
    name: str
    started: float
    ended: float  # when it was last seen
    role: str = "command"  # or "ranks", "workers", "loader", "helper"
    label: str = ""  # what started it: "DataLoader", "Pool"
    stack: Stack = field(default_factory=list)  # where that was made
    forked: bool = False
    cpu: float = 0
    threads: int = 1
    busy_threads: int = 0  # the most at once
    runnable: float = 0  # thread-seconds on a CPU or waiting for one
    crowded: float = 0  # the part of those in which the job was over its budget
    crowded_seconds: float = 0
    private: int = 0  # the peak of what it shares with no other process
    shared: int = 0  # and of what it does share
    own: int = 0  # the peak of what it adds to the job: all that it did not get from a fork
    own_at_peak: int | None = None  # when the whole job was at its largest
    copied: int = 0  # inherited pages that have become its own
    floors: list[Level] = field(default_factory=list)  # its least anonymous memory in each stretch
    inside: Inside | None = None


@dataclass(slots=True)
class Point:
    """The stretch of the run that ends at `time`."""

    time: float
    demand: float  # runnable threads
    cpu: float  # CPUs in use
    others: float  # the job's CPUs that other work used
    memory: int  # anonymous and shared, with each page counted once
    processes: int


@dataclass(slots=True)
class Expected:
    """A count or a size in the plan."""

    kind: str  # a role, "threads" or "data"
    label: str
    amount: float | None
    path: str  # the lines at which a run meets it
    first: int
    last: int
    program: str = ""
    name: str = ""  # of the setting that gives it
    origin: Line | None = None  # where that is written
    sharded: bool = False


@dataclass(slots=True)
class Prediction:
    threads: float | None = None
    memory: float | None = None
    entries: list[Expected] = field(default_factory=list)
    doubt: str = ""  # why the plan is incomplete


@dataclass(slots=True)
class Source:
    """A file as it was during the run, without its text."""

    path: str
    digest: str
    lines: str  # four hexadecimal digits for each, by which a line is found after an edit


@dataclass(slots=True)
class Run:
    command: list[str]  # masked
    cwd: str
    node: str
    hardware: Hardware
    cpus: float  # the job's budget
    seconds: float = 0
    finished: bool = False
    exit_status: int | None = None  # negative for a signal
    attached: bool = False  # by --pid
    cpu: float = 0
    watcher_cpu: float = 0
    agent_cpu: float = 0
    crowded_seconds: float = 0
    crowded_cpus: float = 0  # the budget at those times
    throttled: float | None = None  # the share of the quota's periods that were cut short
    memory: int = 0  # the peak
    mapped: int = 0  # files in the page cache, which the kernel can take back
    shm: int = 0
    shm_fullest: float = 0  # the share of /dev/shm that was in use, by anyone
    killed: int | None = None  # the id of a process that the kernel killed for memory
    processes_seen: int = 0
    points: list[Point] = field(default_factory=list)
    processes: list[Process] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)  # what could not be observed
    prediction: Prediction | None = None

    @property
    def memory_limit(self) -> int | None:
        limits = (self.hardware.memory_bytes, self.hardware.memory_limit_bytes)
        return min(filter(None, limits), default=None)

    def mean(self, measure: str) -> float:
        """Of one field of the points, over the run."""
        total = previous = 0.0
        for point in self.points:
            total += getattr(point, measure) * (point.time - previous)
            previous = point.time
        return total / previous if previous > 0 else 0.0

    @property
    def demand(self) -> float:
        """The runnable threads that a tenth of the run reaches."""
        ranked = sorted(point.demand for point in self.points)
        return ranked[len(ranked) * 9 // 10] if ranked else 0.0
