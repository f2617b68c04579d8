"""Whether an expression that one trace saw as a tensor or a graph is one on every path.

A fix that calls a method on it fails wherever it is a number or None instead.
"""

import os
from enum import IntEnum
from typing import Any

from perflint.advice.safety.names import Names, callers, parameter_for
from perflint.core.shipped import rules_folder
from perflint.trace.python.parsing import queries, syntax

_DEEPEST = 12
_GIVE_NUMBERS = ("item", "tolist", "numpy", "size", "numel", "dim", "shape", "get", "pop")
_ONLY_TENSORS_HAVE = ("backward", "detach", "item")


class Type(IntEnum):
    VARIES = 0
    FIXED = 1  # the same on every path, whatever it is
    TENSOR = 2


def type_of(names: Names, node: Any, depth: int = 0) -> Type:
    if depth > _DEEPEST:
        return Type.VARIES

    def of(part: Any) -> Type:
        return type_of(names, part, depth + 1)

    if isinstance(node, syntax.Literal):
        return Type.FIXED
    if isinstance(node, syntax.Name):
        return Type.TENSOR if _is_used_as_tensor(names, node) else _of_name(names, node, depth)
    if isinstance(node, syntax.Binary):
        sides = of(node.left), of(node.right)
        return Type.TENSOR if Type.TENSOR in sides else min(sides)
    if isinstance(node, syntax.Unary | syntax.Subscript):
        return of(node.value)
    if isinstance(node, syntax.Attribute):
        return min(of(node.value), Type.FIXED)
    if isinstance(node, syntax.Conditional):
        return _any_of([of(node.then), of(node.otherwise)])
    return _of_call(names, node, depth + 1) if isinstance(node, syntax.Call) else Type.VARIES


def beside(names: Names, read: syntax.Name) -> list[syntax.Call]:
    """The calls that run whenever a name is read here, and while it has the same value."""
    statement = next(n for n in names.ancestors(read) if isinstance(n, syntax.Statement))
    block, bindings = names.siblings(statement), names.variable(read.name, read).bindings
    found = []
    for line in block:
        first, last = sorted([line.at, statement.at])
        rebound = any(first <= binding.node.at <= last for binding in bindings)
        between = [other for other in block if first < other.at < last]
        leaves = any(isinstance(n, syntax.Jump | syntax.Return) for n in queries.walk((*between,)))
        is_simple = isinstance(line, syntax.Evaluate | syntax.Assign | syntax.Update)
        if is_simple and not rebound and not (leaves and line.at > statement.at):
            parts = list(queries.walk(line))
            if not any(isinstance(part, syntax.Conditional | syntax.Logical) for part in parts):
                found += [part for part in parts if isinstance(part, syntax.Call)]
    return found


def _is_used_as_tensor(names: Names, read: syntax.Name) -> bool:
    def is_it(node: Any) -> bool:
        if isinstance(node, syntax.Binary) and node.op == "/":
            return is_it(node.left)
        if queries.called_name(node) == "scale" and node.args:
            return is_it(node.args[0])
        return isinstance(node, syntax.Name) and node.name == read.name

    return any(
        isinstance(call.function, syntax.Attribute)
        and call.function.name in _ONLY_TENSORS_HAVE
        and any(map(is_it, (call.function.value, *call.args[:1])))
        for call in beside(names, read)
    )


def _any_of(types: list[Type]) -> Type:
    if len(types) == 1 or (types and min(types) is Type.TENSOR):
        return types[0]
    return Type.VARIES


def _of_name(names: Names, read: syntax.Name, depth: int) -> Type:
    """Its last unconditional binding counts, with those that may follow that."""
    bindings = sorted(names.variable(read.name, read).bindings, key=lambda each: each.node.at)
    blocks = [names.siblings(n) for n in names.ancestors(read) if isinstance(n, syntax.Statement)]
    sure = [
        binding
        for binding in bindings
        if binding.node.at[2:] <= read.at[:2] and not isinstance(binding.node, syntax.Update)
        if any(line is binding.node for block in blocks for line in block)
    ]
    if sure and names.scope_of(sure[-1].node) is names.scope_of(read):
        loops = [n for n in names.ancestors(read) if isinstance(n, syntax.For | syntax.While)]
        repeats = any(loop.at > sure[-1].node.at for loop in loops)
        bindings = [
            binding
            for binding in bindings[bindings.index(sure[-1]) :]
            if repeats or binding.node.at[2:] <= read.at[:2]
        ]
    # Adding to a tensor gives a tensor.
    bindings = [binding for binding in bindings if not isinstance(binding.node, syntax.Update)]
    return _any_of([_given(names, *binding, depth + 1) for binding in bindings])


