"""gin, whose files replace the defaults of the functions and classes that it is given."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from perflint.core.lines import Lines
from perflint.core.values import UNKNOWN, Const, Origin, Unknown
from perflint.trace.config.words import typed
from perflint.trace.python.frameworks.config.loaders import path_in
from perflint.trace.python.machine.objects import NONE, Call, Native, Obj, Object, is_none, string
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.classes import Class
from perflint.trace.python.semantics.containers import exact_items
from perflint.trace.python.semantics.functions import Wrapped, underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_DEEPEST_INCLUDE = 4
_STATEMENT = re.compile(
    r"""^(?:include[ \t]+["'](?P<file>[^"'\n]+)"""
    r"""|(?P<key>[\w./]++)[ \t]*=[ \t]*(?P<value>[^\s#]*))""",
    re.MULTILINE,
)
_PLAIN = re.compile(r"""-?[\d.]+|True|False|None|'[^']*'|"[^"]*"|%[\w.]+""")


@dataclass(slots=True)
class _Gin:
    bindings: dict[str, Obj] = field(default_factory=dict)
    has_unread: bool = False


def _bind(vm: Interpreter, key: str, value: Obj) -> None:
    """A binding within a scope holds only for some calls, so it makes the value unknown."""
    name = ".".join(key.rpartition("/")[2].split(".")[-2:])
    bound = Unknown("gin binds it within a scope") if "/" in key else value
    vm.state(_Gin).bindings[name] = bound


def _read_text(vm: Interpreter, text: str, path: str = "", depth: int = 0) -> None:
    lines = Lines(path, text)
    for found in _STATEMENT.finditer(text):
        if found["file"]:
            _read_file(vm, Const(found["file"]), depth + 1)
            continue
        span = lines.span(*found.span("value")) if path else None
        origin = Origin(span, found["key"], editable=span is not None)
        is_plain = _PLAIN.fullmatch(found["value"])
        _bind(vm, found["key"], typed(Const(found["value"], origin)) if is_plain else UNKNOWN)


def _read_file(vm: Interpreter, name: Obj, depth: int = 0) -> None:
    path = path_in(vm, name)
    text = vm.files.parse(path, _text) if path and vm.files.is_file(path) else None
    if path is None or text is None or depth > _DEEPEST_INCLUDE:
        vm.state(_Gin).has_unread = True
    else:
        _read_text(vm, text, path, depth)


def _text(path: str, text: str) -> str:
    return text


def _each(given: Obj) -> tuple[Obj, ...]:
    items = () if is_none(given) else exact_items(given)
    return (given,) if items is None else tuple(items)


def _read_bindings(vm: Interpreter, given: Obj) -> None:
    for binding in map(string, _each(given)):
        if binding is None:
            vm.state(_Gin).has_unread = True
        else:
            _read_text(vm, re.sub(r"(?m)^[ \t]+", "", binding))


@intrinsic("gin.parse_config_file", "gin.parse_config_files_and_bindings")
def _parse_files(vm: Interpreter, call: Call) -> Obj:
    for name in _each(call.get(0, "config_files") or call.arg(0, "config_file", NONE)):
        _read_file(vm, name)
    _read_bindings(vm, call.arg(1, "bindings", NONE))
    return NONE


@intrinsic("gin.parse_config")
def _parse_config(vm: Interpreter, call: Call) -> Obj:
    _read_bindings(vm, call.arg(0, "bindings"))
    return NONE


@intrinsic("gin.bind_parameter")
def _bind_parameter(vm: Interpreter, call: Call) -> Obj:
    key = string(call.arg(0, "binding_key"))
    vm.state(_Gin).has_unread |= key is None
    _bind(vm, key or "", call.arg(1, "value"))
    return NONE


def _configured(function: Obj, name: str) -> Obj:
    def around(vm: Interpreter, function: Obj, call: Call) -> Obj:
        if vm.partial or vm.state(_Gin).has_unread:
            return vm.call(function, replace(call, more_keywords=True))
        bindings = vm.state(_Gin).bindings
        keywords = {
            key.partition(".")[2]: _resolved(value, bindings)
            for key, value in bindings.items()
            if key.startswith(f"{name}.")
        }
        return vm.call(function, replace(call, keywords={**keywords, **call.keywords}))

    return Wrapped(function, around)


def _resolved(value: Obj, bindings: dict[str, Obj]) -> Obj:
    macro = string(value) or ""
    return bindings.get(macro[1:], UNKNOWN) if macro.startswith("%") else value


@intrinsic("gin.configurable", "gin.external_configurable")
def _configurable(vm: Interpreter, call: Call) -> Obj:
    def wrap(target: Obj, name: str | None) -> Obj:
        if isinstance(target, Class):
            if own := target.find(vm, "__init__"):
                configured = _configured(own, name or target.node.name)
                target.set_attribute(vm, "__init__", configured, call.span)
            return target
        function = underlying(target)
        own_name = function.node.name if function else getattr(target, "name", "")
        return _configured(target, name or own_name.rpartition(".")[2])

    first = call.arg(0, "name_or_fn", NONE)
    if isinstance(first, Object):
        return wrap(first, string(call.get(1, "name")))
    return Native(lambda vm, inner: wrap(inner.arg(0), string(first)))
