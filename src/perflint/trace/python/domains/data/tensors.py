"""Operations on arrays and networks: on which device they run, and what autograd keeps."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from perflint.core.data import DataKind
from perflint.core.events import Load, Threaded
from perflint.core.rates import FIT, THREADED_CALL
from perflint.core.spans import Span
from perflint.core.values import Bounds, Const, OneOf, at_least, number_of, range_of
from perflint.models.roles import ROLES
from perflint.trace.python.domains.data import effort, networks, records
from perflint.trace.python.domains.data.arrays import (
    SAME_WIDTH,
    SMALL,
    TYPES,
    Array,
    Device,
    Tape,
    arrays_in,
)
from perflint.trace.python.domains.data.autograd import Autograd
from perflint.trace.python.domains.data.networks import Networks
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Either,
    Obj,
    Object,
    integer,
    is_none,
    scalar,
    unknown_from,
)
from perflint.trace.python.semantics import externals, text
from perflint.trace.python.semantics.containers import Dictionary, Sequence, exact_items

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

NETWORK = networks.NETWORK
# Element-wise work on a tensor of up to this many elements runs in the calling thread.
GRAIN = 32_768
UNSIZED_PRODUCT_SECONDS = THREADED_CALL.seconds / 2  # as often as not, of a vector
# These give a buffer values or a role that the next pass must not inherit.
_MAKES_FRESH = ("requires_grad_", "normal_", "uniform_", "random_", "bernoulli_", "exponential_")
_WHOLE_TYPES = ("int", "uint", "long", "short", "byte", "bool")
_GPU_WORDS = ("cuda", "gpu", "mps", "xpu", "xla", "npu", "tpu", "meta", "balanced", "sequential")


def device_of(vm: Interpreter, value: Obj) -> Device:
    """The device that a name, an index or a tensor stands for."""
    if isinstance(value, Array):
        return value.device
    if isinstance(value, Either | OneOf):
        devices = {device_of(vm, option) for option in value.options}
        return devices.pop() if len(devices) == 1 else None
    if isinstance(value, Bounds | Dictionary) or integer(value) is not None:
        return "gpu"
    word = text.spelling(value).lower()
    if word == "auto":
        return "cpu" if number_of(vm.process.resources.gpu_count()) == 0 else "gpu"
    return "cpu" if word.startswith("cpu") else "gpu" if word.startswith(_GPU_WORDS) else None


def is_dtype(value: Obj) -> bool:
    return isinstance(value, externals.External) and value.is_in(ROLES.dtype_packages)


def casts_to_whole(call: Call) -> bool:
    """Whether a conversion is to integers or truth values, which have no gradient."""
    names = (each.name for each in call.everything() if isinstance(each, externals.External))
    return any(name.rpartition(".")[2].lower().startswith(_WHOLE_TYPES) for name in names)


def move(vm: Interpreter, moved: Obj, device: Device) -> Obj:
    """Put a tensor or a model on a device."""
    if device != "cpu":
        vm.process.off_host = True
    if not isinstance(moved, Array):
        return moved
    if device == moved.device:
        return moved.view()
    result = moved.view(whole=device is None)
    result.device, result.shape = device, moved.shape
    if device == "gpu":
        result.source = None
        if isinstance(moved.source, Load) and not moved.source.data.label:
            moved.source.kept = False  # no name holds the host's copy
    return result


def result_of(
    vm: Interpreter, kind: DataKind, operands: list[Obj], detached: bool = False
) -> Array:
    """A new array computed from others."""
    vm.process.crunches = True
    arrays = arrays_in(operands)
    result = Array(vm, DataKind.ARRAY if kind is DataKind.MEMORY_MAP else kind)
    result.origin = unknown_from(*operands).origin
    if kind is DataKind.TENSOR:
        result.device = _common_device(vm, operands, arrays)
        tapes = tuple(array.tape for array in arrays if array.tape is not None)
        if tapes and not detached and vm.process.own(Autograd).is_enabled:
            result.tape = Tape(tapes, all(tape.spent for tape in tapes))
    small = [array for array in arrays if array.is_small()]
    if small and len(small) == len(arrays) and not any(map(_may_be_large, operands)):
        result.shape = (small[0].elements(),)
    result.at_most = _most_elements(operands) if arrays else math.inf
    if arrays and all(isinstance(each, Array | Const) for each in operands):
        result.width = max(array.width for array in arrays)
    return result


def _most_elements(operands: Iterable[Obj]) -> float:
    """How large the largest operand can be, where a list counts as all its items together."""
    most = 0.0
    for each in operands:
        if isinstance(each, Array):
            most = max(most, each.most_elements())
        elif isinstance(each, Sequence) and not any(isinstance(p, Sequence) for p in each.parts()):
            items, length, _ = each.content
            count = len(items) if length is None else range_of(length)[1]
            most = max(most, count * max(1, _most_elements(items)))
        elif not isinstance(each, Const | Bounds):
            return math.inf
    return most


def _may_be_large(value: Obj) -> bool:
    return not isinstance(value, Array | Const | Sequence | Bounds)


def _common_device(vm: Interpreter, operands: list[Obj], arrays: list[Array]) -> Device:
    devices = {array.device for array in arrays if array.kind is DataKind.TENSOR}
    if "gpu" in devices:
        return "gpu"
    if not vm.process.off_host:
        return "cpu"
    doubtful = None in devices or not arrays or any(map(_may_be_large, operands[:2]))
    return None if doubtful else "cpu"


def busy(
    vm: Interpreter,
    runtime: str,
    operands: list[Obj],
    span: Span,
    label: str,
    seconds: float = THREADED_CALL.seconds,
    threaded: Threaded = Threaded.SURELY,
) -> None:
    """A threaded operation on these operands, if they are on the host and large enough."""
    process, arrays = vm.process, arrays_in(operands)
    if vm.guessing or any(array.is_small() for array in arrays):
        return
    multiplies = label.endswith(("product", "dot", "matmul"))
    is_product = multiplies and len(arrays) > 1
    if runtime == ROLES.array_runtime and not any(map(_shows_size, arrays)):
        threaded = min(threaded, Threaded.POSSIBLY if multiplies else Threaded.PROBABLY)
    if runtime == ROLES.array_runtime and is_product and all(array.is_whole for array in arrays):
        process.compute(span, label, None)  # BLAS has no routines for integers
        return
    if runtime == ROLES.array_runtime and is_product and not any(map(_has_known_size, arrays)):
        seconds = UNSIZED_PRODUCT_SECONDS
    follows_device = vm.tracing.catalogue.runtimes[runtime].follows_device
    if follows_device and _common_device(vm, operands, arrays) != "cpu":
        return
    events = vm.timeline.body.events
    pool = process.pool(runtime, at=span)
    before = len(events)
    # Work that is too small to share out leaves the pool idle, however often it repeats.
    if vm.state(Networks).is_small and runtime == ROLES.tensor_runtime and seconds < FIT.seconds:
        seconds = 0
    process.compute(span, label, pool, seconds, threaded)
    if follows_device and not vm.passes and len(events) > before:
        process.warm_up.append(events[-1])


def _has_known_size(array: Array) -> bool:
    return bool(array.shape) and all(isinstance(each, Const) for each in array.shape or ())


def _shows_size(array: Array) -> bool:
    """Whether its known extents, or the file behind it, make an array too large for one thread."""
    known = math.prod(at_least(extent, 1) for extent in array.shape or ())
    return max(known, at_least(array.data.bytes) // 8 if array.data else 0) >= SMALL


def is_sparse(value: Obj) -> bool:
    """Such a matrix is multiplied on one thread."""
    return ROLES.sparse_matrix in getattr(value, "types", ())


def arithmetic(vm: Interpreter, array: Array, op: str, operands: list[Obj], span: Span) -> Obj:
    if array.kind not in TYPES:
        return unknown_from(*operands)
    tensors = [each for each in arrays_in(operands, 0) if each.kind is DataKind.TENSOR]
    kind = DataKind.TENSOR if tensors else array.kind
    if op == "@" and not any(map(is_sparse, operands)):
        busy(
            vm,
            ROLES.tensor_runtime if tensors else ROLES.array_runtime,
            operands,
            span,
            "a matrix product",
        )
    result = result_of(vm, kind, operands)
    if op != "@" and not any(isinstance(each, Object) for each in operands if each is not array):
        # Scaling leaves the size as it was.
        result.data, result.shape, result.itemsize = array.data, array.shape, array.itemsize
    return result


def call_method(vm: Interpreter, array: Array, name: str, call: Call) -> Obj:
    effort.note_named(vm, name, call.span)  # a pickle may hold a model
    if array.kind not in TYPES:
        return records.call_method(vm, array, name, call)
    if name == "backward":
        backward(vm, [array], call.span)
        return NONE
    if name == "detach_":
        vm.memory.cut(array.tape)
        array.tape = None
    if name in ("item", "detach", "tolist"):
        release(vm, array)
    if name in _MAKES_FRESH or name == "share_memory_":
        vm.memory.escape(array)
    if name in ("size", "numel") and array.shape is not None:
        extents = vm.attribute(array, "shape", call.span)
        size = vm.item(extents, call.args[0], call.span) if call.args else extents
        return array.elements() if name == "numel" else size
    qualified = f"{TYPES[array.kind]}.{name}"
    # Without an axis these give the value alone, which has a graph, and no indices.
    model = None if name in ("max", "min") and not call.everything() else vm.model(qualified)
    result = externals.apply(vm, qualified, model, call, array) if model else None
    if result is None:
        result = result_of(vm, array.kind, [array, *call.args])
    keeps_all = model is not None and model.returns.view and array.joined_by is vm.frame.statement
    if keeps_all and isinstance(result, Array):
        result.joins = array.joins  # cat(...).cpu()
    if name.endswith("_as") and isinstance(result, Array):
        result.tape = array.tape  # the argument lends only its shape or its type
    if name in ("view", "reshape") and isinstance(result, Array):
        given = exact_items(call.arg(0)) or tuple(call.args)
        known = all((integer(extent) or 0) > 0 for extent in given)
        result.shape = tuple(map(scalar, given)) if known else None
    return result


def release(vm: Interpreter, array: Array) -> None:
    """A tensor's value is taken without its graph, perhaps on only one arm of a test."""
    if array.tape is not None and len(vm.timeline.place.arms) > len(array.born.arms):
        array.tape.released = True


