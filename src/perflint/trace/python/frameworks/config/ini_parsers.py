"""configparser."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from perflint.core.values import UNKNOWN, Const, Unknown
from perflint.trace.python.frameworks.config.loaders import loaded
from perflint.trace.python.frameworks.options.fields import converted
from perflint.trace.python.frameworks.options.trees import (
    AttributeDict,
    Method,
    mapping_of,
    merge_into,
)
from perflint.trace.python.machine.objects import NONE, Call, Obj, boolean, scalar, string
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.containers import Dictionary, exact_items

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def _getter(kind: str) -> Method:
    def get(vm: Interpreter, node: _Sections, call: Call) -> Obj:
        section: Obj = node
        if node.parent is None:
            section, call = node.get(call.arg(0, "section")) or node.child(vm), call.without_first()
        if not isinstance(section, Dictionary):
            return scalar(section)
        found = section.get(call.arg(0, "option"), call.arg(1, "fallback", NONE))
        return converted(scalar(found), {kind})

    return get


def _read(vm: Interpreter, node: _Sections, call: Call) -> Obj:
    given = call.arg(0, "filenames")
    for path in exact_items(given) or (given,):
        merge_into(vm, node, loaded(vm, path, "ini", is_path=True))
    return UNKNOWN


def _set(vm: Interpreter, node: _Sections, call: Call) -> Obj:
    if section := mapping_of(node.get(call.arg(0, "section"))):
        section.set_item(vm, call.arg(1, "option"), call.arg(2, "value"), call.span)
    return NONE


def _has_option(vm: Interpreter, node: _Sections, call: Call) -> Obj:
    found = _getter("str")(vm, node, call)
    return boolean(found.value is not None if isinstance(found, Const) else None)


class _Sections(AttributeDict):
    """The parser, or with a parent, one of its sections."""

    methods: ClassVar[dict[str, Method]] = {
        **{"get": _getter("str"), "getint": _getter("int"), "getfloat": _getter("float")},
        **{"getboolean": _getter("bool"), "has_option": _has_option, "set": _set},
        **dict.fromkeys(("read", "read_file"), _read),
        **dict.fromkeys(("items", "sections", "options"), lambda vm, node, call: UNKNOWN),
    }

    def scalar(self, value: Obj) -> Obj:
        text = string(value) or ""
        if "%(" in text or "${" in text:
            return Unknown(f"{text[:60]} is interpolated", value.origin)
        return value

    def get(self, key: Obj, default: Obj | None = None) -> Obj | None:
        if self.parent is None or (name := string(key)) is None:
            return super().get(key, default)
        shared = mapping_of(self.parent.entries.get("DEFAULT"))
        key = Const(name.lower())
        return super().get(key, shared.entries.get(key.value, default) if shared else default)


@intrinsic("configparser.ConfigParser", "configparser.RawConfigParser")
def _parser(vm: Interpreter, call: Call) -> Obj:
    return _Sections(vm)
