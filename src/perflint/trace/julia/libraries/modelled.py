"""Applies the models of rules/julia/ to calls."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.events import Collect, CollectorAction, LoopKind
from perflint.core.values import NOWHERE, UNKNOWN, Const, derived, number_of, range_of
from perflint.models.julia import Call
from perflint.trace.julia.domains import heap, threads
from perflint.trace.julia.evaluation import expressions, indexing, operators
from perflint.trace.julia.evaluation.functions import Arguments, unseen_call
from perflint.trace.julia.libraries import constructors, loading, settings_files
from perflint.trace.julia.machine.objects import (
    ANYTHING,
    NOTHING,
    SOME_NUMBER,
    SOURCE,
    VAGUE,
    Cell,
    Kind,
    Passes,
    Thing,
    cells_of,
    contents,
    join,
    truth_of,
    tuple_of,
    varying,
)
from perflint.trace.julia.machine.pending_events import Claim
from perflint.trace.julia.machine.state import Machine
from perflint.trace.readings import read_hardware

NARROW_LAYER = 64
_PLAIN_KINDS = {"number": Kind.NUMBER, "text": Kind.TEXT, "static": Kind.STATIC}


def modelled_call(m: Machine, model: Call, name: str, arguments: Arguments) -> Thing:
    effects(m, model, arguments)
    if model.prints:
        m.note_print(arguments.node.span)
    if model.settings and (table := settings_files.read_settings(m, model.settings, arguments)):
        return table
    if model.load:
        return loading.load(m, model.load, arguments)
    if model.hardware:
        count = read_hardware(model.hardware, m.process.resources)
        return Thing(Kind.NUMBER, replace(count, origin=derived(arguments.node.span, count)))
    if model.joins:
        return expressions.concatenate(m, arguments.node, arguments.given, name)
    if model.collect:
        young = truth_of(arguments.at(0)) is not True and bool(arguments.given)
        action = CollectorAction.YOUNG if young else CollectorAction(model.collect)
        collect(m, arguments, action, model.remedy)
        return NOTHING
    made = (
        constructors.allocate(m, model, arguments)
        if model.allocates
        else _result(m, model, arguments)
    )
    return replace(made, varies=made.varies | frozenset(m.loops)) if model.changes else made


def collect(m: Machine, arguments: Arguments, action: CollectorAction, remedy: str) -> None:
    node = arguments.node
    if m.testing or m.declaring:
        return
    event = Collect(span=node.span, label=m.text(node), action=action, remedy=remedy)
    place = m.timeline.place
    # Whatever decides between passes, it is there to spare most of them the collection.
    with m.timeline.at(place._replace(rare_within=max(place.rare_within, m.selective_within))):
        m.timeline.emit(event)
    if m.loops and action in (CollectorAction.FULL, CollectorAction.DEVICE_CACHE):
        epoch, depth = heap.is_epoch(m), len(m.loops)

        def stands() -> bool:
            if epoch():
                event.place = event.place._replace(rare_within=depth)
            return True

        m.ledger.claims.append(Claim(event, m.timeline.body, None, stands))


def effects(m: Machine, model: Call, arguments: Arguments) -> None:
    """What a call does to its arguments and to the process."""
    given = arguments.given
    for position in model.writes:
        heap.write(m, written := arguments.at(position))
        if model.changes and written.cell and not written.cell.named:
            written.cell.covered = True  # `randn!(similar(x))` is a way to write `randn`
    for position, thing in enumerate(given):
        if position not in model.writes and (model.reads or model.product):
            heap.read(m, thing)
        if thing.cell and (model.product or model.compute) and not model.takes_numbers:
            thing.cell.multiplied = True
    heap.meet_as_vectors(given if model.vectors else ())
    for thing in given if model.scans or model.product or (model.arrays and model.compute) else ():
        heap.work_through(m, thing)
    if model.resizes:
        _resize(m, model, arguments)
    if model.trains:
        _train(m, given)
    if model.waits and m.loops and len(m.loops) > m.timeline.place.rare_within:
        m.loops[-1].kind = LoopKind.STRUCTURE
        m.passes[m.loops[-1]].waits = True
    if model.saves:
        loading.save(m, arguments.at(0))
    if model.seeks and (cell := arguments.at(0).cell):
        cell.parts[loading.POSITION] = arguments.at(1)
    _compute(m, model, arguments)
    if model.returns == "never":
        m.frame.leaving = "throw"


def _train(m: Machine, given: list[Thing]) -> None:
    for loop in m.loops:
        m.passes[loop].fits = True
    for data in (part.data for thing in given for part in contents(thing) if part.data):
        data.training_data = True


def _resize(m: Machine, model: Call, arguments: Arguments) -> None:
    owner, added = arguments.at(0), arguments.at(1)
    if owner is m.process.arguments:  # which has no cell in which to note the change
        m.process.arguments = Thing(Kind.ARRAY, element=Thing(Kind.TEXT))
    typed = owner.element is not None and owner.element.kind is Kind.NUMBER and owner.element.width
    if model.stores and not (typed and owner.dims == (UNKNOWN,)):  # `Float64[]` holds no array
        heap.keep(arguments.given[1:])
    if (cell := owner.cell) is None:
        return
    cell.resized = True
    if model.stores and added.kind is Kind.ARRAY and owner.kind is Kind.ARRAY:
        cell.pushed = replace(added, dims=None)
    elif model.stores and added.kind in (Kind.RECORD, Kind.TUPLE) and owner.kind is Kind.ARRAY:
        cell.pushed = join([*(owner.items or ()), cell.pushed or added, added])
    if not (model.stores or model.reads):
        for accumulator in cell.grown_from or (cell,):
            accumulator.dropped_in.update(m.loops)


def _compute(m: Machine, model: Call, arguments: Arguments) -> None:
    given, span, gpu = arguments.given, arguments.node.span, m.process.uses_gpu
    if model.threaded and not gpu:
        threads.spread(m, span, arguments.spelling)
    runtime = operators.product_runtime(given) if model.product else model.compute
    on_matrix = not model.takes_numbers or _is_one_matrix(given)
    of_network = bool(model.calls) or model.forward
    if runtime and on_matrix and not (gpu and of_network) and not operators.is_small(given):
        solves = not (model.product or of_network or model.reads)
        with _sized(m, model, arguments):
            m.compute(span, arguments.spelling, runtime, solves, of_network=of_network)


def _is_one_matrix(given: list[Thing]) -> bool:
    """Of enough columns for its products to be shared out."""
    if len(given) != 1 or given[0].kind is not Kind.ARRAY or len(given[0].dims or ()) == 1:
        return False
    return not given[0].dims or range_of(given[0].dims[-1])[1] >= NARROW_LAYER


@contextmanager
def _sized(m: Machine, model: Call, arguments: Arguments) -> Iterator[None]:
    """A count that the call gives its own pool holds for that call alone."""
    process, name = m.process, model.threads_from
    before = process.chosen
    if name and (name in arguments.keywords or arguments.more_keywords):
        count = arguments.keywords.get(name, ANYTHING).value
        process.chosen = {**before, model.compute: Setting(name, count, count.origin.span)}
    elif name:
        process.chosen = {**before, model.compute: process.threads}
    try:
        yield
    finally:
        process.chosen = before


def _is_wide(layer: Arguments) -> bool:
    """Whether a size in `Dense(a, b)` or `Dense(a => b)` is known to be large."""
    sizes = (size for thing in layer.given[:2] for size in thing.items or (thing,))
    return any(range_of(size.value)[0] > NARROW_LAYER for size in sizes)


def _result(m: Machine, model: Call, arguments: Arguments) -> Thing:
    given, first = arguments.given, arguments.at(0)
    varies, returns = varying(arguments.everything), model.returns
    if returns in _PLAIN_KINDS:
        passes = first.passes if returns == "static" else Passes.ANY
        return Thing(_PLAIN_KINDS[returns], varies=varies, passes=passes)
    if returns in ("nothing", "never"):
        return NOTHING
    if returns == "network":
        m.process.has_wide_layers |= _is_wide(arguments)
        network = replace(unseen_call(m, arguments), cell=Cell(m.loops, of_network=True))
        return replace(network, name="network", passes=Passes.FEW)
    if returns == "type":
        return Thing(Kind.LIBRARY, width=first.width)
    if returns == "first":
        is_rng = len(given) > 1 and not model.writes and first.kind in VAGUE
        return given[-1] if is_rng else first
    if returns in _MADE_BY:
        return _MADE_BY[returns](m, arguments)
    if returns in ("sparse", "plan"):
        return replace(unseen_call(m, arguments), name=returns, foreign=True)
    if returns == "reduced":
        return reduced(m, arguments, SOME_NUMBER)
    if returns == "like_input":
        numeric = first.kind is Kind.NUMBER or first.may_index or first.kind in VAGUE
        return Thing(Kind.NUMBER if numeric else Kind.UNKNOWN, varies=varies)
    if returns in ("samples", "parts", "batches", "few", "parameters"):
        return _iterator(m, returns, arguments)
    keeps = bool(model.heavy) and arguments.spelling.endswith("!")  # as a plot does its series
    made = m.unknown(given) if model.reads or model.writes else unseen_call(m, arguments, keeps)
    if model.reads and not model.writes:  # it may hold the items of an array, but not the array
        made = replace(made, holds=tuple(cell for thing in given for cell in thing.holds))
    if returns == "shared":
        return replace(made, kind=Kind.ARRAY, shared=True, holds=(), element=SOME_NUMBER)
    if returns == "alike" and first.kind is Kind.ARRAY:
        return _alike(m, model, arguments, made)
    return replace(made, kind=Kind.ARRAY) if returns == "array" else made


def _alike(m: Machine, model: Call, arguments: Arguments, made: Thing) -> Thing:
    first = arguments.at(0)
    made = replace(made, kind=Kind.ARRAY, dims=first.dims, width=first.width, element=first.element)
    made = replace(made, shape_varies=first.shape_varies, holds=first.holds)
    if model.scales and first.cell:
        made = replace(made, updates=(first.cell, *first.updates))
    remedy = f"allocate `{{name}}` once and use `{arguments.spelling}!` on it"
    return heap.allocate(m, arguments.node, made, remedy, "temporary")


def reduced(m: Machine, arguments: Arguments, whole: Thing) -> Thing:
    first, varies = arguments.at(0), varying(arguments.everything)
    if "dims" in arguments.keywords or arguments.more_keywords:
        kind = Kind.ARRAY if first.kind is Kind.ARRAY else Kind.UNKNOWN
        return replace(
            m.unknown(arguments.given), kind=kind, holds=(), shape_varies=first.shape_varies
        )
    heap.meet_as_vectors(arguments.given)  # a batch would be reduced along a dimension
    nested = first.element is not None and first.element.kind is not Kind.NUMBER
    if nested or whole.kind is not Kind.NUMBER:
        return replace(m.unknown(arguments.given), may_index=True)
    return Thing(Kind.NUMBER, varies=varies | whole.varies)


def _tuple(m: Machine, arguments: Arguments) -> Thing:
    return Thing(Kind.TUPLE, varies=varying(arguments.everything), passes=Passes.FEW)


def _marker(name: str, m: Machine, arguments: Arguments) -> Thing:
    return Thing(Kind.RECORD, name=name)


def _flattened(m: Machine, arguments: Arguments) -> Thing:
    kind = Kind.STATIC if m.process.uses_gpu else Kind.ARRAY
    vector = Thing(kind, cell=m.cell(), dims=(UNKNOWN,), element=SOME_NUMBER)
    return tuple_of([vector, m.unknown()])


def _vertices(m: Machine, arguments: Arguments) -> Thing:
    made = m.unknown(arguments.given)
    return replace(made, kind=Kind.ARRAY, element=SOME_NUMBER, passes=Passes.POSITIONS)


def _drawn(m: Machine, arguments: Arguments) -> Thing:
    """Items of a collection, which hold what it holds but not the collection itself."""
    given = arguments.given
    held = (cell for thing in given if thing.kind is Kind.ARRAY for cell in thing.holds)
    made = replace(m.unknown(), holds=tuple(held))
    several = len(given) > 1 and given[-1].kind is Kind.NUMBER
    return replace(made, kind=Kind.ARRAY, passes=Passes.POSITIONS) if several else made


def _table(m: Machine, arguments: Arguments) -> Thing:
    first = arguments.at(0)
    return first if first.foreign else replace(unseen_call(m, arguments), foreign=True)


def _indices(m: Machine, arguments: Arguments) -> Thing:
    """A permutation. A loop over it visits the same positions, whatever their order."""
    source = arguments.given[-1] if arguments.given else SOME_NUMBER
    counted = source.kind is Kind.NUMBER
    return Thing(
        Kind.ARRAY, varies=source.varies, cell=m.cell(), element=SOME_NUMBER, width=8,
        shape_varies=source.varies if counted else source.shape_varies, passes=Passes.POSITIONS,
        dims=(source.value if counted else expressions.length_of(source),),
    )  # fmt: skip


def _view(m: Machine, arguments: Arguments) -> Thing:
    base, name = arguments.at(0), arguments.spelling.rpartition(".")[2]
    if name == "reinterpret":
        width = m.models.numbers.get(base.name, 0)
        return replace(arguments.at(1), dims=None, items=None, width=width)
    if name == "view":
        indexing.note_samples(m, base, arguments.given[1:])
        return indexing.view_of(base, arguments.given[1:])
    flips = name in ("transpose", "adjoint")
    shape = constructors.shape_of(arguments.given[1:]) if name == "reshape" else None
    if shape and base.data and base.data.source and number_of(base.data.bytes) is None:
        shaped = heap.describe(replace(base, dims=shape), base.data.span)
        base.data.bytes, base.data.size_note = shaped.bytes, shaped.size_note
    return replace(
        base, dims=shape, items=None, varies=varying(arguments.given), updates=(), extends=(),
        shape_varies=base.shape_varies | varying(arguments.given[1:]),
        name="sparse" if base.name == "sparse" else "adjoint" if flips else "",
    )  # fmt: skip


def _iterator(m: Machine, returns: str, arguments: Arguments) -> Thing:
    source = arguments.at(0)
    made = Thing(
        Kind.ITERATOR, varies=source.varies, shape_varies=source.shape_varies,
        holds=cells_of([source]), cell=m.cell(),
        data=next((part.data for part in contents(source) if part.data), None),
    )  # fmt: skip
    if returns == "parameters":
        array = Thing(Kind.STATIC if m.process.uses_gpu else Kind.ARRAY, element=SOME_NUMBER)
        return replace(
            made, kind=Kind.UNKNOWN, passes=Passes.FEW, data=None, element=array, name=returns
        )
    if returns == "few":
        return replace(made, kind=Kind.UNKNOWN, passes=Passes.FEW, data=None)
    if returns == "batches":
        if made.cell:
            made.cell.parts[SOURCE] = source
        return replace(made, passes=Passes.BATCHES)
    heap.read(m, source)
    if returns == "samples":
        heap.work_through(m, source)
        name = arguments.spelling.rpartition(".")[2]
        known = (
            source.dims if source.dims and len(source.dims) == 2 and name != "eachslice" else None
        )
        count, length = (known[::-1] if name == "eachcol" else known) if known else (UNKNOWN,) * 2
        column = Thing(
            Kind.ARRAY, dims=(length,), width=source.width, element=SOME_NUMBER, name="column"
        )
        column = replace(column, dims=None) if name == "eachslice" else column
        return replace(made, passes=Passes.SAMPLES, dims=(count,), element=column)
    piece = Thing(
        Kind.RANGE if source.kind is Kind.RANGE else Kind.ARRAY,
        dims=(UNKNOWN,),
        element=source.element,
    )
    if piece.kind is Kind.RANGE and source.items:
        piece = replace(piece, items=(SOME_NUMBER, source.items[1]))
    if count_given := arguments.keywords.get("n"):
        return replace(made, passes=Passes.THREADS, dims=(count_given.value,), element=piece)
    size = arguments.keywords.get("size") or arguments.at(1)
    count = calculate("//", expressions.length_of(source), size.value, NOWHERE)
    count = calculate("max", count, Const(1), NOWHERE)
    return replace(made, passes=Passes.PARTS, dims=(count,), element=piece)


_MADE_BY: dict[str, Callable[[Machine, Arguments], Thing]] = {
    "view": _view,
    "tuple": _tuple,
    "drawn": _drawn,
    "table": _table,
    "indices": _indices,
    "lines": loading.lines,
    "vertices": _vertices,
    "flattened": _flattened,
    "remote": partial(_marker, "remote"),
    **{name: partial(_marker, name) for name in ("metric", "threads", "autodiff")},
}
