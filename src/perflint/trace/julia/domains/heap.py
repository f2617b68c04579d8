"""What happens to arrays (made, read, written, kept), and the events that follow from it."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Literal

from perflint.core.arithmetic import calculate
from perflint.core.data import Data, DataKind
from perflint.core.events import Allocate, Event, Load, Loop, LoopKind
from perflint.core.spans import Span
from perflint.core.values import NOWHERE, UNKNOWN, Const, Value, at_least, number_of, range_of
from perflint.models.conventions import is_named, without
from perflint.trace.guesses import note_guess
from perflint.trace.julia.machine.objects import RANKS, Cell, Kind, Thing, cells_of
from perflint.trace.julia.machine.pending_events import Claim
from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.syntax import Node

Purpose = Literal["buffer", "temporary", "unsure", "point", "fresh"]
CONFIRM = "confirm with `@time`, `@allocated` or AllocCheck.jl"
SHARE = "put it in a `SharedArray`, or `Mmap.mmap` it from a file in each worker"
LARGE_BYTES = 2**20
# Beyond these, a pass is a whole task, such as fitting a tree, and one small array is lost in it.
_LONGEST_PASS_STEPS = 800
_DEEPEST_HELPER = 3
_DEEPEST_NEST = 2
_TINY_BYTES = 64
_NOTICEABLE_BYTES = 2**16
_FEWEST_COPIES = 4
_BRIEF_PASSES = 10_000
_VERY_MANY_PASSES = 1_000_000
_MOST_EPOCHS = 5000
_FINE_GRAINED_TASKS = 50_000


def size_of(dims: Sequence[Value] | None, width: int) -> Value:
    if dims is None or not width:
        return UNKNOWN
    total: Value = Const(width)
    for size in dims:
        total = calculate("*", total, size, NOWHERE)
    return total


def describe(array: Thing, span: Span) -> Data:
    data = Data(DataKind.ARRAY, span, bytes=size_of(array.dims, array.width), remedy=SHARE)
    data.axes = len(array.dims or ())
    if number_of(data.bytes) is not None:
        sizes = (f"{at_least(size):,}" for size in array.dims or ())
        data.size_note = " x ".join([*sizes, f"{array.width} bytes"])
    return data


def claim(m: Machine, event: Event, stands: Callable[[], bool]) -> None:
    """Record avoidable work, unless later code shows that it is needed."""
    if m.loops and not (m.differentiating or m.testing or m.declaring):
        function = m.frame.node.span if m.frame.node else None
        m.ledger.claims.append(Claim(m.timeline.emit(event), m.timeline.body, function, stands))


def is_epoch(m: Machine) -> Callable[[], bool]:
    """Whether the innermost loop only repeats a sweep over the data, once that pass is over."""
    loop = m.loops[-1]
    state = m.passes[loop]
    return lambda: state.sweeps and state.counts and not (loop.over_data or state.threaded)


def is_inner_sweep(m: Machine) -> bool:
    """Whether the innermost loop is one over the samples that another repeats, or is very long."""
    if math.prod(at_least(loop.trips, 1) for loop in m.loops) >= _VERY_MANY_PASSES:
        return True
    if len(m.loops) < 2:
        return False
    return m.loops[-1].over_data or range_of(m.loops[-1].trips)[1] == math.inf


def _scores_a_model(m: Machine) -> Callable[[], bool]:
    """Whether short loops go through what a model has predicted, once the outermost is over."""
    states = [m.passes[loop] for loop in m.loops]
    brief = math.prod(range_of(loop.trips)[1] for loop in m.loops) <= _BRIEF_PASSES
    return lambda: brief and any(state.infers and not state.trains for state in states)


def is_negligible(
    m: Machine, data: Data, table: bool = False, buffer: bool = False
) -> Callable[[], bool]:
    """Whether an array made here is a small part of its pass, to be asked once the pass is over.

    A `table` may be as large as the data, so a sweep over that does not dwarf it. Nor does a
    model dwarf a `buffer` of unknown size, which is filled for it.
    """
    state, epoch, scoring = m.passes[m.loops[-1]], is_epoch(m), _scores_a_model(m)
    depth = len(m.frames) - state.calls
    conditional = len(m.timeline.place.arms) > state.arms and not state.threaded
    deep = depth > _DEEPEST_HELPER or (depth > 0 and conditional)
    tiny = range_of(data.bytes)[1] <= _TINY_BYTES
    longest = _LONGEST_PASS_STEPS // 4 if tiny else _LONGEST_PASS_STEPS

    # In a job, an array of unknown size is as large as the data makes it.
    modest = m.tracing.job.partial or number_of(data.bytes) is not None

    iterates = at_least(m.loops[-1].trips) > _MOST_EPOCHS  # as a sampler or a solver does

    def is_lost() -> bool:
        beside_model = scoring() or (state.infers and not state.trains)
        long = state.steps > longest or (beside_model and (modest or not buffer))
        buried = deep or (depth > 0 and state.nests > _DEEPEST_NEST)
        long |= buried and (m.tracing.job.partial or tiny or state.steps > _LONGEST_PASS_STEPS // 3)
        long |= state.saves and number_of(data.bytes) is not None
        long |= epoch() and not (table or (buffer and iterates))
        return at_least(data.bytes) < _NOTICEABLE_BYTES and long

    return is_lost


def allocate(
    m: Machine,
    node: Node,
    array: Thing,
    remedy: str = "",
    purpose: Purpose = "fresh",
) -> Thing:
    """A new array.

    A buffer is asked for by name, and a temporary is the result of an expression. An unsure one
    counts as a buffer if it is then written and read as an array, and a point, such as `[x, y]`, if
    it is only read. A fresh one cannot be reused.
    """
    cell, data = m.cell(), describe(array, node.span)
    large = at_least(data.bytes) >= LARGE_BYTES
    event = Allocate(span=node.span, label=m.text(node), data=data, costly_from=0)
    made = replace(array, cell=cell, data=data)
    if not m.loops:
        data.varies = RANKS in array.shape_varies
        if large and purpose != "temporary":
            _hold(m, event, cell)
        return made
    loop = m.loops[-1]
    if purpose == "fresh" or loop in array.shape_varies or _serves_tasks(loop):
        return made
    state = m.passes[loop]
    # Temporaries are everywhere in idiomatic code. They matter when large, or when the
    # collections that they cause stop other threads.
    parallel = [m.passes[each] for each in m.loops if m.passes[each].threaded]
    if purpose == "temporary" and not (large or parallel):
        return made
    if state.threaded or loop.kind is LoopKind.TASKS:
        remedy += "; loop over chunks, so that each task makes one buffer of its own for its share"

    bulky = (
        purpose == "buffer"
        and array.kind is Kind.UNKNOWN
        and (array.data or array.name == "network")
    )
    in_branch = len(m.timeline.place.arms) > state.arms
    table = len(array.dims or ()) != 1 and number_of(data.bytes) is None
    negligible, uncalled = is_negligible(m, data, table, purpose == "buffer"), m.tracing.job.partial

    def stands() -> bool:
        event.remedy = f"{remedy.replace('{name}', data.label or 'buffer')}; {CONFIRM}"
        event.remedy = event.remedy.replace("`buffer`", "a buffer")
        dwarfed = (negligible() and not bulky) or (
            purpose == "temporary"
            and (state.heavy or (not large and parallel[-1].steps > _LONGEST_PASS_STEPS))
        )
        dwarfed |= state.calls_back and uncalled and not large and not state.threaded
        # The total of an inner loop over the samples, which each of them adds to.
        dwarfed |= cell.summed and state.sweeps and not (large or state.threaded)
        # Positions or labels for one batch, beside the gradient of that batch.
        is_list = data.axes == 1 and at_least(data.bytes) < _NOTICEABLE_BYTES
        dwarfed |= is_list and state.trains and loop.kind is LoopKind.BATCHES
        dwarfed |= in_branch and not (cell.named or large)  # a default, as in `row .= zeros(n)`
        if purpose == "unsure" and not (cell.reads and cell.needs_copy):
            return False
        only_read = (cell.reads or cell.multiplied) and not cell.handed_out
        if purpose == "point" and not (parallel or only_read):
            return False
        return not (cell.kept or cell.lent or cell.resized or cell.covered or dwarfed)

    event.reusable = True
    claim(m, event, stands)
    return made


def _hold(m: Machine, event: Allocate, cell: Cell) -> None:
    """A large array outside any loop. Workers that only read theirs could all share one."""
    body = m.timeline.body
    if m.process.group and not m.frame.node:
        table = Load(span=event.span, label=event.label, data=event.data)
        unwritten = Claim(
            m.timeline.emit(table), body, None, lambda: not (cell.covered or cell.needs_copy)
        )
        m.ledger.claims.append(unwritten)
    else:
        m.ledger.claims.append(Claim(m.timeline.emit(event), body, None, lambda: not cell.covered))


def _serves_tasks(loop: Loop) -> bool:
    """Tasks share no scope in which to keep a buffer, so it pays only when they are very many."""
    return loop.kind is LoopKind.TASKS and at_least(loop.trips) < _FINE_GRAINED_TASKS


def keep(things: Iterable[Thing], beyond: tuple[Loop, ...] | None = None) -> None:
    """Values are stored: anywhere, or in a variable that was made inside the loops `beyond`."""
    things = list(things)
    for thing in things if beyond is None else ():
        for item in (thing, *(thing.items or ())):
            if item.cell:
                item.cell.stored = True
    pending = list(cells_of(things))
    seen = set(pending)
    for cell in pending:
        if beyond is None or (cell.born and cell.born[-1] not in beyond):
            cell.kept = True
        inner = [other for other in cells_of(cell.parts.values()) if other not in seen]
        seen.update(inner)
        pending += inner


def read(m: Machine, thing: Thing) -> None:
    if cell := thing.cell:
        cell.reads.add(m.loops)
        cell.needs_copy |= cell.stale
        cell.lent = False


def write(m: Machine, thing: Thing) -> None:
    if cell := thing.cell:
        cell.needs_copy = True
        for piece in cell.slices:
            piece.stale = True
            # A later pass of a loop that is running now will read the slice again.
            piece.needs_copy |= any(_share_a_loop(m, piece, loops) for loops in piece.reads)


def _share_a_loop(m: Machine, piece: Cell, loops: tuple[Loop, ...]) -> bool:
    return any(loop in m.loops and loop not in piece.born for loop in loops)


def add_to(m: Machine, total: Thing) -> None:
    for cell in cells_of([total]):
        cell.summed |= len(cell.born) < len(m.loops)


def hand_out(m: Machine, things: Iterable[Thing]) -> None:
    """Values go to code that we cannot see, which may need more than a view offers."""
    for thing in things:
        if thing.cell and thing.kind is not Kind.FUNCTION:
            thing.cell.handed_out.update(m.loops)


def meet_as_vectors(things: Iterable[Thing]) -> None:
    for thing in things:
        if thing.cell:
            thing.cell.is_vector = True


def is_named_as_small(m: Machine, data: Data) -> bool:
    """Whether a file's name says that it holds settings, a lookup table or a model."""
    stem = _stem(data)
    is_bulk = is_named("bulk_file", without("split", stem)) or is_named_as_data(data)
    is_small = is_named("small_file", stem) and not is_bulk
    if is_small and not at_least(data.bytes):
        note_guess(m.tracing, "small_file", os.path.basename(data.source), data.span)
    return is_small


def is_named_as_data(data: Data) -> bool:
    return is_named("data_file", _stem(data))


def _stem(data: Data) -> str:
    return os.path.splitext(os.path.basename(data.source))[0]


def work_through(m: Machine, thing: Thing) -> None:
    """A file's contents are sliced, multiplied or swept. Workers do that to their data set."""
    data, group = thing.data, m.process.group
    many = at_least(group.count.value) >= _FEWEST_COPIES if group else m.process.is_one_of_several
    if data and data.source and not is_named_as_small(m, data):
        m.swept.add(data)
        data.training_data |= many


def compare_columns(things: Sequence[Thing]) -> None:
    """Slices that different indices cut out, and that match element by element, are columns."""
    if len({thing.cell.column for thing in things if thing.cell and thing.cell.column}) > 1:
        meet_as_vectors(things)
