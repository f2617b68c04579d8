"""The vocabulary of library models. A list of sources means "the first that is present"."""

import math
from dataclasses import dataclass, field
from typing import ClassVar, Literal

from perflint.core.values import Scalar

Reading = Literal[
    "",
    "logical_cpus",  # of the host, whatever the mask and the quota
    "half_logical_cpus",
    "host_cores",  # physical, likewise
    "socket_cores",  # physical, in the mask and on one socket
    "affinity",  # logical CPUs in the mask
    "half_affinity",
    "physical_cores",  # in the mask
    "usable_cpus",  # the mask, cut to the quota rounded up
    "usable_cpus_floor",  # the same, rounded down
    "usable_cores",  # physical cores, or `usable_cpus` under any limit
    "socket_cpus",  # logical, of one socket, whatever the mask
    "quota_or_host",  # a quota is rounded to the nearest number
    "quota_or_host_floor",
    "quota_or_host_ceiling",
    "quota",  # rounded down; with none, more than any count
    "python_cpus",  # the host's up to Python 3.12, the mask's from 3.13
    "python_threads",  # ThreadPoolExecutor's default
    "gpus",
]
_GRADES = {"brief": 0.0002, "minor": 0.0008, "modest": 0.009}
DataKindName = Literal["array", "tensor", "frame", "objects", "graph", "model", "dataset", "other"]


@dataclass(frozen=True, eq=False, repr=False)
class Source:
    """Where a value comes from. A bare scalar is a constant."""

    SHORTHAND: ClassVar[str] = "const"
    const: Scalar = None
    # A parameter of the call, else of the receiver's constructor. `self` is the receiver.
    arg: str = ""
    key: str = ""  # a dotted path of keys or attributes inside `arg`
    length: bool = False  # the number of items in it
    combinations: bool = False  # the number of points in it, as a parameter grid
    own: bool = False  # of this call alone, never of the constructor
    of: str = ""  # of the latest call to this name, whose model says `remembered`
    env: str = ""
    hardware: Reading = ""
    means: str = ""  # the value, where the mere presence of the source decides
    truth: bool | None = None  # it is present only if it is certainly true, or certainly false
    rival: bool = False  # an alias that wins where it is seen to be given, and is never advised
    plus: int = 0
    at_most: int | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Condition:
    """Holds when an argument is truthy or, given `among`, starts with one of those words."""

    SHORTHAND: ClassVar[str] = "arg"
    arg: str
    key: str = ""
    among: tuple[str, ...] = ()
    many: bool = False  # it holds only for a list or an array of items


@dataclass(frozen=True, eq=False, repr=False)
class Callback:
    """Code that a library runs: an argument, or a method of it or of each item in it."""

    arg: str
    key: str = ""
    method: str = ""
    per: Literal["once", "row", "task", "step", "trial"] = "once"
    then: str = ""  # a method of what it returns, which runs on every step
    rank_first: bool = False  # it is given the worker's index
    each: tuple[Source, ...] = ()  # iterables that supply one argument each
    unpacks: bool = False  # each item is a tuple of arguments
    forwards: bool = False  # it gets the call's own remaining arguments
    given: tuple[Source, ...] = ()
    spread: Source | None = None  # further positional arguments
    keywords: Source | None = None
    on_pool: bool = False  # runs as a task of the receiver's pool
    blocks: bool = False  # the call returns only when its tasks are done


@dataclass(frozen=True, eq=False, repr=False)
class Remedy:
    variable: str = ""
    call: str = ""
    imports: str = ""
    words: str = ""  # advice that no fix can carry out; `{n}` stands for the count

    def __post_init__(self) -> None:
        try:
            f"{self.call} {self.words}".format(n=1)
        except (LookupError, AttributeError, ValueError):
            raise ValueError("only `{n}` may stand in braces; double any others") from None


