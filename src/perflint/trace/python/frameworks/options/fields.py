"""The typed fields of a record class, and the parameters of a function, seen alike."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import Const, OneOf, Unknown, Value, labelled, number_of, with_origin
from perflint.trace.python.frameworks.options.trees import Mandatory, mapping_of
from perflint.trace.python.machine.frames import Frame
from perflint.trace.python.machine.objects import Call, Obj, Object, string
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.classes import Class, Instance
from perflint.trace.python.semantics.containers import Dictionary, Sequence
from perflint.trace.python.semantics.functions import Bound, Function, underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

NAMED_TUPLES = ("typing.NamedTuple", "typing_extensions.NamedTuple")
MODELS = ("pydantic.BaseModel", "pydantic.main.BaseModel", "pydantic.v1.BaseModel")
SETTINGS = ("pydantic_settings.BaseSettings", "pydantic.BaseSettings", "pydantic.v1.BaseSettings")
_TRUE_WORDS = ("1", "true", "t", "yes", "y", "on")
_NUMBERS = {"int", "float", "positiveint", "nonnegativeint", "conint"}
_COLLECTIONS = {"list", "tuple", "set", "sequence"}


class FieldSpec(Object):
    """What `field(...)`, `Field(...)` or `Option(...)` says about a field."""

    def __init__(self, call: Call, default: Obj | None, spellings: tuple[str, ...] = ()) -> None:
        self.call_site = call
        # `...` marks a required field, and is the one unknown that has no origin and no reason.
        self.default = None if default == Unknown() else default
        self.spellings = spellings  # the field's other names, as flags or aliases
        self.positional = False

    def option(self, name: str) -> Obj | None:
        return self.call_site.keywords.get(name)


@dataclass(slots=True)
class Field:
    name: str
    annotation: syntax.Expr | None
    frame: Frame  # where the annotation's names mean something
    declared: Obj | None  # a default, or a FieldSpec
    span: Span

    def spec(self, vm: Interpreter) -> FieldSpec | None:
        """From the default, or from `Annotated[int, Option(...)]`."""
        if isinstance(self.declared, FieldSpec):
            return self.declared
        node = self.annotation
        if isinstance(node, syntax.Subscript) and isinstance(node.key, syntax.Display):
            with vm.entering(self.frame):
                notes = [vm.evaluate(n) for n in node.key.items[1:] if isinstance(n, syntax.Call)]
            return next((note for note in notes if isinstance(note, FieldSpec)), None)
        return None

    def default(self, vm: Interpreter) -> Obj | None:
        value = self.declared
        if isinstance(value, FieldSpec):
            factory = value.option("default_factory") or value.option("factory")
            value = vm.call(factory, Call(value.call_site.span)) if factory else value.default
        if isinstance(value, Factory):
            value = vm.call(value.function, Call(self.span))
        if value is None or isinstance(value, Object):
            return value
        return named(value, self.name)

    def type_words(self) -> set[str]:
        """The names in the annotation, in lower case: "optional" and "int", say."""
        words = set()
        for node in queries.walk(self.annotation) if self.annotation else ():
            if isinstance(node, syntax.Name | syntax.Attribute):
                words.add(node.name.lower())
            elif isinstance(node, syntax.Literal) and node is self.annotation:
                words.add(str(node.value).lower())
        return words

    def is_switch(self) -> bool:
        words = self.type_words()
        default = self.declared.default if isinstance(self.declared, FieldSpec) else self.declared
        return (
            "bool" in words if words else isinstance(default, Const) and type(default.value) is bool
        )

    def is_collection(self) -> bool:
        return bool(self.type_words() & _COLLECTIONS)

    def classes(self, vm: Interpreter) -> list[Class]:
        """The project's classes that the annotation names, outside any collection."""
        if self.annotation is None or self.type_words() & {*_COLLECTIONS, "dict", "type"}:
            return []
        nodes = [self.annotation]
        if isinstance(self.annotation, syntax.Literal):
            nodes = [syntax.Name(self.annotation.at, str(self.annotation.value))]
        names = [n for n in queries.walk(nodes[0]) if isinstance(n, syntax.Name | syntax.Attribute)]
        with vm.entering(self.frame):
            found = [vm.evaluate(node) for node in sorted(names, key=lambda node: node.at)]
        return [cls for cls in found if isinstance(cls, Class)]

    def converted(self, vm: Interpreter, value: Obj) -> Obj:
        """Text as the type that the annotation asks for."""
        if isinstance(value, Sequence):
            items = tuple(self.converted(vm, item) for item in value.content.items)
            return Sequence(vm, value.content._replace(items=items), value.kind, value.origin)
        return value if isinstance(value, Object) else converted(value, self.type_words())


