"""What a process does, as far as CPUs and memory care. Every language's tracer yields these."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import NamedTuple

from perflint.core.command import Ineffective, Setting
from perflint.core.data import Data
from perflint.core.rates import SET_UP, THREADED_CALL, Rate
from perflint.core.spans import Span
from perflint.core.values import Value


class LoopKind(StrEnum):
    PLAIN = "plain"
    BATCHES = "batches"  # over a loader or data set, or a framework's per-step hook
    EPOCHS = "epochs"  # its body holds a loop over batches, or a whole fit
    TASKS = "tasks"  # the calls that a worker serves: tasks, samples or requests
    PER_THREAD = "per-thread"  # one pass for each thread or chunk
    STRUCTURE = "structure"  # over layers, settings or the like: short, though of unknown length


@dataclass(slots=True, eq=False)
class Loop:
    span: Span  # the header
    trips: Value
    kind: LoopKind = LoopKind.PLAIN
    threads: Value | None = None  # how many threads share its passes
    over_data: bool = False  # one pass for each element or column of an array
    is_slow: bool = False  # each pass holds a pass over the data, a whole fit or a long wait
    waits: bool = False  # each pass waits for a person, a program or an epoch that we cannot see
    long: bool = False  # it steps a model or a simulation, whatever its length
    may_be_short: bool = False  # its source could as well be a few settings as the job's data
    in_model: bool = False  # it runs whole within one call of a network
    infers: bool = False  # each pass calls a network itself
    trains: bool = False  # each pass back-propagates, or updates the weights, itself
    yields: bool = False  # each pass hands an item to a generator's consumer
    within_item: bool = False  # it counts along an array's later axis, and so not its samples
    submitted: tuple[Value, Place] | None = None  # how many tasks the parent sends, and where
    # Work of unknown cost that dwarfs a small array, such as "a solver's run", and where it is.
    heavy_work: tuple[tuple[str, Place], ...] = ()


class Place(NamedTuple):
    """When, and under what conditions, a line runs."""

    loops: tuple[Loop, ...] = ()  # outermost first, across calls, within this process
    # The (branch, arm) pairs of undecided branches: two arms of one branch never both run.
    arms: tuple[tuple[int, int], ...] = ()
    # How many of `loops` lie outside a modulo guard or an exception handler, and so do not count.
    rare_within: int = 0
    one_rank: bool = False  # only one member of the enclosing group comes here
    calls: tuple[Span, ...] = ()  # the calls that led here, outermost first

    def is_compatible(self, other: Place) -> bool:
        """Whether one run can come to both places."""
        if not self.arms or not other.arms:
            return True
        taken = dict(self.arms)
        return all(taken.get(branch, arm) == arm for branch, arm in other.arms)


class Edit(NamedTuple):
    span: Span  # an empty span inserts
    text: str  # source text; the fixer escapes it for notebooks and matches the line ends


class Remedy(NamedTuple):
    """The ways to limit a native pool. `{n}` stands for the count."""

    variable: str = ""  # read when the library loads
    call: str = ""  # works at any time: "cv2.setNumThreads({n})"
    imports: str = ""  # the statement that `call` needs
    argument: str = ""  # of the call or constructor that starts the pool
    words: str = ""  # what to do where none of those applies


class NativePool(NamedTuple):
    """One runtime's threads in one process."""

    runtime: str  # the name to show: "torch", "OpenBLAS"
    threads: Value  # after the library's own clamping
    setting: Setting | None  # what chose the count; None for the library's default
    remedy: Remedy
    # The setting is the user's. A limit that a launcher or a pool put on its workers is not.
    explicit: bool = False
    loaded_at: Span | None = None  # the import that read the environment
    ignored: tuple[Ineffective, ...] = ()  # limits that the user set and this pool never saw


@dataclass(slots=True, eq=False, kw_only=True)
class Event:
    span: Span
    label: str = ""  # the call as the user would name it: "gc.collect()"
    remedy: str = ""  # the next step in the language's and library's own terms
    safe_edits: tuple[Edit, ...] = ()  # a fix that cannot change the program's results
    place: Place = Place()  # noqa: RUF009 (immutable)
    time: int = 0  # the order within its process