@dataclass(frozen=True, eq=False, repr=False)
class Runtime:
    """A native thread pool."""

    size: tuple[Source, ...]
    title: str = ""
    read_at: Literal["import", "first_use"] = "import"
    lazy_in_versions: str = ""  # pinned releases of its namesake that read them on first use
    clamp: Reading = ""  # a variable's value is cut to this
    unclamped_by: str = ""  # a variable that switches the cut off when it is false
    capped_by: str = ""  # a variable above which no setting can raise it
    serial_if_false: str = ""  # a variable that switches the pool off when it is false
    tuned_by: str = ""  # a variable of flags; one that speaks of threads makes the size unknown
    serial_after_fork: bool = False  # if the parent used it, and that variable is not set
    replaced_by: str = ""  # a runtime that serves in its place if the project pins that name
    replaced_if: str = ""  # or if it has this pin instead, such as `pyarrow<22`
    busy_when_set: bool = False  # a variable that sets it shows that the job means to use it
    shared: bool = False  # all threads of a process hand their work to the one pool
    per_thread: bool = False  # a count set through its API holds for the calling thread alone
    per_object: bool = False  # that pool is a session's or a model's, and not the process's
    callers_work: bool = False  # a thread that calls into that pool computes too
    side_job: bool = False  # in a program on the GPU, it counts only where it runs for each batch
    follows_device: bool = False  # only work on host tensors counts
    remedy: Remedy = Remedy()


@dataclass(frozen=True, eq=False, repr=False)
class SetThreads:
    runtimes: tuple[str, ...]
    count: tuple[Source, ...]
    zero: Literal["default", "serial"] = "default"
    negative: Literal["default", "serial"] = "default"
    optional: bool = False  # without a count the call leaves the pool as it is
    only_if: dict[str, Condition] = field(default_factory=dict)  # by runtime, if that is given


@dataclass(frozen=True, eq=False, repr=False)
class Compute:
    SHORTHAND: ClassVar[str] = "runtime"
    runtime: str  # "serial" for work on one thread, "none" for a wait
    threads: tuple[Source, ...] = ()  # beats the runtime's own size
    ignores: tuple[str, ...] = ()  # arguments that look like a count of threads, and do nothing
    below_one: Reading = ""  # what -1 means; by default the runtime's own size
    serial_at_zero: bool = False  # 0 is one thread, and so is less unless `below_one` is given
    runtime_at_zero: str = ""  # another runtime, whose own size 0 selects
    tasks: tuple[Source, ...] = ()  # no more threads are busy than there are tasks
    replicas: tuple[Source, ...] = ()  # copies of the pool, which calling threads keep busy
    fills_replicas: bool = False  # one call does so too
    clamp: Reading = ""  # the library cuts `threads` to this
    # Releases that cut `threads` to the runtime's own size. It takes a pin on the runtime's name.
    cut_in_versions: str = ""
    serial_unless: tuple[Condition, ...] = ()  # one thread, unless one of these certainly holds
    serial_if_false: tuple[str, ...] = ()  # arguments, or paths into them, that switch threads off
    serial_if_given: str = ""  # an argument whose presence does the same
    device: tuple[Source, ...] = ()  # where it runs; "auto" is a GPU if there is one
    on_gpu: tuple[Condition, ...] = ()
    prefers_gpu: bool = False  # runs on a GPU when the machine has one
    # How long a typical call takes, if that is short. Its pool counts only where such calls make up
    # a tenth of the work of a task or a process.
    seconds: float | None = None
    size: tuple[Source, ...] = ()  # the items, or the shape, that it shares out among threads
    grain: int = 1  # how many of those make one thread's share
    fits: bool = False  # a whole training run, so a loop around it is no hot loop

    def __post_init__(self) -> None:
        if self.grain < 1 or (self.seconds is not None and not 0 < self.seconds < math.inf):
            raise ValueError("`seconds` and `grain` must be above zero")

    @staticmethod
    def migrated(fields: dict[str, object]) -> dict[str, object]:
        """Release 0.1.0 graded a call's work by one of three words."""
        graded = [seconds for word, seconds in _GRADES.items() if fields.get(word) is True]
        kept = {k: v for k, v in fields.items() if k not in _GRADES or not isinstance(v, bool)}
        return {"seconds": graded[0], **kept} if graded else kept