def backward(vm: Interpreter, roots: list[Array], span: Span) -> None:
    process = vm.process
    process.trains = True
    if vm.passes:
        vm.passes[-1].trains = vm.passes[-1].loop.trains = True
    reached = {root.tape for root in roots if root.tape is not None}
    pending = list(reached)
    while pending:
        tape = pending.pop()
        tape.spent = True
        fresh = [parent for parent in tape.parents if parent not in reached]
        reached.update(fresh)
        pending += fresh
    vm.memory.back_propagated(reached)
    heaviest = vm.state(Networks).heaviest
    is_small = heaviest is not None and heaviest <= GRAIN
    effort.note_network(vm, span, is_small)
    if not process.off_host and ("loaded", ROLES.tensor_runtime) in process.state:
        with _in_network(vm, is_small):
            busy(vm, ROLES.tensor_runtime, [], span, "backward()")


@contextmanager
def _in_network(vm: Interpreter, is_small: bool) -> Iterator[None]:
    known = vm.state(Networks)
    before = known.is_small, known.depth
    known.is_small, known.depth = known.is_small or is_small, known.depth + 1
    try:
        yield
    finally:
        known.is_small, known.depth = before


def is_network(value: Obj) -> bool:
    base = getattr(value, "base", value)
    return isinstance(base, externals.LibraryObject) and NETWORK in base.types


