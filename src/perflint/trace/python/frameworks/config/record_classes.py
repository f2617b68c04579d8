"""Dataclasses, attrs classes and named tuples."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown
from perflint.trace.python.frameworks.options.fields import (
    NAMED_TUPLES,
    Factory,
    Field,
    FieldSpec,
    is_record,
    record_fields,
)
from perflint.trace.python.frameworks.options.trees import Mandatory
from perflint.trace.python.machine.objects import (
    TRUE,
    Call,
    Iteration,
    Native,
    Obj,
    Object,
    boolean,
    string,
    truth,
)
from perflint.trace.python.machine.registry import (
    base_constructor,
    class_attribute,
    intrinsic,
    intrinsic_value,
)
from perflint.trace.python.semantics.classes import Class, Instance
from perflint.trace.python.semantics.containers import OTHER_KEYS, Dictionary, exact_items, sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_DEEPEST_RECORD = 8
_DECORATORS = (
    "dataclasses.dataclass",
    "pydantic.dataclasses.dataclass",
    "flax.struct.dataclass",
    "chex.dataclass",
    *(f"attr.{name}" for name in ("s", "attrs", "dataclass", "define", "frozen", "mutable")),
    *(f"attrs.{name}" for name in ("define", "frozen", "mutable")),
)


def _takes_argument(field: Field) -> bool:
    spec = field.declared
    return not isinstance(spec, FieldSpec) or truth(spec.option("init") or TRUE) is not False


def _fill(vm: Interpreter, instance: Instance, call: Call) -> list[Field]:
    fields, position = record_fields(vm, instance.cls), 0
    for field in fields:
        given = call.get(position, field.name) if _takes_argument(field) else None
        position += _takes_argument(field)
        value = given or field.default(vm) or Unknown(f"`{field.name}` was not given")
        if isinstance(field.declared, FieldSpec) and (
            convert := field.declared.option("converter")
        ):
            value = vm.call(convert, Call(call.span, [value]))
        vm.store.put(instance.fields, field.name, value)
    return fields


def _construct(vm: Interpreter, instance: Instance, call: Call) -> None:
    fields = _fill(vm, instance, call)
    if instance.cls.library_bases(vm):
        # The library's base is a dataclass too, whose defaults the project's class may replace.
        keywords = {**call.keywords, **{f.name: instance.fields[f.name] for f in fields}}
        instance.initialise_base(
            vm, Call(call.span, [], keywords, call.sites, False, call.more_keywords)
        )
    passed_on = [instance.fields[f.name] for f in fields if "initvar" in f.type_words()]
    for name in ("__post_init__", "__attrs_post_init__"):
        if hook := instance.method(vm, name, call.span):
            vm.call(hook, Call(call.span, passed_on))


@intrinsic(*_DECORATORS)
def _dataclass(vm: Interpreter, call: Call) -> Obj:
    if not call.args:
        return Native(_dataclass)
    if isinstance(call.args[0], Class):
        call.args[0].constructor = _construct
    return call.args[0]


@intrinsic("dataclasses.field", "attr.ib", "attr.attrib", "attr.field", "attrs.field")
def field_spec(vm: Interpreter, call: Call) -> Obj:
    return FieldSpec(call, call.get(0, "default"))


@intrinsic("attr.Factory", "attrs.Factory")
def _factory(vm: Interpreter, call: Call) -> Obj:
    return Factory(call.arg(0))


@intrinsic_value("dataclasses.MISSING")
def _missing(vm: Interpreter, span: Span) -> Obj:
    return Mandatory("it has no default")


def as_dictionary(vm: Interpreter, value: Obj, depth: int = 0) -> Obj:
    """A record, and the records in it, as dictionaries."""
    if not isinstance(value, Instance) or not is_record(vm, value.cls) or depth > _DEEPEST_RECORD:
        return value if depth else UNKNOWN
    span = vm.span(value.cls.node.at)
    names = [field.name for field in record_fields(vm, value.cls)]
    made = Dictionary(
        vm, {n: as_dictionary(vm, vm.attribute(value, n, span), depth + 1) for n in names}
    )
    if value.cls.library_bases(vm) and not isinstance(value.base, RecordMethods):
        made.entries[OTHER_KEYS] = Unknown("a library's class may hold other fields")
    return made


class RecordMethods(Object):
    """The library part of a record whose base class adds methods and no fields."""


@intrinsic("dataclasses.asdict", "attr.asdict", "attrs.asdict")
def _asdict(vm: Interpreter, call: Call) -> Obj:
    return as_dictionary(vm, call.arg(0))


@intrinsic("dataclasses.replace", "attr.evolve", "attrs.evolve")
def _replace(vm: Interpreter, call: Call) -> Obj:
    old = call.arg(0)
    if not isinstance(old, Instance):
        return UNKNOWN
    names = (field.name for field in record_fields(vm, old.cls))
    kept = {} if call.more_keywords else {n: vm.attribute(old, n, call.span) for n in names}
    more = call.more_keywords or bool(old.cls.library_bases(vm))
    return vm.call(old.cls, Call(call.span, [], {**kept, **call.keywords}, call.sites, False, more))


@intrinsic("dataclasses.is_dataclass")
def _is_dataclass(vm: Interpreter, call: Call) -> Obj:
    value = call.arg(0)
    cls = value.cls if isinstance(value, Instance) else value
    if isinstance(cls, Class):
        return boolean(is_record(vm, cls) or (False if cls.is_closed(vm) else None))
    return boolean(False if isinstance(value, Const | Dictionary) else None)


@intrinsic("dataclasses.fields", "attr.fields", "attrs.fields")
def _fields(vm: Interpreter, call: Call) -> Obj:
    value = call.arg(0)
    cls = value.cls if isinstance(value, Instance) else value
    if not isinstance(cls, Class) or not cls.is_closed(vm):
        return UNKNOWN
    return sequence(vm, (described(vm, field) for field in record_fields(vm, cls)), "tuple")


@class_attribute("__dataclass_fields__")
def _fields_by_name(vm: Interpreter, cls: Class) -> Obj | None:
    if not cls.is_closed(vm):
        return UNKNOWN
    if not is_record(vm, cls):
        return None
    return Dictionary(vm, {field.name: described(vm, field) for field in record_fields(vm, cls)})


def described(vm: Interpreter, field: Field) -> Obj:
    """A `dataclasses.Field`, from which projects build parsers of their own."""
    spec = field.declared if isinstance(field.declared, FieldSpec) else None
    missing = Mandatory("it has no default")
    factory = spec and spec.option("default_factory")
    with vm.entering(field.frame):
        annotation = vm.evaluate(field.annotation) if field.annotation else UNKNOWN
    entries: dict[str, Obj] = {
        "name": Const(field.name),
        "type": annotation,
        "default": (None if factory else field.default(vm)) or missing,
        "default_factory": factory or missing,
        "metadata": (spec and spec.option("metadata")) or Dictionary(vm),
        "init": boolean(_takes_argument(field)),
    }
    return Dictionary(vm, entries, attributes=True)


class _NamedTuple(RecordMethods):
    def __init__(self, vm: Interpreter, entries: dict[str, Obj]) -> None:
        self.entries = entries
        self.values = sequence(vm, entries.values(), "tuple")

    def describe(self) -> str:
        return "a named tuple"

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "_asdict":
            return Native(lambda vm, call: Dictionary(vm, self.entries))
        if name == "_replace":
            return Native(self._replaced)
        if name == "_fields":
            return sequence(vm, map(Const, self.entries), "tuple")
        return self.entries.get(name)

    def with_values(self, vm: Interpreter, change: Callable[[Obj], Obj]) -> _NamedTuple:
        return _NamedTuple(vm, {name: change(value) for name, value in self.entries.items()})

    def _replaced(self, vm: Interpreter, call: Call) -> Obj:
        return _NamedTuple(vm, {name: call.arg(None, name, v) for name, v in self.entries.items()})

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        return self.values.item(vm, key, span)

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        return self.values.iterate(vm, span)

    def parts(self) -> list[Obj]:
        return [self.values]


@base_constructor(*NAMED_TUPLES)
def _construct_named_tuple(vm: Interpreter, instance: Instance, call: Call) -> None:
    fields = _fill(vm, instance, call)
    instance.base = _NamedTuple(vm, {field.name: instance.fields[field.name] for field in fields})


@intrinsic("collections.namedtuple")
def _namedtuple(vm: Interpreter, call: Call) -> Obj:
    given = call.arg(1, "field_names")
    seen = vm.iterate(given, call.span)
    names = (string(given) or "").replace(",", " ").split()
    names = names or [string(name) or "" for name in seen.samples if seen.exact]
    if not names or not all(names):
        return UNKNOWN
    listed = exact_items(call.get(None, "defaults")) or ()
    defaults = dict(zip(reversed(names), reversed(listed), strict=False))

    def make(vm: Interpreter, call: Call) -> Obj:
        entries = {n: call.arg(i, n, defaults.get(n, UNKNOWN)) for i, n in enumerate(names)}
        return _NamedTuple(vm, entries)

    return Native(make)
