"""Carries out each word of the model vocabulary for one call."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from perflint.core.data import DataKind
from perflint.core.events import CollectorAction
from perflint.core.values import (
    UNKNOWN,
    Bounds,
    Const,
    Origin,
    Trait,
    Value,
    number_of,
    range_of,
    with_origin,
)
from perflint.models import library as models
from perflint.trace.python.domains.allocation import collector, frame_growth, rebuilds
from perflint.trace.python.domains.data import (
    buffers,
    effort,
    file_contents,
    graphs,
    layers,
    loading,
    records,
    tensors,
)
from perflint.trace.python.domains.data.arrays import KINDS, TYPES, Array
from perflint.trace.python.domains.hotness import epochs
from perflint.trace.python.domains.ranks import rank_guards, serial_sections
from perflint.trace.python.domains.workers import callbacks, pools
from perflint.trace.python.domains.workers.native_work import compute, set_threads, short_name
from perflint.trace.python.machine.objects import (
    TRUE,
    Call,
    Chance,
    Native,
    Obj,
    Object,
    string,
    unknown_from,
)
from perflint.trace.python.semantics.arguments import Arguments, cpus_seen
from perflint.trace.python.semantics.containers import Sequence, exact_items, sequence
from perflint.trace.python.semantics.externals import (
    External,
    LibraryObject,
    library_part,
    new_object,
)
from perflint.trace.python.semantics.functions import Wrapped

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def apply(
    vm: Interpreter,
    name: str,
    model: models.Call,
    call: Call,
    receiver: Obj | None,
    owner: Object | None,
) -> Obj | None:
    label, arguments = short_name(name), Arguments(vm, call, model.params, receiver)
    result: Obj | None = None
    if model.configures and (part := library_part(arguments.receiver)):
        part.reconfigure(vm, arguments)
    if model.remembered:
        vm.process.put(("call", model.names[0]), arguments)
    vm.memory.escape(*arguments.call.everything() if model.keeps else ())
    loading.note_reading(vm, model, arguments)
    if model.set_threads:
        result = set_threads(vm, name, model.set_threads, arguments)
    if model.collect:
        collector.collect(vm, name, CollectorAction(model.collect), arguments)
    if model.materialize:
        graphs.materialize(vm, label, model.materialize, arguments)
    if model.load:
        result = loading.load(vm, name, model, arguments, owner)
    if model.allocate:
        result = buffers.allocate(vm, label, model.allocate, arguments)
    if model.compute:
        compute(vm, label, model.compute, arguments)
    _note_waiting(vm, name, model, arguments)
    returned = _returns(vm, name, model.returns, arguments, owner)
    result = result or returned
    loading.note_decoded(model, result)
    layers.note_made(vm, name, arguments, result)
    if model.returns.first_of:
        result = sequence(
            vm, [result or UNKNOWN, *[UNKNOWN] * (model.returns.first_of - 1)], "tuple"
        )
    if model.pool:
        is_method = arguments.receiver is not None
        made = library_part(result) or new_object(vm, name, arguments, owner)
        pools.open_pool(vm, label, model, arguments, made)
        rebuilds.note_workers_per_step(vm, model.pool, arguments, made)
        rebuilds.excuse_isolation(vm, made, arguments.call.span)
        return result or (None if is_method and model.pool.lifetime == "during_call" else made)
    if model.calls and arguments.receiver is not None:
        effort.note_named(vm, name.rpartition(".")[2], arguments.call.span)
    for callback in model.calls:
        result = _call_back(vm, callback, arguments) or result
    if model.settles and (part := library_part(arguments.receiver)) and part.workers:
        part.workers.rest(vm)
    return result


def _note_waiting(vm: Interpreter, name: str, model: models.Call, arguments: Arguments) -> None:
    if model.barrier:
        serial_sections.barrier(vm)
    elif name == "time.sleep":
        epochs.note_wait(vm, arguments.call.arg(0))


def _call_back(vm: Interpreter, callback: models.Callback, arguments: Arguments) -> Obj | None:
    """Run the project's code. Only a pool's tasks give the call its result."""
    if not callback.on_pool:
        callbacks.run(vm, callback, arguments)
        return None
    for value in () if callback.blocks else arguments.call.everything():
        vm.memory.escape(value)  # the task reads it while the loop goes on
    with rebuilds.in_tasks_of(vm, arguments.receiver):
        return pools.submit(vm, callback, arguments)


def _returns(
    vm: Interpreter, name: str, model: models.Returns, arguments: Arguments, owner: Object | None
) -> Obj | None:
    if model.costly or model.clears or model.runs_graph:
        rebuilds.note_rebuild(vm, short_name(name), model, arguments)
    if model.first_rank_only or model.first_rank_first:
        return _for_first_rank(model, arguments.call)
    if model.rank or model.world_size or model.is_first_rank:
        return _about_ranks(vm, model)
    if model.threads_of:
        threads = vm.process.pool(model.threads_of).threads
        return with_origin(threads, Origin(parents=(threads.origin,), traits=threads.origin.traits))
    if model.graph_count:
        return graphs.count_of(arguments.receiver, model.graph_count)
    if model.records:
        return records.of_rows(vm, arguments.receiver, model.records, arguments.call.span)
    result: Obj | None = None
    if model.arguments:
        given = arguments.call.args
        result = given[0] if len(given) == 1 else sequence(vm, given, "tuple")
    elif model.value:
        found = arguments.first(model.value)
        result = found.value if found else UNKNOWN
        if found and model.value[0].hardware:
            result = counted_here(vm, model.value[0].hardware, arguments, name)
    if model.type in KINDS or model.view or model.detached or model.joins:
        result = _array(vm, model, arguments, result)
    elif model.type == "number":
        result = unknown_from(arguments.receiver or UNKNOWN, *arguments.call.args)
    elif result is None and (model.type or model.batches or model.few):
        result = _typed(vm, name, model, arguments, owner)
    if (place := arguments.first(model.device)) and not tensors.is_dtype(place.value):
        result = tensors.move(vm, result or UNKNOWN, tensors.device_of(vm, place.value))
    return result


def counted_here(
    vm: Interpreter, reading: models.Reading, arguments: Arguments, name: str
) -> Value:
    """A reading of the hardware that the code asks for, so that its call is the place to edit."""
    count = cpus_seen(vm, reading, name.startswith(("os.", "multiprocessing.")))
    origin = count.origin._replace(span=arguments.call.span, label=f"{name}()", editable=True)
    return with_origin(count, origin)


def _typed(
    vm: Interpreter, name: str, model: models.Returns, arguments: Arguments, owner: Object | None
) -> LibraryObject:
    made = new_object(vm, name, arguments, owner)
    if (source := library_part(arguments.receiver)) is not None:
        # A builder's next link: it still has what the chain was given so far.
        made.fields.update({**source.fields, **made.fields})
        made.sites, made.data = {**source.sites, **made.sites}, source.data
        made.held, made.table = [*source.held, *made.held], source.table
    return made


def _array(vm: Interpreter, model: models.Returns, arguments: Arguments, value: Obj | None) -> Obj:
    call, receiver = arguments.call, arguments.receiver
    operands = [*([] if receiver is None else [receiver]), *call.everything()]
    first = value or (operands[0] if operands else UNKNOWN)
    kind = KINDS.get(model.type) or (first.kind if isinstance(first, Array) else DataKind.TENSOR)
    kind = DataKind.OTHER if model.joins and not model.type else kind
    if model.view and isinstance(first, loading.OnDisk):
        first = first.read_all(vm, call.span)
    if model.view and isinstance(first, Array) and (held := _as_objects(vm, first, call)):
        return held
    if model.view and isinstance(first, Array):
        if model.reads_map and "copy" not in call.keywords:
            first = loading.read_map(vm, first, call.span)
        result = first.view()
        result.kind = kind if model.type else first.kind
        result.is_arrow |= result.kind is DataKind.FRAME and file_contents.asks_for_arrow(call)
        if result.kind is not DataKind.FRAME and len(operands) > 1:
            result.table = None  # it is given a type of its own, which may be fixed-width text
            result.is_whole = tensors.casts_to_whole(call)
        if result.kind is not first.kind and first.kind is DataKind.MEMORY_MAP:
            result.data = None
        if model.detached or result.kind is not DataKind.TENSOR or tensors.casts_to_whole(call):
            result.tape = None
        return result
    if model.view and isinstance(first, Sequence) and _holds_objects(first, call.arg(1, "dtype")):
        return Array(vm, DataKind.OBJECTS, first.content.data)
    result = tensors.result_of(vm, kind, operands, model.detached)
    if model.view:
        result.device, result.shape = "cpu", buffers.literal_shape(first)
    if model.type == TYPES[DataKind.FRAME] and receiver is None:
        frame_growth.note_frame(vm, result, call)
    for source in model.joins:
        given = arguments.first([source])
        result.joins += (exact_items(given.value) or (given.value,)) if given else ()
    if result.joins:
        result.remedy, result.shape, result.joined_by = model.remedy, None, vm.frame.statement
        buffers.note_join(vm, result, call.span)
    return result


def _is_object_type(dtype: Obj) -> bool:
    name = dtype.name.rpartition(".")[2] if isinstance(dtype, External) else string(dtype)
    return name in ("object", "object_", "O")


def _holds_objects(items: Sequence, dtype: Obj) -> bool:
    """Whether an array made of many records is one of references to the same objects."""
    return items.content.data is not None and _is_object_type(dtype)


def _as_objects(vm: Interpreter, source: Array, call: Call) -> Array | None:
    """Loaded records, or a table's column, converted with `dtype=object`."""
    if not any(map(_is_object_type, call.everything())):
        return None
    if source.kind is DataKind.OBJECTS:
        return source.view()
    data = records.column_of(source.table, call.span)
    return Array(vm, DataKind.OBJECTS, data) if data else None


def _for_first_rank(model: models.Returns, call: Call) -> Obj:
    if model.first_rank_first:
        return serial_sections.Turn()
    if isinstance(call.arg(0), Object):
        return Wrapped(call.arg(0), rank_guards.on_first_rank)
    return Native(
        lambda vm, inner: Wrapped(inner.arg(0), rank_guards.on_first_rank)
    )  # it was given options


def _about_ranks(vm: Interpreter, model: models.Returns) -> Obj:
    ranks = vm.process.ranks
    if model.world_size:
        total = vm.process.env.get("WORLD_SIZE")
        size = number_of(total)
        return (
            Const(size, total.origin)
            if total and size
            else UNKNOWN
            if vm.partial or total
            else ranks
        )
    alone = number_of(ranks) == 1 and not vm.partial
    if model.is_first_rank:
        return TRUE if alone else Chance(one_rank=True)
    last = math.inf if vm.partial else range_of(ranks)[1] - 1
    return Const(0) if alone else Bounds(0, last, Origin(traits=Trait.RANK))