def _given(names: Names, binder: Any, value: Any, depth: int) -> Type:
    if isinstance(binder, syntax.Parameter):
        return _any_of([type_of(names, given, depth) for given in _arguments(names, binder)])
    if value is None and isinstance(binder, syntax.Assign):  # it is unpacked
        return Type.FIXED if _is_library_call(names, binder.value) else Type.VARIES
    return type_of(names, value, depth)


def _arguments(names: Names, parameter: syntax.Parameter) -> list[Any]:
    """What each call gives a parameter. None stands for what is not known."""
    found = []
    for call in callers(names, names.parent(parameter)) or ():
        given = (*call.args, *(value for _, value in call.keywords))
        found.append(next((a for a in given if parameter_for(names, call, a) is parameter), None))
    return found or [None]


def _of_call(names: Names, call: syntax.Call, depth: int) -> Type:
    function = call.function
    if _is_library_call(names, call):
        return Type.TENSOR if names.imported_as(function) == "torch" else Type.FIXED
    if isinstance(function, syntax.Attribute):
        if queries.path_of(function.value) == ("self",):
            stores = (n for n in names.nodes if isinstance(n, syntax.Assign))
            path = queries.path_of(function)
            values = [n.value for n in stores if path in map(queries.path_of, n.targets)]
            return _any_of([_of_instance(names, value, depth) for value in values])
        receiver = type_of(names, function.value, depth)
        if function.name in _GIVE_NUMBERS:
            return Type.FIXED if function.name in ("size", "numel", "dim") else Type.VARIES
        # A number has no methods to speak of, so `mean` gives an array on every path.
        return Type.TENSOR if function.name in ("mean", "sum", "norm") else receiver
    if not isinstance(function, syntax.Name):
        return Type.VARIES
    bindings = names.variable(function.name, function).bindings
    if not bindings:
        return Type.FIXED if function.name in ("len", "float", "int") else Type.VARIES
    return _any_of(
        [
            _returned(names, node, depth)
            if isinstance(node, syntax.Function)
            else _of_instance(names, function if value is None else value, depth)
            for node, value in bindings
        ]
    )


def _of_instance(names: Names, made: Any, depth: int) -> Type:
    """What calling an object gives: a module of the library's, or one of the project's own."""
    if depth > _DEEPEST:
        return Type.VARIES
    if isinstance(made, syntax.Name):
        values = [
            given
            for binder, value in names.variable(made.name, made).bindings
            for given in (
                _arguments(names, binder) if isinstance(binder, syntax.Parameter) else [value]
            )
        ]
        return _any_of([_of_instance(names, value, depth + 1) for value in values])
    if not isinstance(made, syntax.Call):
        return Type.VARIES
    if _is_library_call(names, made):
        return Type.TENSOR if names.imported_as(made.function) == "torch" else Type.FIXED
    if isinstance(made.function, syntax.Attribute):  # such as `.to(device)`
        return _of_instance(names, made.function.value, depth + 1)
    bindings = names.variable(getattr(made.function, "name", ""), made).bindings
    body = [line for node, _ in bindings if isinstance(node, syntax.Class) for line in node.body]
    methods = [line for line in body if getattr(line, "name", "") in ("forward", "__call__")]
    return _any_of([_returned(names, method, depth) for method in methods])


def _returned(names: Names, function: Any, depth: int) -> Type:
    returns = [node for node in queries.walk(function.body) if isinstance(node, syntax.Return)]
    return _any_of([type_of(names, node.value, depth + 1) for node in returns])


def _is_library_call(names: Names, node: Any) -> bool:
    package = names.imported_as(node.function) if isinstance(node, syntax.Call) else ""
    return bool(package) and os.path.exists(f"{rules_folder()}/libraries/{package}.yaml")
