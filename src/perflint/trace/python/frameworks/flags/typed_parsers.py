"""Parsers that derive flags from types: tyro, draccus, simple_parsing, jsonargparse, Fire and
Hugging Face's HfArgumentParser."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, Value, text_of
from perflint.trace.python.frameworks.config.loaders import loaded
from perflint.trace.python.frameworks.options.argparse_flags import Parser
from perflint.trace.python.frameworks.options.binding import Binder
from perflint.trace.python.frameworks.options.command_line import (
    MANY,
    Scanned,
    Words,
    command_line,
    scan,
    settings_of,
)
from perflint.trace.python.frameworks.options.fields import FieldSpec, is_record, parameters
from perflint.trace.python.frameworks.options.trees import mapping_of, merge_into
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Native,
    Obj,
    Object,
    is_none,
    string,
    truth,
)
from perflint.trace.python.machine.registry import base_constructor, intrinsic
from perflint.trace.python.semantics.classes import Class, Instance
from perflint.trace.python.semantics.containers import OTHER_KEYS, Dictionary, exact_items, sequence
from perflint.trace.python.semantics.functions import Bound, Function, Wrapped, underlying
from perflint.trace.python.semantics.imports import Module

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_DEEPEST_COMMAND = 4


def file_settings(vm: Interpreter, *paths: Obj) -> Dictionary:
    settings = Dictionary(vm)
    for path in paths:
        if not is_none(path):
            merge_into(vm, settings, loaded(vm, path, "", is_path=True))
    return settings


def with_files(vm: Interpreter, line: Scanned, flag: str, default: Obj, span: Span) -> Dictionary:
    """Flags over the files that one of them names."""
    named = [value for given in line.flags if given.key == flag for value in given.values]
    others = line._replace(flags=[given for given in line.flags if given.key != flag])
    defaults = exact_items(default) or (default,)
    return settings_of(vm, others, span, file_settings(vm, *(named or defaults)))


def _scanned(vm: Interpreter, words: Obj) -> Scanned:
    return scan(command_line(vm, words), lambda name: MANY)


def _by_position(
    vm: Interpreter, target: Obj, settings: Dictionary, words: list[Value], span: Span
) -> None:
    free = (f.name for f in parameters(vm, target) if f.name not in settings.entries)
    settings.entries.update({name: Words([w], span) for name, w in zip(free, words, strict=False)})


@intrinsic("tyro.cli", "dcargs.cli")
def _tyro(vm: Interpreter, call: Call) -> Obj:
    line, target = _scanned(vm, call.arg(None, "args", NONE)), call.arg(0, "f")
    settings = settings_of(vm, line, call.span)
    if line.positionals:
        # A subcommand such as `data:large` picks other defaults.
        settings.entries[OTHER_KEYS] = Unknown("a positional argument or subcommand may set it")
    fields = parameters(vm, target)
    if len(fields) == 1 and fields[0].name not in settings.entries and fields[0].classes(vm):
        settings = Dictionary(vm, {fields[0].name: settings})
    made = Binder(vm, call.span).build(target, settings, call.get(None, "default"))
    with_rest = truth(call.get(None, "return_unknown_args"))
    return sequence(vm, (made, UNKNOWN), "tuple") if with_rest else made


@intrinsic("draccus.parse", "pyrallis.parse")
def _draccus(vm: Interpreter, call: Call) -> Obj:
    line = _scanned(vm, call.arg(2, "args", NONE))
    settings = with_files(vm, line, "config_path", call.arg(1, "config_path", NONE), call.span)
    return Binder(vm, call.span).build(call.arg(0, "config_class"), settings)


@intrinsic("draccus.wrap", "pyrallis.wrap")
def _draccus_wrap(vm: Interpreter, decorator: Call) -> Obj:
    def around(vm: Interpreter, function: Obj, call: Call) -> Obj:
        classes = [cls for field in parameters(vm, function)[:1] for cls in field.classes(vm)]
        if call.args or not classes:
            return vm.call(function, call)
        config = _draccus(vm, Call(call.span, [classes[0], decorator.arg(0, "config_path", NONE)]))
        return vm.call(function, call.with_first(config))

    return Native(lambda vm, call: Wrapped(call.arg(0), around))


@intrinsic("draccus.load", "pyrallis.load")
def _draccus_load(vm: Interpreter, call: Call) -> Obj:
    return Binder(vm, call.span, False).build(call.arg(0), file_settings(vm, call.arg(1)))


@intrinsic("dacite.from_dict", "draccus.decode", "cattrs.structure")
def _from_dictionary(vm: Interpreter, call: Call) -> Obj:
    given = [call.arg(0, "data_class"), call.arg(1, "data")]
    cls, data = given if isinstance(given[0], Class) else given[::-1]
    settings = mapping_of(data)
    return UNKNOWN if settings is None else Binder(vm, call.span, False).build(cls, settings)


@intrinsic(
    "simple_parsing.field", "simple_parsing.helpers.field", "draccus.field", "pyrallis.field"
)
@intrinsic("transformers.hf_argparser.HfArg")
def _field(vm: Interpreter, call: Call) -> Obj:
    return FieldSpec(call, call.get(0, "default"))


def spread_flat(vm: Interpreter, cls: Obj, flat: Dictionary, depth: int = 0) -> Dictionary:
    """simple_parsing names a nested field by its own name wherever that is unique."""
    settings = Dictionary(vm)
    for field in parameters(vm, cls):
        nested = [inner for inner in field.classes(vm) if is_record(vm, inner)]
        given = flat.get(Const(field.name))
        if nested and depth < _DEEPEST_COMMAND and (given is None or mapping_of(given)):
            inner = spread_flat(vm, nested[0], flat, depth + 1)
            merge_into(vm, inner, given or NONE)
            given = inner
        if given is not None:
            settings.entries[field.name] = given
    return settings


def parse_flat(vm: Interpreter, cls: Obj, words: Obj, call: Call, dest: str = "") -> Obj:
    default_file = call.arg(None, "config_path", NONE)
    flat = with_files(vm, _scanned(vm, words), "config_path", default_file, call.span)
    settings = spread_flat(vm, cls, flat)
    merge_into(vm, settings, flat.entries.get(dest, NONE))
    return Binder(vm, call.span).build(cls, settings, call.get(None, "default"))


@intrinsic("simple_parsing.parse")
def _simple_parse(vm: Interpreter, call: Call) -> Obj:
    return parse_flat(vm, call.arg(0, "config_class"), call.arg(None, "args", NONE), call)


class _RecordParser(Parser):
    """simple_parsing's parser, which adds whole dataclasses to argparse."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.made_by = call
        self.records: list[Call] = []

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return (
            Native(self._add_record)
            if name == "add_arguments"
            else super().attribute(vm, name, span)
        )

    def _add_record(self, vm: Interpreter, call: Call) -> Obj:
        self.records.append(call)
        return NONE

    def parse(self, vm: Interpreter, call: Call) -> tuple[Obj, Obj]:
        namespace, rest = super().parse(vm, call)
        for record in self.records:
            dest = string(record.get(1, "dest")) or ""
            options = Call(record.span, [], {**self.made_by.keywords, **record.keywords})
            made = parse_flat(vm, record.arg(0), call.arg(0, "args", NONE), options, dest)
            if isinstance(namespace, Dictionary):
                namespace.put(vm, dest, made)
        return namespace, rest