@dataclass(frozen=True, eq=False, repr=False)
class Pool:
    # A loader's workers start when it is iterated; the last three have code of their own.
    kind: Literal["process", "thread", "ranks", "loader", "joblib", "joblib_threads", "litserve"]
    count: tuple[Source, ...]
    below_one: Reading = ""  # -1 means this many, -2 one fewer, and so on
    default_at_zero: bool = False  # 0 selects the last source of `count`, as None does
    fraction_of: Reading = ""  # a float is a share of this
    serial_below: int = 1  # with fewer workers, the caller does the work itself
    serial_unless: tuple[Condition, ...] = ()  # no workers, unless one of these certainly holds
    serial_if_false: tuple[str, ...] = ()  # arguments that switch the workers off
    start_method: tuple[Source, ...] = ()
    # during_call: they end with the call. on_tasks: they serve later calls. background: they
    # stay busy until the object is closed.
    lifetime: Literal["during_call", "on_tasks", "background"] = "during_call"
    persistent: tuple[Condition, ...] = ()  # a loader keeps its workers between epochs
    captures: tuple[Source, ...] = ()
    by_value: bool = False  # functions are sent with their closures, as dill and cloudpickle do
    runs: tuple[Callback, ...] = ()
    compute: Compute | None = None  # what the library's own code does in each worker
    child_threads: dict[str, int] = field(default_factory=dict)
    child_env: dict[str, str] = field(default_factory=dict)  # set unless already set
    env: Source | None = None  # a dictionary of variables for its workers
    overrides: Source | None = None  # a parameter grid, applied to what `runs` names
    tasks: tuple[Source, ...] = ()  # no more workers are busy than there are tasks
    tasks_times: tuple[Source, ...] = ()  # a second factor of the tasks
    starts_on_demand: bool = False  # its workers get the environment of their first task
    daemons: bool = False  # its workers may not have children
    reused: bool = False  # making it again costs nothing