def adopt(vm: Interpreter, model: externals.LibraryObject) -> None:
    """What has `parameters()` in a program with tensors is a network, whichever library made it."""
    if ("loaded", ROLES.tensor_runtime) in vm.process.state and NETWORK not in model.types:
        model.types += (NETWORK,)
        vm.state(Networks).widest = math.inf


def _hides_graph(vm: Interpreter, network: Obj) -> bool:
    """Whether a result that we could not follow may have been made without a graph."""
    if "forward" in getattr(network, "fields", ()):
        return True  # it was patched
    forward = network.cls.find(vm, "forward") if hasattr(network, "cls") else None
    return forward is not None and networks.may_detach(forward)


def run_network(vm: Interpreter, network: Obj, call: Call, forward: Callable[[], Obj]) -> Obj:
    """Call a model: its parameters put its results in the autograd graph."""
    process, inputs = vm.process, call.everything()
    given = _most_elements(inputs) if arrays_in(inputs) else math.inf
    known = vm.state(Networks)
    widest = known.widest
    work = given * max(1, widest)
    # One call on a toy input is small too, whatever loops the layers have.
    is_small = work <= GRAIN or (given <= GRAIN and not vm.passes)
    effort.note_network(vm, call.span, is_small and widest > 0)
    with _in_network(vm, is_small):
        if not process.off_host:
            busy(vm, ROLES.tensor_runtime, [], call.span, "the model's forward pass")
        returned = forward()
    if not (widest or process.off_host or isinstance(returned, Array)):
        work = math.inf  # its layers come from a library that has no model
        busy(vm, ROLES.tensor_runtime, [], call.span, "the model's forward pass")
    known.heaviest = max(work, known.heaviest or 0)
    vm.memory.hand_over(returned)
    if isinstance(returned, Sequence | Dictionary | Either) or is_none(returned):
        return returned
    result = result_of(vm, DataKind.TENSOR, [*inputs, returned])
    result.device, result.shape = None if process.off_host else "cpu", None
    result.at_most = work
    result.width = (
        returned.width if isinstance(returned, Array) else getattr(network, "width", math.inf)
    )
    if result.width == SAME_WIDTH:
        result.width = max((array.width for array in arrays_in(inputs)), default=math.inf)
    detached = returned.tape is None if isinstance(returned, Array) else _hides_graph(vm, network)
    if result.tape is None and process.own(Autograd).is_enabled:
        # Once something is frozen, only an optimiser shows which networks are not.
        frozen = process.own(Autograd).has_frozen
        if networks.is_trained(vm, network) if frozen else not detached:
            result.tape = Tape()
    if known.hooks is not None:
        hooked = result.view(whole=False)
        hooked.tape = (
            None if process.own(Autograd).has_frozen else result.tape
        )  # the layer may be frozen
        networks.run_hooks(vm, network, hooked, call.span)
    return result
