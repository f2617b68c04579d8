"""Calls that read files."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from perflint.core import events
from perflint.core.data import Data, DataKind
from perflint.core.events import Loop, LoopKind
from perflint.core.values import UNKNOWN, Const, Trait, at_least, number_of, range_of, text_of
from perflint.models.julia import Load
from perflint.trace.julia.domains import heap, inference
from perflint.trace.julia.evaluation.functions import Arguments
from perflint.trace.julia.libraries.constructors import shape_of
from perflint.trace.julia.machine.objects import (
    DRAWN,
    LINE,
    NOTHING,
    SOME_NUMBER,
    WHOLE_FILE,
    Cell,
    Kind,
    Passes,
    Thing,
    varying,
)
from perflint.trace.julia.machine.pending_events import Claim
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine, Pass
from perflint.trace.julia.parsing.syntax import Form, Node, descendants, last_name

_READ_ONCE = (
    "store flat arrays and `Mmap.mmap` them or, only if everything fits in memory together, read"
    " each file once before the loop; `@time` shows the share of time spent collecting"
)
POSITION = "position"  # the part of an open file that says where it will be read
_READING, _WRITING = "the reading of a file", "the writing of a file"
_MANY_DRAWS = 1000
_MANY_READS = 100
_FEWEST_EPOCHS, _MANY_EPOCHS = 10, 20
_MEDIA = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".wav", ".flac")
_ARCHIVES = (".jld2", ".jld", ".bson", ".jls")
_DATA_KINDS = {
    "array": DataKind.ARRAY,
    "frame": DataKind.FRAME,
    "objects": DataKind.OBJECTS,
    "dataset": DataKind.DATASET,
    "graph": DataKind.DATASET,
}


def handle(m: Machine, given: Sequence[Thing], archive: bool = False) -> Thing:
    """An open file, which stands for its path."""
    path = given[0] if given else NOTHING
    name = "archive" if archive else "handle"
    return replace(m.unknown(given), value=path.value, items=path.items, name=name)


def lines(m: Machine, arguments: Arguments) -> Thing:
    path = arguments.at(0)
    is_stream = path.kind is Kind.LIBRARY or path.name == "handle"
    line = None if is_stream else Thing(name=LINE, items=(path,))
    return replace(m.unknown([path]), kind=Kind.ITERATOR, element=line, passes=Passes.POSITIONS)


def entry(m: Machine, node: Node, file: Thing, key: Thing) -> Thing:
    """`file["name"]`, which reads and rebuilds one value of an archive."""
    model = m.models.call("load")
    if model is None or model.load is None:
        return m.unknown([file, key])
    return load(m, model.load, Arguments(node, [replace(file, name=""), key]))


def spelling_of(path: Thing) -> str:
    """A path, with `*` for each piece that is not known."""
    return text_of(path.value) or "".join(text_of(p.value) or "*" for p in path.items or ())


def may_write(m: Machine, path: Thing) -> None:
    if file := _identity_of(path):
        for loop in m.loops:
            m.passes[loop].written.add(file)


def _identity_of(path: Thing) -> str | Cell | None:
    """A path that is not known at all is still the same wherever one value gives it."""
    return spelling_of(path) or path.cell


def note_opening(m: Machine, given: Sequence[Thing]) -> None:
    """Any mode but "r" lets the file be written."""
    if len(given) > 1 and text_of(given[1].value) != "r":
        may_write(m, given[0])


def save(m: Machine, path: Thing) -> None:
    m.process.saved.add(spelling_of(path))
    may_write(m, path)
    if m.loops and path.kind is Kind.TEXT and len(m.loops) > m.timeline.place.rare_within:
        m.passes[m.loops[-1]].saves = True
    if path.kind is Kind.TEXT:
        m.note_heavy_work(_WRITING)


def load(m: Machine, model: Load, arguments: Arguments) -> Thing:
    path, target = arguments.at(0), arguments.at(1)
    if target.name in m.models.texts:  # the whole text, which a parser may be given next
        return replace(handle(m, [path]), value=UNKNOWN, items=(path,))
    if target.name in m.models.numbers:  # read(io, Int)
        return Thing(Kind.NUMBER, varies=frozenset(m.loops))
    if model.of_open_file and path.name not in ("handle", LINE):
        return m.unknown(arguments.given)
    if any(
        arguments.keywords.get(key, NOTHING).kind is not Kind.NOTHING for key in model.partial_if
    ):
        return replace(m.unknown(arguments.everything), holds=(), foreign=model.kind == "frame")
    return _load_whole(m, model, arguments)


def _load_whole(m: Machine, model: Load, arguments: Arguments) -> Thing:
    node, path, target = arguments.node, arguments.at(0), arguments.at(1)
    data = Data(_DATA_KINDS.get(model.kind, DataKind.OTHER), node.span, remedy=model.remedy)
    data.source = spelling_of(path) if model.kind != "dataset" else arguments.spelling
    data.training_data = model.kind == "dataset"
    position = path.cell.parts.get(POSITION, NOTHING) if path.cell else NOTHING
    differs = varying([*arguments.everything, position])
    data.varies = Trait.RANK in path.value.origin.traits or any(
        loop.kind in (LoopKind.TASKS, LoopKind.PER_THREAD) for loop in differs
    )
    data.training_data |= model.kind == "graph"
    made = replace(m.unknown(arguments.given), holds=(), data=data, foreign=model.kind == "frame")
    made = replace(made, name=WHOLE_FILE)
    if target.kind is Kind.ARRAY:  # read!(path, array)
        heap.write(m, target)
        if target.cell is None or target.shared or target.cell.born != m.loops:
            return target
        target.cell.covered = not m.loops
        made = replace(target, data=data)
    elif model.mapped and model.kind == "array":
        typed = inference.instance(m, arguments.site(1), Scope())
        made = replace(made, dims=shape_of(arguments.given[2:3]), width=typed.width if typed else 0)
    _measure(m, data, made)
    # A key may pick out a single number.
    whole = model.kind == "frame" or (len(arguments.given) == 1 and not path.holds)
    if whole and heap.is_named_as_data(data):
        heap.work_through(m, made)
    if model.kind == "array":
        made = replace(made, kind=Kind.ARRAY, element=SOME_NUMBER)
    if model.mapped:
        data.kind = DataKind.MEMORY_MAP
    elif not (m.declaring or m.testing):
        # A stream goes on from where it was, and a file that the job writes may have changed.
        stream = path.name == "handle" and path.cell is not None and path.cell.born != m.loops
        changing = stream or (data.source in m.process.saved and bool(data.source))
        loops = tuple(loop for loop in m.loops if changing or loop in differs)
        if path.name == DRAWN and m.loops and at_least(m.loops[-1].trips) >= _MANY_DRAWS:
            loops = (Loop(arguments.site(0).span, UNKNOWN),)
        event = events.Load(span=node.span, label=m.text(node), data=data, varies_with=loops)
        event.deserialises = model.deserialises and not _reads_one_sample(m, arguments, data)
        event.kept = path.name != LINE
        event.remedy = _READ_ONCE if loops != m.loops and not m.process.group else ""
        m.timeline.emit(event)
        if model.deserialises and not stream and path.name != LINE:
            m.note_heavy_work(_READING)
        if m.loops and not changing:
            _watch_for_rewriting(m, event, _identity_of(path))
        if m.loops and not (changing or heap.is_named_as_small(m, data)):
            _judge_rereading(m, event)
        if number_of(data.bytes) and event.kept and not (data.varies or changing):
            _hold_in_every_task(m, event)
    return made


def _watch_for_rewriting(m: Machine, event: events.Load, file: str | Cell | None) -> None:
    """A later line of the pass may write the file anew, whatever its size."""
    states = {loop: m.passes[loop] for loop in m.loops}

    def stands() -> bool:
        event.varies_with += tuple(
            loop
            for loop, state in states.items()
            if file in state.written and loop not in event.varies_with
        )
        return True

    m.ledger.claims.append(Claim(event, m.timeline.body, None, stands))


def _judge_rereading(m: Machine, event: events.Load) -> None:
    """With no size, a file is worth keeping if it is trained on or read very often."""
    data, process, partial = event.data, m.process, m.tracing.job.partial
    repeating = event.place.loops[event.place.rare_within :]
    again = {loop: m.passes[loop] for loop in repeating if loop not in event.varies_with}

    def is_frequent(loop: Loop, state: Pass) -> bool:
        if loop.kind is LoopKind.EPOCHS and (data.training_data or event.varies_with):
            return not state.holds_epochs and range_of(loop.trips)[1] >= _FEWEST_EPOCHS
        if any(node.form is Form.TRY or node.text == "return" for node in descendants(state.body)):
            return False  # it tries until the file can be read
        if data in m.swept and at_least(loop.trips) >= _MANY_EPOCHS:
            return True
        endless = (
            state.counts and loop.kind is LoopKind.PLAIN and range_of(loop.trips)[1] > _MANY_READS
        )
        return loop.kind is LoopKind.BATCHES or ((loop.long or endless) and not partial)

    def stands() -> bool:
        # A later line of the pass, or a program that it starts, may write the file anew.
        changes = data.source in process.saved or any(s.waits or s.runs for s in again.values())
        reads = math.prod(at_least(loop.trips, 1) for loop in again)
        frequent = reads >= _MANY_READS or any(is_frequent(*each) for each in again.items())
        # A pass that ends in a fit or a file of results is a whole experiment, and what it does
        # not train on is as likely an index or its settings.
        is_experiment = bool(again) and _is_experiment(*list(again.items())[-1])
        frequent &= not is_experiment or data.training_data or bool(event.varies_with)
        event.bulk = frequent and bool(data.source or event.varies_with) and not changes
        return True

    if event.deserialises:
        m.ledger.claims.append(Claim(event, m.timeline.body, None, stands))


def _is_experiment(loop: Loop, state: Pass) -> bool:
    saves = any(what == _WRITING for what, _ in loop.heavy_work)
    return loop.kind is not LoopKind.BATCHES and (state.fits or saves)


def _reads_one_sample(m: Machine, arguments: Arguments, data: Data) -> bool:
    """A picture or a sound, an item of a data set, or one of the files that make up a batch."""
    media = m.process.imported & m.models.media_packages and arguments.spelling.endswith("load")
    if data.source.endswith(_MEDIA) or (media and not data.source.endswith(_ARCHIVES)):
        return True
    callers = (last_name(frame.node.args[0]) for frame in m.frames if frame.node)
    in_batch = len(m.loops) > 1 and m.passes[m.loops[-2]].in_parts
    return in_batch or any(name in ("getindex", "getobs") for name in callers)


def _hold_in_every_task(m: Machine, event: events.Load) -> None:
    """Tasks that all read one file keep a copy in each worker for as long as they run."""
    place = m.timeline.place
    if m.process.group and any(loop.kind is LoopKind.TASKS for loop in place.loops):
        with m.timeline.at(place._replace(loops=(), rare_within=0)):
            m.timeline.emit(replace(event, deserialises=False))


def _measure(m: Machine, data: Data, made: Thing) -> None:
    shaped = heap.describe(made, data.span)
    data.bytes, data.size_note = shaped.bytes, shaped.size_note
    one_file = data.source and "*" not in data.source
    size = m.tracing.files.size(data.source, m.process.cwd) if one_file else None
    if size and number_of(data.bytes) is None:
        data.bytes = Const(size.bytes) if size.bytes else UNKNOWN
        data.records = Const(size.records) if size.records else UNKNOWN
        if size.records and data.kind is DataKind.OTHER:
            data.kind = DataKind.OBJECTS
        data.size_note, data.stock = size.source, size.stock