class Factory(Object):
    """attrs' way of giving a default factory."""

    def __init__(self, function: Obj) -> None:
        self.function = function


def named(default: Value, label: str) -> Value:
    """Label a default after its setting, and not after the keyword `default=` that passed it."""
    if default.origin.label == "default":
        return with_origin(default, default.origin._replace(label=label))
    return labelled(default, label)


def converted(value: Value, type_words: set[str]) -> Value:
    if isinstance(value, OneOf):
        options = (converted(option, type_words) for option in value.options)
        return OneOf(tuple(one for one in options if isinstance(one, Const)), value.origin)
    text = string(value)
    if text is None:
        return value
    if type_words & _NUMBERS and (number := number_of(value)) is not None:
        return Const(number, value.origin)
    if "bool" in type_words and "str" not in type_words:
        return Const(text.lower() in _TRUE_WORDS, value.origin)
    if text in ("None", "null") and "str" not in type_words:
        return Const(None, value.origin)
    return value


def is_record(vm: Interpreter, cls: Obj | None) -> bool:
    """Whether a class is made from its annotated fields."""
    if not isinstance(cls, Class):
        return False
    if any(base in (*NAMED_TUPLES, *MODELS, *SETTINGS) for base in cls.library_bases(vm)):
        return True
    return any(isinstance(each, Class) and each.constructor for each in cls.lineage(vm))


def record_fields(vm: Interpreter, cls: Class) -> list[Field]:
    fields: dict[str, Field] = {}
    for ancestor in reversed(cls.lineage(vm)):
        if not isinstance(ancestor, Class):
            continue
        frame = Frame(ancestor.module, ancestor.scope)
        for node in ancestor.node.body:
            target = node.targets[0] if isinstance(node, syntax.Assign) else None
            target = node.target if isinstance(node, syntax.Declare) else target
            if not isinstance(target, syntax.Name):
                continue
            name, span = target.name, Span(ancestor.module.path, *target.at)
            annotation = node.annotation if isinstance(node, syntax.Declare) else None
            field = Field(name, annotation, frame, ancestor.find(vm, name), span)
            is_field = annotation is not None or isinstance(field.declared, FieldSpec)
            if is_field and not field.type_words() & {"classvar", "kw_only"}:
                fields[name] = field
    return list(fields.values())


def parameters(vm: Interpreter, target: Obj) -> list[Field]:
    """What a function or a class takes by name."""
    skipped = len(target.given.args) if isinstance(target, Bound) else 0
    if isinstance(target, Class):
        own = target.find(vm, "__init__")
        if own is None or (is_record(vm, target) and "__init__" not in target.scope.names):
            return record_fields(vm, target)
        target, skipped = own, 1
    function = underlying(target)
    if function is None:
        return []
    taken = [p for p in function.node.parameters[skipped:] if p.kind in ("plain", "keyword")]
    return [_parameter(vm, function, parameter) for parameter in taken]


def _parameter(vm: Interpreter, function: Function, node: syntax.Parameter) -> Field:
    frame, span = Frame(function.module, function.scope), Span(function.module.path, *node.at)
    return Field(node.name, node.annotation, frame, function.default(vm, node), span)


def as_mapping(vm: Interpreter, value: Obj) -> Dictionary | None:
    """The entries of a mapping, the fields of a record, or the defaults of a record class."""
    if isinstance(value, Instance) and is_record(vm, value.cls):
        return Dictionary(vm, shared=value.fields)
    if isinstance(value, Class) and is_record(vm, value):
        return Dictionary(vm, {f.name: _schema_default(vm, f) for f in record_fields(vm, value)})
    return mapping_of(value)


def _schema_default(vm: Interpreter, field: Field) -> Obj:
    default = field.default(vm)
    if default is None:
        default = next((cls for cls in field.classes(vm) if is_record(vm, cls)), None)
    return default or Mandatory(f"`{field.name}` has no default and was not given")