@dataclass(frozen=True, eq=False, repr=False)
class Load:
    kind: DataKindName
    path: tuple[Source, ...] = ()
    mapped: bool = False  # always memory-mapped or lazy
    mapped_if: tuple[Condition, ...] = ()
    mapped_unless: tuple[Condition, ...] = ()
    partial_if: tuple[Condition, ...] = ()  # reads only a part
    some_columns_if: tuple[Condition, ...] = ()  # reads every row, but not all of each
    device: tuple[Source, ...] = ()
    deserialises: bool = False
    growth: float = 1.0  # bytes in memory for each byte on disk
    known_as: tuple[Source, ...] = ()  # its name in the table of well-known data sets
    member: tuple[Source, ...] = ()  # the one table or array of the file that is read
    remedy: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Buffer:
    """Samples that each reader of a stream keeps, such as a shuffle buffer."""

    count: tuple[Source, ...]
    path: tuple[Source, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Allocate:
    kind: Literal["array", "tensor"]
    shape: Source | None = None
    variadic: bool = False  # the shape may be spread over the positional arguments
    square: bool = False  # `shape` is the side of a matrix
    like: Source | None = None
    counts_up: bool = False  # arange's (stop) or (start, stop, step)
    dtype: tuple[Source, ...] = ()
    device: tuple[Source, ...] = ()
    fresh: bool = False  # its values differ on each call


@dataclass(frozen=True, eq=False, repr=False)
class Materialize:
    """Needs sparse formats of a graph, which are built on first use."""

    graph: Source
    formats: tuple[Literal["coo", "csr", "csc"], ...]
    all_formats_if: tuple[Condition, ...] = ()
    private: bool = False  # the result belongs to this call, and is never cached in the graph
    unless: tuple[Condition, ...] = ()
    unless_graph: tuple[Condition, ...] = ()  # on the arguments that the graph was made with
    remedy: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Returns:
    SHORTHAND: ClassVar[str] = "type"
    type: str = ""  # whose methods the result has; "number" for a plain one
    value: tuple[Source, ...] = ()
    arguments: bool = False  # its positional arguments, as a tuple if there are several
    first_of: int = 0  # the result is the first item of a tuple this long
    graph_count: Literal["", "edges", "nodes"] = ""  # of the receiver
    threads_of: str = ""  # a runtime's current size
    rank: bool = False
    world_size: bool = False
    is_first_rank: bool = False
    first_rank_only: bool = False  # a decorator, whose function the other ranks skip
    first_rank_first: bool = False  # a context, in which the others find that rank's cache
    batches: bool = False  # iterating the result yields batches or samples
    few: bool = False  # iterating it takes few passes: folds, layers
    device: tuple[Source, ...] = ()  # where it puts a model; "auto" is a GPU if there is one
    detached: bool = False  # a tensor without its autograd graph
    view: bool = False  # shares its operand's memory
    reads_map: bool = False  # but a memory map is read whole, into the process's own memory
    # A copy of these operands, end to end. With no `type`, of an array that we do not follow.
    joins: tuple[Source, ...] = ()
    records: Literal["", "scalars", "containers"] = ""  # a list, with one for each of its rows
    # To make again. `in_graph`: only in a hot loop that also makes a call that `runs_graph`.
    costly: Literal["", "in_hot_loop", "in_any_loop", "in_graph"] = ""
    runs_graph: bool = False
    clears: bool = False  # frees what `in_any_loop` calls leave behind
    remedy: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Call:
    """A function, constructor, method (`Type.method`) or attribute. Names may hold `*`."""

    names: tuple[str, ...]
    params: tuple[str, ...] = ()
    versions: str = ""  # such as ">=0.6,<1"; of several entries the first that fits is used
    attribute: bool = False  # read, not called
    settles: bool = False  # the receiver's workers are idle afterwards
    barrier: bool = False  # each rank waits in it until all have called it
    configures: bool = False  # its keywords replace the arguments that the receiver was made with
    remembered: bool = False  # its arguments are settings, which later calls read with `of`
    reads_sample: bool = False  # decodes one file, so what named that file is not the bulk data
    keeps: bool = False  # its arguments outlive the call, or get values that must be new
    step_hooks: tuple[str, ...] = ()  # methods of a subclass that run on every step
    pool: Pool | None = None
    set_threads: SetThreads | None = None
    compute: Compute | None = None
    load: Load | None = None
    buffer: Buffer | None = None
    materialize: Materialize | None = None
    allocate: Allocate | None = None
    collect: Literal[
        "", "full", "device-cache", "disable", "enable", "freeze", "raise-threshold"
    ] = ""
    returns: Returns = Returns()
    calls: tuple[Callback, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Library:
    library: str  # the name that is imported
    distribution: str = ""  # the name that is pinned, where it differs
    source: str = ""
    tested: str = ""
    covers: tuple[str, ...] = ()  # for the manual: what its aliases or its Python code add
    verified: bool = False  # the conformance suite runs it
    loads: tuple[str, ...] = ()  # runtimes that importing it loads, besides its own
    env_on_import: dict[str, str] = field(default_factory=dict)  # set unless already set
    threads_on_import: dict[str, int] = field(default_factory=dict)  # by runtime
    aliases: dict[str, str] = field(default_factory=dict)  # a name's prefix, and what it stands for
    runtimes: dict[str, Runtime] = field(default_factory=dict)
    calls: tuple[Call, ...] = ()
