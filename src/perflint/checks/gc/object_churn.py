"""GC002: many small objects are made on each pass, beside a large heap or from the same files."""

from collections.abc import Iterator

from perflint.checks.gc.common import churn, hot_finding
from perflint.checks.hotness import Heat, heat_of, repeating_loops
from perflint.checks.overlap import compatible
from perflint.checks.process import Process
from perflint.checks.time_cost import time_cost
from perflint.core.cost import Estimate
from perflint.core.data import Data, DataKind
from perflint.core.events import BuildObjects, Collect, CollectorAction, Load, Loop, LoopKind
from perflint.core.finding import Finding, Label
from perflint.core.job import Role
from perflint.core.rates import FIT, OBJECT, PARSED_BYTE
from perflint.core.spans import Span
from perflint.core.units import format_bytes, plural
from perflint.core.values import at_least, range_of

# Records and bytes from which a batch, and a live heap, slow the collector down.
LARGE_BATCH = (10_000, 5 * 10**6)
LARGE_HEAP = (500_000, 200 * 10**6)
FEWEST_REREADS = 5
BULK_FILE_BYTES = 300 * 10**6
_CURES = (CollectorAction.FREEZE, CollectorAction.RAISE_THRESHOLD, CollectorAction.DISABLE)
_READ_ONCE = "read once, above the loop; if that does not fit, store flat arrays and map them"
_MAP_SHARDS = (
    "store the files as flat arrays and map them; keep what they hold from one pass to the next"
    " only if all of it fits in memory together"
)


def check(root: Process) -> Iterator[Finding]:
    for process in root.walk():
        made: list[Load | BuildObjects] = [*process.events(Load), *process.events(BuildObjects)]
        heaps = [
            e for e in made if e.data.kind is DataKind.OBJECTS and _reaches(e.data, LARGE_HEAP)
        ]
        reported: set[Span] = set()
        for event in made:
            builds_objects = isinstance(event, BuildObjects) or event.deserialises
            if isinstance(event, Load) and not builds_objects and _is_bulk_per_step(event):
                yield from filter(None, [_read_again(process, event)])
            if not builds_objects or not event.place.loops or _is_cured(process, event.time):
                continue
            if finding := _beside_heap(process, event, heaps):
                # One freeze cures every line that a heap slows down.
                heap = finding.related[0].span
                yield from () if heap in reported else (finding,)
                reported.add(heap)
            elif isinstance(event, Load) and (finding := _read_again(process, event)):
                yield finding


def _beside_heap(
    process: Process, event: Load | BuildObjects, heaps: list[Load | BuildObjects]
) -> Finding | None:
    heat = heat_of(process, event.place)
    if heat is None or not _reaches(event.data, LARGE_BATCH):
        return None
    live = [
        heap
        for heap in heaps
        if heap.time < event.time and heat.loop not in heap.place.loops
        if compatible(heap.place, event.place) and heap.span != event.span
        if heap.data.freed_at is None or heap.data.freed_at > event.time
    ]
    if not live:
        return None
    heap = max(live, key=lambda heap: at_least(heap.data.records))
    batch, kept = _amount(event.data), _amount(heap.data)
    return hot_finding(
        "GC002",
        process,
        event,
        heat,
        message=f"{batch} are built on every {heat.unit} beside a live heap of {kept}",
        label=f"{batch} each time",
        arithmetic=churn(process, heat, event.data, batch),
        cost=time_cost(process, event.place, heat, _seconds(event.data, 0)),
        advice="call gc.freeze() once the long-lived data is loaded, and gc.set_threshold(50_000)",
        labels=[Label(heap.span, f"every full collection walks these {kept}")],
    )


def _read_again(process: Process, event: Load) -> Finding | None:
    loops = repeating_loops(process, event.place)
    per_sample = process.role is Role.LOADER and event.varies_with
    if per_sample or event.data.kind is DataKind.MODEL:
        return None
    again = [loop for loop in loops if loop not in event.varies_with and _is_long(loop)]
    sized = at_least(event.data.records) or at_least(event.data.bytes)
    large = _reaches(event.data, LARGE_BATCH) or (event.bulk and not sized)
    if not again or (sized and not large):
        return None
    # With no size, only steps, or epochs over a list of files, show that the files are bulk data.
    training = [
        loop
        for loop in again
        if loop.kind is LoopKind.BATCHES
        or (event.varies_with and (loop.kind is LoopKind.EPOCHS or at_least(loop.trips) > 1))
    ]
    if not (large or training):
        return None
    heat = Heat((training or again)[-1], loops, certain=large)
    # One file of unknown size that each step reads may as well hold a few settings.
    # Shards that feed a training loop one at a time are each read beside many steps.
    is_aside = _is_streamed(process, event) or _is_fitted(process, event)
    is_bulk = large or (event.varies_with and not is_aside)
    each = _seconds(event.data, BULK_FILE_BYTES if is_bulk else 0)
    files = "files are" if event.varies_with else "file is"
    return hot_finding(
        "GC002",
        process,
        event,
        heat,
        message=f"the same {files} deserialised again on every {heat.unit}",
        label="builds all its objects anew",
        arithmetic=churn(process, heat, event.data, "1 read"),
        cost=time_cost(process, event.place, heat, each),
        advice=_MAP_SHARDS if event.varies_with else _READ_ONCE,
        labels=[
            Label(heat.loop.span, "each pass reads the same data"),
            *(Label(loop.span, "one pass for each file") for loop in event.varies_with),
        ],
    )


def _is_streamed(process: Process, event: Load) -> bool:
    """Whether the files are read by the iterator of a loop that trains."""
    loops = (inside.loops[-1] for _, inside in process.body.loops)
    headers = (loop.span for loop in loops if loop.trains and loop not in event.place.loops)
    return any(
        call.path == header.path and header.line <= call.line <= header.end_line
        for header in headers
        for call in event.place.calls
    )


def _is_fitted(process: Process, event: Load) -> bool:
    """Whether each file comes with a whole fit of its own, as a fold's does."""
    fits = (work for work in process.body.work if work.seconds >= FIT.seconds)
    return any(event.varies_with[-1] in fit.place.loops for fit in fits if event.varies_with)


def _seconds(data: Data, guess: int) -> Estimate:
    """What it takes to build the objects. `guess` is the bytes of data with no known size."""
    if at_least(data.records) and not at_least(data.bytes):
        return Estimate.of(data.records, 0).times(OBJECT.estimate)
    return Estimate.of(data.bytes, guess).times(PARSED_BYTE.estimate)


def _is_bulk_per_step(event: Load) -> bool:
    """Whether each step parses one and the same large table or tensor file."""
    stepping = any(loop.kind is LoopKind.BATCHES for loop in event.place.loops)
    parsed = event.data.kind in (DataKind.FRAME, DataKind.TENSOR) and not event.varies_with
    return stepping and parsed and _reaches(event.data, LARGE_BATCH)


def _is_long(loop: Loop) -> bool:
    short = loop.kind in (LoopKind.STRUCTURE, LoopKind.PER_THREAD)
    return not short and range_of(loop.trips)[1] >= FEWEST_REREADS


def _is_cured(process: Process, time: int) -> bool:
    before = [event.action for event in process.events(Collect) if event.time < time]
    return any(action in _CURES for action in before)


def _reaches(data: Data, threshold: tuple[int, int]) -> bool:
    records, size = threshold
    return at_least(data.records) >= records or at_least(data.bytes) >= size


def _amount(data: Data) -> str:
    if records := at_least(data.records):
        return plural(records, "record")
    return f"{format_bytes(at_least(data.bytes))} of objects"