@intrinsic("simple_parsing.ArgumentParser")
def _record_parser(vm: Interpreter, call: Call) -> Obj:
    return _RecordParser(call)


class _FileParser(Parser):
    """configargparse's parser, in which a flag may name a file of defaults."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.default_files = exact_items(call.keywords.get("default_config_files")) or ()

    def parse(self, vm: Interpreter, call: Call) -> tuple[Obj, Obj]:
        paths = list(self.default_files)
        for flag in self.flags:
            if truth(flag.declared.keywords.get("is_config_file")):
                line = _scanned(vm, call.arg(0, "args", NONE))
                spellings = [name.lstrip("-") for name in flag.names]
                given = [f.values[0] for f in line.flags if f.name in spellings and f.values]
                paths += given or [flag.default or NONE]
        defaults = Call(call.span)
        for path in paths:
            if not is_none(path):
                syntax = "yaml" if (string(path) or "").endswith((".yaml", ".yml")) else "flags"
                defaults.spread_keywords(vm, loaded(vm, path, syntax, is_path=True))
        defaults.keywords = {key.replace("-", "_"): v for key, v in defaults.keywords.items()}
        vm.call_method(self, "set_defaults", defaults)
        return super().parse(vm, call)


@intrinsic("configargparse.ArgumentParser", "configargparse.ArgParser")
def _file_parser(vm: Interpreter, call: Call) -> Obj:
    return _FileParser(call)


def _members(vm: Interpreter, component: Obj, span: Span) -> dict[str, Obj]:
    """The subcommands of an object, a module, a dictionary or a list of functions."""
    if mapping := mapping_of(component):
        return {str(name): member for name, member in mapping.known().items()}
    if items := exact_items(component):
        return {string(vm.attribute(item, "__name__", span)) or "": item for item in items}
    if isinstance(component, Module):
        own = component.scope.names.items()
        return {n: f for n, f in own if isinstance(f, Function) and f.module is component}
    if isinstance(component, Instance):
        classes = [cls for cls in component.cls.lineage(vm) if isinstance(cls, Class)]
        methods = {n: underlying(m) for cls in classes for n, m in cls.scope.names.items()}
        names = [n for n, m in methods.items() if m and m.binding != "property" and n[0] != "_"]
        return {name: vm.attribute(component, name, span) for name in names}
    return {}


def _dispatch(
    vm: Interpreter,
    component: Obj,
    settings: Dictionary,
    words: list[Value],
    span: Span,
    depth: int = 0,
) -> Obj:
    """With no subcommand named, any of them may run."""
    binder = Binder(vm, span)
    if isinstance(component, Function | Bound | Wrapped):
        _by_position(vm, component, settings := Dictionary(vm, settings.entries), words, span)
        return binder.build(component, settings)
    if isinstance(component, Class):
        component = binder.build(component, settings)
    members = _members(vm, component, span) if depth < _DEEPEST_COMMAND else {}
    chosen = (text_of(words[0]) or "").replace("-", "_") if words else ""
    options = [members[chosen]] if chosen in members else [] if chosen else list(members.values())
    if inner := mapping_of(settings.entries.get(chosen)):
        merge_into(vm, settings, inner)

    def run(member: Obj) -> Obj:
        return _dispatch(vm, member, settings, words[1:], span, depth + 1)

    return vm.branch_over(options, run) if options else component


def _component(vm: Interpreter, call: Call, name: str) -> Obj:
    component = call.arg(0, name, NONE)
    return vm.frame.module if is_none(component) else component


@intrinsic("fire.Fire", "fire.core.Fire")
def _fire(vm: Interpreter, call: Call) -> Obj:
    line = scan(command_line(vm, call.arg(1, "command", NONE)), lambda name: 1)
    settings = settings_of(vm, line, call.span)
    return _dispatch(vm, _component(vm, call, "component"), settings, line.positionals, call.span)


@intrinsic("jsonargparse.CLI", "jsonargparse.auto_cli")
def _jsonargparse(vm: Interpreter, call: Call) -> Obj:
    line = scan(command_line(vm, call.arg(1, "args", NONE)), lambda name: 1)
    defaults = call.arg(None, "default_config_files", NONE)
    settings = with_files(vm, line, "config", defaults, call.span)
    return _dispatch(vm, _component(vm, call, "components"), settings, line.positionals, call.span)


class _DataclassParser(Object):
    """HfArgumentParser: one flat set of flags, shared out among several dataclasses."""

    def __init__(self, classes: Obj) -> None:
        self.classes = exact_items(classes) or (classes,)

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("parse_args_into_dataclasses", "parse_args_and_config"):
            return Native(lambda vm, call: self._from_flags(vm, call, name.endswith("config")))
        if name in ("parse_json_file", "parse_yaml_file"):
            given = name.removeprefix("parse_")
            return Native(lambda vm, c: self._built(vm, file_settings(vm, c.arg(0, given)), c.span))
        return Native(self._from_dictionary) if name == "parse_dict" else UNKNOWN

    def _from_dictionary(self, vm: Interpreter, call: Call) -> Obj:
        settings = Dictionary(vm)
        merge_into(vm, settings, call.arg(0, "args"))
        return self._built(vm, settings, call.span)

    def _from_flags(self, vm: Interpreter, call: Call, with_config: bool) -> Obj:
        line = _scanned(vm, call.arg(0, "args", NONE))
        settings = with_files(vm, line, "config" if with_config else "", NONE, call.span)
        remaining = truth(call.get(1, "return_remaining_strings"))
        return self._built(vm, settings, call.span, *([UNKNOWN] if remaining else []))

    def _built(self, vm: Interpreter, settings: Dictionary, span: Span, *more: Obj) -> Obj:
        binder = Binder(vm, span)
        return sequence(
            vm, (*(binder.build(cls, settings) for cls in self.classes), *more), "tuple"
        )


_HF_PARSERS = (
    "transformers.HfArgumentParser",
    "transformers.hf_argparser.HfArgumentParser",
    "trl.TrlParser",
)


@intrinsic(*_HF_PARSERS)
def _hf_parser(vm: Interpreter, call: Call) -> Obj:
    return _DataclassParser(call.arg(0, "dataclass_types"))


@base_constructor(*_HF_PARSERS)
def _extend_hf_parser(vm: Interpreter, instance: Instance, call: Call) -> None:
    instance.base = _DataclassParser(call.arg(0, "dataclass_types"))
