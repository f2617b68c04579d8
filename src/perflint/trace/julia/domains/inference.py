"""Tells arrays from scalars by type annotations, and by what a function does with a name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from perflint.core.values import UNKNOWN
from perflint.trace.julia.machine.objects import SCALARS, VAGUE, WHOLE_FILE, Kind, Passes, Thing
from perflint.trace.julia.machine.scopes import Function, Scope
from perflint.trace.julia.machine.state import Machine, Uses
from perflint.trace.julia.parsing.syntax import Form, Node, bound_by, dotted_name, last_name

_KINDS = {
    **dict.fromkeys(("Tuple", "NTuple"), Kind.TUPLE),
    **dict.fromkeys(("NamedTuple", "Dict", "AbstractDict", "IdDict"), Kind.RECORD),
    **dict.fromkeys(("UnitRange", "AbstractRange", "AbstractUnitRange"), Kind.RANGE),
    "Nothing": Kind.NOTHING,
}
_SIZES = ("size", "axes")
_DEEPEST_ALIAS = 6


def instance(m: Machine, annotation: Node, scope: Scope, depth: int = 0) -> Thing | None:
    """Some value of a type, or None if the type tells us nothing."""
    name, models = last_name(annotation), m.models
    if not name or depth > _DEEPEST_ALIAS:
        return None
    own = scope.find(name)
    if own and own.function and own.function.struct:
        if models.static_arrays & set(ancestors(own.function)):
            return Thing(Kind.STATIC)
        return Thing(Kind.RECORD, name=name, function=own.function, passes=Passes.FEW)
    if own and own.kind is Kind.LIBRARY and own.name:  # an alias
        name = own.name.rpartition(".")[2]
    if name in models.numbers:
        return Thing(Kind.NUMBER, width=models.numbers[name])
    if name in models.arrays:
        inner = (
            annotation.args[1] if annotation.form is Form.CURLY and annotation.args[1:] else None
        )
        inner = inner.args[-1] if inner and inner.form is Form.OPERATOR else inner
        element = instance(m, inner, scope, depth + 1) if inner else None
        dims = (UNKNOWN,) * models.arrays[name] or None
        width = element.width if element and element.kind is Kind.NUMBER else 0
        return Thing(Kind.ARRAY, element=element, width=width, dims=dims, name=name)
    if name in models.static_arrays:
        return Thing(Kind.STATIC)
    if name in models.texts:
        return Thing(Kind.TEXT)
    return Thing(_KINDS[name], passes=_passes(name)) if name in _KINDS else None


def _passes(name: str) -> Passes:
    return Passes.FEW if name.endswith("Tuple") else Passes.ANY


def ancestors(function: Function) -> list[str]:
    """A type's name, and those of its supertypes."""
    names, current = [function.name], function.struct
    while current and (name := last_name(current.node.args[0])) and name not in names:
        names.append(name)
        parent = current.scope.find(name)
        current = parent.function.struct if parent and parent.function else None
    return names


def refined(m: Machine, thing: Thing, annotation: Node, scope: Scope) -> Thing:
    """A value, with what its annotation adds."""
    if thing.kind not in (*VAGUE, Kind.ARRAY):
        return thing
    model = m.models.call(last_name(annotation))
    if model and model.returns == "shared":  # a field converts what it is given
        return replace(thing, kind=Kind.ARRAY, shared=True)
    if not (typed := instance(m, annotation, scope)):
        alias = scope.find(name := last_name(annotation))
        name = alias.name if alias else name
        foreign = len(name) > 2 and name not in ("Any", "Union")  # shorter names are variables
        if model and model.returns == "sparse":
            return replace(thing, foreign=True, name="sparse")
        return replace(thing, foreign=True) if foreign else thing
    if thing.kind is Kind.ARRAY:
        if typed.kind is not Kind.ARRAY:
            return replace(thing, kind=Kind.STATIC) if typed.kind is Kind.STATIC else thing
        element, width = thing.element or typed.element, thing.width or typed.width
        return replace(thing, element=element, width=width, dims=thing.dims or typed.dims)
    if typed.kind in SCALARS:
        return replace(typed, value=thing.value, varies=thing.varies)
    if typed.kind is Kind.ARRAY and "Abstract" in typed.name and uses_static_arrays(m):
        return thing
    return replace(
        thing, kind=typed.kind, element=typed.element, dims=typed.dims, width=typed.width,
        name=typed.name, function=typed.function, passes=typed.passes, cell=thing.cell or m.cell(),
    )  # fmt: skip


