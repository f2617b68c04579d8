"""Abseil's flags, TensorFlow's aliases for them, and ml_collections' config flags."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown
from perflint.trace.python.frameworks.config.loaders import path_in
from perflint.trace.python.frameworks.options.command_line import (
    UNREAD,
    Scanned,
    Words,
    command_line,
    flag_default,
    scan,
)
from perflint.trace.python.frameworks.options.fields import converted, named
from perflint.trace.python.frameworks.options.trees import mapping_of, set_path
from perflint.trace.python.machine.objects import NONE, Call, Native, Obj, Object, string
from perflint.trace.python.machine.registry import intrinsic, intrinsic_value
from perflint.trace.python.semantics.containers import sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_TENSORFLOW = ("tensorflow", "tensorflow.compat.v1")
_HOMES = ("absl.flags", *(f"{tf}.{home}" for tf in _TENSORFLOW for home in ("flags", "app.flags")))
_KINDS = {
    **{"integer": "int", "float": "float", "bool": "bool", "boolean": "bool"},
    **{"string": "str", "enum": "str", "list": "list", "spaceseplist": "list"},
    **{"multi_string": "list", "multi_integer": "list", "multi_float": "list"},
}


class _FlagValues(Object):
    """Each flag is parsed when it is first read, so it does not matter who parses or when."""

    def __init__(self, vm: Interpreter) -> None:
        self.kinds: dict[str, str] = {}
        self.defaults: dict[str, Obj] = {}
        self.values = vm.store.slots()
        self.values.born = 0  # assignments are undone with their branch, wherever this was made
        self._parsed: dict[str, Obj] = {}

    def describe(self) -> str:
        return "FLAGS"

    def line(self, vm: Interpreter) -> Scanned:
        def most_values(name: str) -> int:
            return int(
                "bool" not in (self.kinds.get(name), self.kinds.get(name.removeprefix("no")))
            )

        line = scan(command_line(vm), most_values)
        return line._replace(is_open=line.is_open or any(f.name == "flagfile" for f in line.flags))

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in self.values:
            assigned: Obj = self.values[name]
            return assigned
        if name == "set_default":
            return Native(self._set_default)
        if name in self.kinds and name not in self._parsed:
            self._parsed[name] = self._parse(vm, name, span)
        return self._parsed.get(name) or Unknown(f"--{name} was not seen to be defined")

    def set_attribute(self, vm: Interpreter, name: str, value: Obj, span: Span) -> None:
        if name not in self.values:
            self.values[name] = self.attribute(vm, name, span)
        vm.store.put(self.values, name, value)

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        return _Holder(string(key) or "")

    def _set_default(self, vm: Interpreter, call: Call) -> Obj:
        if name := string(call.arg(0, "name")):
            self.defaults[name] = call.arg(1, "value")
            self._parsed.pop(name, None)
        return NONE

    def _parse(self, vm: Interpreter, name: str, span: Span) -> Obj:
        line, kind, value = self.line(vm), self.kinds[name], self.defaults[name]
        given = [flag for flag in line.flags if flag.name in (name, f"no{name}")]
        if given:
            value = (
                given[-1].values[0]
                if given[-1].values
                else given[-1].switched(given[-1].name == name)
            )
        elif line.is_open:
            return Unknown(UNREAD)
        elif not isinstance(value, Object):
            value = flag_default(vm, f"--{name}", named(value, f"--{name}"))
        if kind == "config":
            return _config(vm, value, line, name, span)
        if kind == "list" and isinstance(value, Const) and value.value is not None:
            return Unknown(f"the items of --{name} are not followed")
        return value if isinstance(value, Object) else converted(value, {kind})


def _config(vm: Interpreter, value: Obj, line: Scanned, name: str, span: Span) -> Obj:
    """`get_config()` of a file spelt `path.py` or `path.py:argument`, with `--name.key` applied."""
    if not isinstance(value, Object):
        spelt, colon, argument = (string(value) or "").partition(":")
        path = path_in(vm, Const(spelt))
        if path is None or not vm.files.is_file(path):
            return Unknown(f"the file that --{name} names was not found")
        module = vm.importer.load(path, "config")
        value = vm.call_method(module, "get_config", Call(span, [Const(argument)] if colon else []))
    for flag in line.flags:
        head, *keys = flag.name.split(".")
        if head == name and keys and (config := mapping_of(value)):
            given = Words(flag.values, span).as_written(vm) if flag.values else flag.switched()
            set_path(vm, config, keys, given)
    return value


class _Holder(Object):
    def __init__(self, name: str) -> None:
        self.name = name

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return _flags(vm, span).attribute(vm, self.name, span) if name == "value" else UNKNOWN

    def set_attribute(self, vm: Interpreter, name: str, value: Obj, span: Span) -> None:
        if name == "value":
            _flags(vm, span).set_attribute(vm, self.name, value, span)


@dataclass(slots=True)
class _Defined:
    flags: _FlagValues | None = None


def _flags(vm: Interpreter, span: Span) -> _FlagValues:
    defined = vm.state(_Defined)
    if defined.flags is None:
        defined.flags = _FlagValues(vm)
    return defined.flags


intrinsic_value(*(f"{home}.FLAGS" for home in _HOMES))(_flags)


def _define(kind: str, vm: Interpreter, call: Call) -> Obj:
    flags, name = _flags(vm, call.span), string(call.arg(0, "name")) or ""
    flags.kinds[name] = kind
    flags.defaults[name] = call.arg(1, "default", call.keywords.get("config", NONE))
    return _Holder(name)


for _suffix, _kind in _KINDS.items():
    intrinsic(*(f"{home}.DEFINE_{_suffix}" for home in _HOMES))(partial(_define, _kind))
intrinsic(
    *(
        f"ml_collections.{home}.DEFINE_config_{source}"
        for home in ("config_flags", "config_flags.config_flags")
        for source in ("file", "dict")
    )
)(partial(_define, "config"))


@intrinsic("absl.app.run", *(f"{tf}.app.run" for tf in _TENSORFLOW))
def _run(vm: Interpreter, call: Call) -> Obj:
    main = call.get(0, "main") or vm.attribute(vm.frame.module, "main", call.span)
    if parser := call.get(2, "flags_parser"):
        argv = vm.call(parser, Call(call.span, [vm.importer.resolve("sys.argv", call.span)]))
    else:
        argv = sequence(vm, (*vm.command.argv[:1], *_flags(vm, call.span).line(vm).positionals))
    return vm.call(main, Call(call.span, [argv]))
