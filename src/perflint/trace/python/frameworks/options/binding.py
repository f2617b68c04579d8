"""Calls a function or builds a record from a tree of settings, guided by its annotations."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import Const, Unknown
from perflint.trace.python.frameworks.options.command_line import Words, flag_default
from perflint.trace.python.frameworks.options.fields import Field, is_record, parameters
from perflint.trace.python.frameworks.options.trees import mapping_of
from perflint.trace.python.machine.objects import Call, Obj, Object, string
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.containers import Dictionary, Sequence, exact_items, sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_DEEPEST_RECORD = 8


def locate(vm: Interpreter, name: Obj, span: Span) -> Obj:
    """What a dotted name in a config refers to."""
    spelt = string(name)
    if spelt is None or not all(part.isidentifier() for part in spelt.split(".")):
        return name if isinstance(name, Object) else Unknown("the class to build is not known")
    module, _, member = spelt.rpartition(".")
    running = vm.importer.modules.get(vm.path)
    if running and module in ("__main__", os.path.basename(vm.path).removesuffix(".py")):
        return vm.attribute(running, member, span)
    return vm.importer.resolve(spelt, span)


class Binder:
    def __init__(self, vm: Interpreter, span: Span, are_flags: bool = True) -> None:
        self.vm, self.span = vm, span
        self.are_flags = are_flags  # so a default is one that the user could override
        self.depth = 0

    def build(self, target: Obj, given: Dictionary, base: Obj | None = None) -> Obj:
        return self.vm.call(target, self.arguments(target, given, base))

    def arguments(self, target: Obj, given: Dictionary, base: Obj | None = None) -> Call:
        """`base` is an instance whose fields stand in for the defaults."""
        call = Call(self.span, more_keywords=given.is_open)
        for field in parameters(self.vm, target):
            default = base.fields.get(field.name) if isinstance(base, Instance) else None
            call.keywords[field.name] = self.value(field, given.get(Const(field.name)), default)
        for name, value in given.known().items():
            if name not in call.keywords:
                call.keywords[str(name)] = self.untyped(value)
        return call

    def value(self, field: Field, given: Obj | None, default: Obj | None = None) -> Obj:
        vm, mapping = self.vm, mapping_of(given)
        if mapping is not None and "class_path" in mapping.entries:
            return self.untyped(mapping)
        if given is not None and mapping is None:
            return field.converted(vm, self._from_words(field, given))
        default = default or field.default(vm)
        if mapping is not None or default is None:
            records = [cls for cls in field.classes(vm) if is_record(vm, cls)]
            cls = default.cls if isinstance(default, Instance) else next(iter(records), None)
            if cls is not None and self.depth < _DEEPEST_RECORD:
                self.depth += 1
                made = self.build(cls, mapping or Dictionary(vm), default)
                self.depth -= 1
                return made
        if given is not None:
            return self.untyped(given)
        if default is None:
            return Unknown(f"`{field.name}` is required and was not given")
        return flag_default(vm, field.name, default) if self.are_flags else default

    def _from_words(self, field: Field, given: Obj) -> Obj:
        if not isinstance(given, Words):
            return self.untyped(given) if isinstance(given, Sequence) else given
        listed = given.as_written(self.vm)
        if field.is_collection():
            return listed if isinstance(listed, Sequence) else sequence(self.vm, given.values)
        return given.values[0] if given.values and field.type_words() == {"str"} else listed

    def untyped(self, value: Obj) -> Obj:
        """A value with no annotation to go by. jsonargparse builds what names a `class_path`."""
        vm = self.vm
        if isinstance(value, Words):
            return value.as_written(vm)
        if (items := exact_items(value)) is not None and any(map(mapping_of, items)):
            return sequence(vm, map(self.untyped, items))
        mapping = mapping_of(value)
        if mapping is None or self.depth >= _DEEPEST_RECORD:
            return value
        self.depth += 1
        try:
            if (path := mapping.entries.get("class_path")) is None:
                return Dictionary(vm, {key: self.untyped(v) for key, v in mapping.entries.items()})
            return self.build(
                locate(vm, self.untyped(path), self.span), init_arguments(vm, mapping)
            )
        finally:
            self.depth -= 1


def init_arguments(vm: Interpreter, described: Dictionary) -> Dictionary:
    """Those under `init_args`, and those that flags gave in the short form beside it."""
    nested = ("init_args", "dict_kwargs")
    given = Dictionary(vm)
    for name in nested:
        if name in described.entries:
            given.update(vm, described.entries[name], vm.span((1, 1, 1, 1)))
    given.entries.update(
        {k: v for k, v in described.entries.items() if k not in (*nested, "class_path")}
    )
    return given