class Threaded(IntEnum):
    """How sure it is that a call is large enough to start its pool's threads."""

    POSSIBLY = 1
    PROBABLY = 2
    SURELY = 3


@dataclass(slots=True, eq=False, kw_only=True)
class Compute(Event):
    """CPU work, on a native pool or (without one) on the calling thread alone."""

    pool: NativePool | None = None
    seconds: float = THREADED_CALL.seconds  # of one call, for which the pool is busy
    threaded: Threaded = Threaded.SURELY


@dataclass(slots=True, eq=False, kw_only=True)
class SetThreads(Event):
    """A count that the user set for this process, and that is taken as meant to be used.

    It holds until the next one for the same runtime.
    """

    pool: NativePool


@dataclass(slots=True, eq=False, kw_only=True)
class IgnoredSetting(Event):
    """A setting that is wrong whatever the job goes on to compute."""

    ineffective: Ineffective


@dataclass(slots=True, eq=False, kw_only=True)
class Load(Event):
    """Data read into this process's private memory."""

    data: Data
    deserialises: bool = False  # it builds many small objects
    # The loops whose passes read different files. Any loop outside these reads them again.
    varies_with: tuple[Loop, ...] = ()
    bulk: bool = False  # its use shows that reading it again is costly, though its size is unknown
    kept: bool = True  # False when it leaves host memory at once, as for a GPU
    reads_bulk: bool = False  # a member of an archive was read that may be most of it


@dataclass(slots=True, eq=False, kw_only=True)
class Materialize(Event):
    """This process builds a private index of a graph that it was given."""

    data: Data  # the index
    graph: Data


@dataclass(slots=True, eq=False, kw_only=True)
class Allocate(Event):
    """A new host buffer."""

    data: Data
    # One buffer could serve every pass: its shape is fixed and nothing keeps it beyond the pass.
    reusable: bool = False
    # Bytes from which allocating it again costs time; None where that is only ever a note.
    costly_from: int | None = None


@dataclass(slots=True, eq=False, kw_only=True)
class BuildObjects(Event):
    """Many small containers built by one expression."""

    data: Data


class CollectorAction(StrEnum):
    FULL = "full"
    YOUNG = "young"
    DEVICE_CACHE = "device-cache"
    DISABLE = "disable"
    ENABLE = "enable"
    FREEZE = "freeze"
    RAISE_THRESHOLD = "raise-threshold"


@dataclass(slots=True, eq=False, kw_only=True)
class Collect(Event):
    action: CollectorAction


@dataclass(slots=True, eq=False, kw_only=True)
class Grow(Event):
    """An accumulator is copied whole in order to add to it."""

    carried_by: tuple[Loop, ...]  # the loops across whose passes it keeps growing
    piece: Data | None = None
    width: float = math.inf  # the most numbers that a piece has for each sample
    guessed: str = ""  # the assumption behind `width`, if it rests on a name or a use


class Retained(StrEnum):
    AUTOGRAD = "autograd"  # tensors with their whole graph
    SPENT_AUTOGRAD = "spent-autograd"  # the same after backward() has freed the buffers
    BATCHES = "batches"  # everything that a loader yields
    CACHE = "cache"  # an unbounded cache with an entry per sample


@dataclass(slots=True, eq=False, kw_only=True)
class Retain(Event):
    what: Retained
    carried_by: tuple[Loop, ...] = ()
    data: Data | None = None


@dataclass(slots=True, eq=False, kw_only=True)
class Rebuild(Event):
    """Something costly to set up, named by `label`, is made here."""

    rate: Rate = SET_UP
    any_loop: bool = False  # worth a finding even once an epoch
    leaks: bool = False  # each one stays registered after its last use


@dataclass(slots=True, eq=False, kw_only=True)
class CopySlice(Event):
    """A contiguous slice is copied only to be read."""

    data: Data


@dataclass(slots=True, eq=False, kw_only=True)
class UnfusedUpdate(Event):
    """An array is replaced by a new one where it could be updated in place."""

    data: Data
    temporaries: int = 1
