"""The tensors inside a record that is kept whole: a tuple, a dictionary or an instance."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from perflint.core.events import LoopKind
from perflint.core.long_loops import LONG_LOOP
from perflint.core.values import Bounds, Trait, Unknown, at_least
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import Obj, Object, Pattern
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.containers import Dictionary, Sequence, exact_items, sequence
from perflint.trace.python.semantics.passes import varying_passes

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

DEEPEST_RECORD = 4
FEW_KEYS = 8


def with_held(
    vm: Interpreter, record: Obj, hold: Callable[[Array], Array], depth: int = DEEPEST_RECORD
) -> Obj:
    """The record with `hold` applied to each tensor that has a graph, at any depth."""
    if isinstance(record, Array):
        return hold(record) if record.tape else record
    if not isinstance(record, Object) or not has_graph(record, depth):
        return record

    def inner(part: Obj) -> Obj:
        # What was made before this loop, such as the model, is only referred to.
        born = getattr(part, "born", None)
        is_older = not isinstance(part, Array) and born and vm.passes[-1].loop not in born.loops
        return part if is_older else with_held(vm, part, hold, depth - 1)

    if isinstance(record, Dictionary):
        entries = {key: inner(part) for key, part in record.entries.items()}
        return Dictionary(vm, entries, record.attributes)
    if isinstance(record, Sequence):
        items = exact_items(record)
        return record if items is None else sequence(vm, map(inner, items), record.kind)
    if not isinstance(record, Instance):
        rebuild = getattr(record, "with_values", None)  # a named tuple
        return rebuild(vm, inner) if rebuild else record
    if (rebuild := getattr(record.base, "with_values", None)) is not None:
        record.base = held = rebuild(vm, inner)
        for name, part in held.entries.items():
            vm.store.put(record.fields, name, part)
    elif record.base is None and record.born == vm.timeline.place:
        for name, part in list(record.fields.items()):
            vm.store.put(record.fields, name, inner(part))
    return record


def nested_in(record: Obj, depth: int = DEEPEST_RECORD) -> list[Obj]:
    """A record, and the records inside it that hold a graph."""
    if not isinstance(record, Object) or isinstance(record, Array) or not has_graph(record, depth):
        return []
    return [record, *(each for part in record.parts() for each in nested_in(part, depth - 1))]


def is_same_key(owner: Obj, key: Obj) -> bool:
    """Whether a key may be the one under which this step has just stored something."""
    last = getattr(owner, "open_key", None)
    if isinstance(key, Pattern) and isinstance(last, Pattern):
        return text.spelling(key) == text.spelling(last)
    return isinstance(key, Bounds) or key is last


def counted_by(vm: Interpreter, key: Obj, passes: list[Pass]) -> list[Pass]:
    """The loops whose steps a key counts, alone, in a tuple or spelt out in a string."""
    spelt = _spelt_in_key(vm) if isinstance(key, Unknown) else []
    counts = [
        part
        for part in spelt or exact_items(key) or (key,)
        if isinstance(part, Bounds)
        and Trait.REMAINDER not in part.origin.traits
        and part.high >= FEW_KEYS
    ]
    # An inner loop's count starts again on each outer pass, even if its length comes from there.
    own = [each for n in counts for each in varying_passes(vm, n, passes)[-1:]]
    return [each for each in passes if each in own and not _is_part_of_a_step(vm, each)]


def _is_part_of_a_step(vm: Interpreter, inner: Pass) -> bool:
    """A loop of unknown length in a step is over a few outputs, layers or samples."""
    if (
        inner.loop.kind is not LoopKind.PLAIN
        or inner.trains
        or at_least(inner.loop.trips) >= LONG_LOOP
    ):
        return False
    return any(each.loop.kind is LoopKind.BATCHES for each in vm.passes[: vm.passes.index(inner)])


def _spelt_in_key(vm: Interpreter) -> list[Obj]:
    """The variables that are formatted into the key under which the current line stores."""
    line = vm.frame.statement
    if isinstance(line, syntax.Assign):
        keys = [each.key for each in line.targets if isinstance(each, syntax.Subscript)]
    else:
        displays = (each for each in queries.walk(line) if isinstance(each, syntax.DictDisplay))
        keys = [key for each in displays for key, _ in each.entries if key]
    if len(keys) != 1:
        return []
    key = keys[0]
    if isinstance(key, syntax.Name):
        lines = (each for each in queries.walk(vm.frame.body) if isinstance(each, syntax.Assign))
        given = [each.value for each in lines if queries.path_of(each.targets[0]) == (key.name,)]
        key = given[0] if len(given) == 1 else key
    return [vm.evaluate(part) for part in _formatted(key) if queries.path_of(part)]


def _formatted(key: syntax.Expr) -> list[syntax.Expr]:
    if isinstance(key, syntax.FormatString):
        # A field with a format of its own is opaque, and its value comes first.
        return [
            each.parts[0] if isinstance(each, syntax.Opaque) and each.parts else each
            for each in key.parts
        ]
    if isinstance(key, syntax.Call) and queries.called_name(key) in ("str", "format"):
        return list(key.args)
    if isinstance(key, syntax.Binary) and key.op == "+":
        return [*_formatted(key.left), *_formatted(key.right)]
    if isinstance(key, syntax.Binary) and key.op == "%" and isinstance(key.left, syntax.Literal):
        return list(key.right.items) if isinstance(key.right, syntax.Display) else [key.right]
    return []


def has_graph(value: Obj, depth: int = DEEPEST_RECORD) -> bool:
    if isinstance(value, Array):
        return value.tape is not None
    if not isinstance(value, Object) or depth <= 0:
        return False
    if isinstance(value, Sequence | Dictionary | Instance) or hasattr(value, "with_values"):
        return any(has_graph(part, depth - 1) for part in value.parts())
    return False


def is_back_propagated(body: syntax.Block, total: queries.Path) -> bool:
    """Whether some pass calls backward() on a running total, if only in another arm of a test."""
    calls = (node for node in queries.walk(body) if isinstance(node, syntax.Call))
    return any(
        queries.reads((call,), total) for call in calls if queries.called_name(call) == "backward"
    )