def fits(m: Machine, thing: Thing, annotation: Node, scope: Scope) -> bool | None:
    """Whether a value has a type; None if we cannot tell."""
    if annotation.form is Form.EMPTY or last_name(annotation) == "Any":
        return True
    if last_name(annotation) == "Function" and thing.kind not in VAGUE:
        return thing.kind is Kind.FUNCTION or (None if thing.kind is Kind.RECORD else False)
    if thing.kind is Kind.RECORD and thing.function:
        if last_name(annotation) in ancestors(thing.function):
            return True
        typed = instance(m, annotation, scope)
        narrower = typed and typed.function and thing.name in ancestors(typed.function)
        return None if typed is None or narrower else False
    typed = instance(m, annotation, scope)
    if typed is None or thing.kind in (*VAGUE, Kind.ITERATOR):
        return None
    arrays = {Kind.ARRAY, Kind.STATIC, Kind.RANGE}
    if thing.kind is Kind.STATIC and typed.kind in (Kind.TUPLE, Kind.RECORD):
        return None  # it stands for any value that needs no heap
    if typed.kind is not thing.kind:
        return None if {typed.kind, thing.kind} <= arrays else False
    if typed.dims and thing.dims and len(typed.dims) != len(thing.dims):
        return False
    if typed.kind is Kind.NOTHING or last_name(annotation) in ("Number", "AbstractArray"):
        return True
    return False if typed.function else None


def uses_static_arrays(m: Machine) -> bool:
    return bool(m.process.imported & m.models.static_packages)


def used_as_array(m: Machine, thing: Thing, name: str) -> Thing:
    """An unknown value of a variable or field, as an array if some function treats it as one."""
    if thing.kind is not Kind.UNKNOWN or thing.foreign or uses_static_arrays(m):
        return thing
    if not (name in _uses(m).arrays or (thing.cell and thing.cell.is_array)):
        return thing
    cell = thing.cell or m.cell()
    cell.is_array = True
    return replace(thing, kind=Kind.ARRAY, cell=cell)


def as_operand(m: Machine, thing: Thing, node: Node) -> Thing:
    """An operand of arithmetic. Of the collections, only arrays take part in that."""
    if thing.kind is not Kind.UNKNOWN or thing.foreign:
        return thing
    # Nobody keeps a lone number in a file of its own.
    if thing.data and (not thing.holds or thing.name == WHOLE_FILE):
        return replace(thing, kind=Kind.ARRAY, name="loaded")
    has_own_algebra = "+" in m.extensions or uses_static_arrays(m)
    if dotted_name(node) in _uses(m).collections and not has_own_algebra:
        return replace(thing, kind=Kind.ARRAY, cell=thing.cell or m.cell())
    return thing


def _uses(m: Machine) -> Uses:
    body = m.body
    if body is None:
        return Uses(set(), set())
    if body.span not in m.uses:
        m.uses[body.span] = Uses(*(_named(m, body, find) for find in (_arrays_in, _collections_in)))
    return m.uses[body.span]


def _named(m: Machine, body: Node, find: Callable[[Machine, Node], Sequence[Node]]) -> set[str]:
    """The names that `find` picks out. Those that belong to an inner function do not count."""
    names: set[str] = set()
    pending = list(body.args)
    while pending:
        node = pending.pop()
        if node.form is not Form.FUNCTION:
            names.update(map(dotted_name, find(m, node)))
            pending += node.args
        elif body.form is Form.FUNCTION or node.args[0].form is Form.EMPTY:
            own = {name for parameter in node.args[1].args for name in bound_by(parameter)}
            names.update(n for n in _named(m, node, find) if n.partition(".")[0] not in own)
    return names - {""}


def _collections_in(m: Machine, node: Node) -> Sequence[Node]:
    if node.form is Form.INDEX:
        return node.args[:1] if len(node.args) > 1 else ()
    if node.form is Form.OPERATOR:
        return node.args if node.text == "⋅" else ()
    if node.form is not Form.CALL:
        return ()
    name, given = (
        dotted_name(node.args[0]),
        [n for n in node.args[1:] if n.form is not Form.KEYWORD],
    )
    if node.text:  # `f.(x)`
        return given if len(given) == 1 else ()
    if m.models.canonical(name) not in m.models.of_collections:
        return ()
    found = list(given if name.endswith("dot") else given[-1:] if len(given) == 1 else ())
    for each in found:  # `norm(x - y)`
        if each.form is Form.OPERATOR and each.text in ("+", "-"):
            found += each.args
    return found


def _arrays_in(m: Machine, node: Node) -> list[Node]:
    if node.form is Form.ASSIGN and node.text[0] == ".":
        return [node.args[0]]
    if node.form is Form.OPERATOR and node.text == "'":
        return [node.args[0]]
    if node.form is Form.INDEX and len(node.args) > 2:
        by_column_name = any(isinstance(i.value, str) or i.text == "!" for i in node.args[1:])
        return [] if by_column_name else [node.args[0]]
    if node.form is not Form.CALL or node.text:
        return []
    name, given = dotted_name(node.args[0]), node.args[1:]
    model = m.models.call(name)
    positions = (0,) if name in _SIZES else model.arrays if model else ()
    return [given[position] for position in positions if position < len(given)]
