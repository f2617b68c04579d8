"""How many numbers for each sample a loop adds to an accumulator."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from perflint.core.values import number_of
from perflint.models.conventions import is_named
from perflint.trace.python.domains.allocation.accumulator_uses import code_of_pass
from perflint.trace.python.domains.data.arrays import MAP_WIDTH, Array
from perflint.trace.python.machine.objects import Obj, options_of
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.externals import External

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

FEW_CLASSES = 10
DEEPEST_STEP = 12  # back through conversions and assignments


class Width(NamedTuple):
    numbers: float = math.inf
    guessed: str = ""  # the assumption, where it rests on a name or a use
    is_choice: bool = False  # of a class, which may be made for each sample or for each pixel


def of_join(vm: Interpreter, path: queries.Path, join: syntax.Expr, value: Array) -> Width:
    """The widest of the pieces that `join` adds to the variable `path`."""
    pieces = [option for piece in value.joins for option in options_of(piece)]
    if declared := max(map(_declared_width, pieces), default=0):
        return Width(declared)
    added = [part for part in _operands(join) if not queries.reads((part,), path)]
    found = max((_of(vm, part, DEEPEST_STEP) for part in added), default=Width())
    if found.is_choice and any(getattr(each, "width", 0) == MAP_WIDTH for each in pieces):
        return Width()
    if found.numbers == math.inf and is_named("per_sample", path[-1]):
        return _one_each(path[-1])
    if found.numbers == math.inf and any(
        _picks_a_class(n, path) for n in queries.walk(vm.frame.body)
    ):
        return Width(FEW_CLASSES, f"`{path[-1]}` scores a few classes, as its use suggests")
    if found.numbers == math.inf and is_named("prediction", path[-1]) and _gathers_labels(vm):
        return Width(FEW_CLASSES, f"`{path[-1]}` is as narrow as the labels beside it")
    return found if found.numbers < MAP_WIDTH else Width()


def _declared_width(piece: Obj) -> float:
    """The width that an empty start, such as one of shape (0, 2048), gives away."""
    shape = [number_of(extent) for extent in getattr(piece, "shape", None) or ()]
    known = [extent for extent in shape[1:] if extent]
    return math.prod(known) if shape[:1] == [0] and known and len(known) == len(shape) - 1 else 0


def _operands(join: syntax.Expr) -> Iterator[syntax.Expr]:
    """What is joined by the call within `join` that takes several things."""
    for call in queries.walk(join):
        if isinstance(call, syntax.Call) and call.args:
            if isinstance(call.args[0], syntax.Display):
                yield from call.args[0].items
                return
            if len(call.args) > 1:
                yield from (
                    call.args[::2] if queries.called_name(call) == "insert" else call.args[:2]
                )
                return


def _gathers_labels(vm: Interpreter) -> bool:
    """Whether the loop also joins something that is named as one number for each sample."""
    for line in queries.walk(code_of_pass(vm)):
        if isinstance(line, syntax.Assign) and (path := queries.path_of(line.targets[0])):
            parts = list(_operands(line.value))
            names = (getattr(each, "name", "") for each in queries.walk(tuple(parts)))
            is_join = path in map(queries.path_of, parts)
            if is_join and any(is_named("per_sample", name) for name in names):
                return True
    return False


def _one_each(name: str) -> Width:
    return Width(1, f"`{name}` has one number for each sample, as its name suggests")


def _of(vm: Interpreter, node: syntax.Expr, depth: int) -> Width:
    if isinstance(node, syntax.Literal):
        return Width(1)
    if not depth:
        return Width()
    if isinstance(node, syntax.Display):
        parts = [_of(vm, item, depth - 1) for item in node.items]
        return Width(sum(p.numbers for p in parts), max((p.guessed for p in parts), default=""))
    if isinstance(node, syntax.Binary | syntax.Compare) and node.op != "@":
        return max(_of(vm, node.left, depth - 1), _of(vm, node.right, depth - 1))
    if isinstance(node, syntax.Subscript):
        is_second = isinstance(node.key, syntax.Literal) and node.key.value == 1
        if is_second and (choice := _as_choice(node.value)):
            return _of(vm, choice, depth - 1)
        is_sequence = isinstance(node.key, syntax.Display) and len(node.key.items) > 2
        return Width() if is_sequence else _of(vm, node.value, depth - 1)
    if isinstance(node, syntax.Call):
        return _of_call(vm, node, depth - 1)
    if isinstance(node, syntax.Attribute) and is_named("same_numbers", node.name):
        return _of(vm, node.value, depth - 1)
    return (
        _of_name(vm, node, depth - 1)
        if isinstance(node, syntax.Name | syntax.Attribute)
        else Width()
    )


def _of_name(vm: Interpreter, node: syntax.Name | syntax.Attribute, depth: int) -> Width:
    source = _last_assigned(vm, node)
    found = _of(vm, source, depth) if source else Width()
    if found.numbers == math.inf and isinstance(node, syntax.Name):
        held = options_of(vm.evaluate(node))
        found = Width(max((getattr(each, "width", math.inf) for each in held), default=math.inf))
    if found.numbers == math.inf and is_named("per_sample", node.name):
        return _one_each(node.name)
    return found


def _of_call(vm: Interpreter, call: syntax.Call, depth: int) -> Width:
    name, callee = queries.called_name(call), call.function
    root = (queries.path_of(callee) or ("",))[0]
    is_method = isinstance(callee, syntax.Attribute) and not _is_library(vm, call, root)
    operand = (
        callee.value
        if is_method and isinstance(callee, syntax.Attribute)
        else next(iter(call.args), None)
    )
    if operand is None:
        return Width()
    has_axis = len(call.args) > (not is_method) or bool(call.keywords)
    is_builtin = isinstance(callee, syntax.Name) and name in ("float", "int", "len")
    if is_builtin or (is_named("to_one_number", name) and not has_axis):
        return Width(1)
    if is_named("choice", name):
        return Width(1, is_choice=True)
    narrows = is_named("same_numbers", name) or is_named("to_one_number", name)
    return _of(vm, operand, depth) if narrows else Width()


def _is_library(vm: Interpreter, call: syntax.Call, root: str) -> bool:
    """Whether a dotted call names a function of a module, and no method of a value."""
    return bool(root) and isinstance(vm.evaluate(syntax.Name(call.at, root)), External)


def _last_assigned(vm: Interpreter, node: syntax.Expr) -> syntax.Expr | None:
    """What the running loop last gave a variable, above this use of it."""
    path, found = queries.path_of(node), None
    for line in queries.walk(code_of_pass(vm)):
        if not isinstance(line, syntax.Assign) or line.at[2:] > node.at[:2]:
            continue
        for target in line.targets:
            items = target.items if isinstance(target, syntax.Display) else ()
            if queries.path_of(target) == path or path in map(queries.path_of, items):
                source: syntax.Expr | None = line.value
                if items:  # of a tuple, only the index that `max` gives beside its value is known
                    is_index = len(items) == 2 and queries.path_of(items[1]) == path
                    source = _as_choice(line.value) if is_index else None
                if found is None or found[0] < line.at:
                    found = (line.at, source)
    return found[1] if found else None


def _as_choice(source: syntax.Expr) -> syntax.Expr | None:
    if not isinstance(source, syntax.Call) or not isinstance(source.function, syntax.Attribute):
        return None
    if source.function.name not in ("max", "min", "topk"):
        return None
    return source._replace(function=source.function._replace(name="argmax"))


def _picks_a_class(node: object, path: queries.Path) -> bool:
    """Whether a call chooses among the accumulator's columns, or scores it against the truth."""
    if not isinstance(node, syntax.Call):
        return False
    callee = node.function
    name = queries.called_name(callee if isinstance(callee, syntax.Call) else node)
    subjects = [*node.args, *([callee.value] if isinstance(callee, syntax.Attribute) else [])]
    by_row = name == "max" and len(subjects) + len(node.keywords) > 1 + _is_dotted(node, path)
    chooses = by_row or is_named("choice", name) or is_named("class_scores", name)
    return chooses and any(_bare(subject) == path for subject in subjects)


def _is_dotted(call: syntax.Call, path: queries.Path) -> bool:
    """Whether a call is made through a module, which is then no argument of it."""
    return isinstance(call.function, syntax.Attribute) and _bare(call.function.value) != path


def _bare(node: syntax.Expr) -> queries.Path | None:
    """The variable under any conversions."""
    while isinstance(node, syntax.Call) and isinstance(node.function, syntax.Attribute):
        if not is_named("same_numbers", node.function.name):
            return None
        node = node.function.value
    return queries.path_of(node)
