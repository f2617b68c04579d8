"""jsonargparse's ArgumentParser."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Unknown
from perflint.trace.python.frameworks.flags.typed_parsers import with_files
from perflint.trace.python.frameworks.options.argparse_flags import Flag, Parser
from perflint.trace.python.frameworks.options.binding import Binder
from perflint.trace.python.frameworks.options.command_line import command_line, scan
from perflint.trace.python.frameworks.options.fields import parameters
from perflint.trace.python.frameworks.options.trees import (
    AttributeDict,
    get_path,
    mapping_of,
    merge_into,
    set_path,
)
from perflint.trace.python.machine.objects import NONE, Call, Native, Obj, string
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.classes import Class

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class _NestedParser(Parser):
    """It has dotted flags, config files, and the parameters of whole classes."""

    def __init__(self, call: Call) -> None:
        super().__init__(call)
        self.default_files = call.arg(None, "default_config_files", NONE)
        self.signatures: list[Call] = []

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("add_class_arguments", "add_function_arguments", "add_dataclass_arguments"):
            return Native(self._add_signature)
        if name in ("instantiate_classes", "instantiate"):
            return Native(self._instantiate)
        if name in ("link_arguments", "add_subcommands"):
            self.doubt = f"`{name}` on line {span.line} may change it"
        return super().attribute(vm, name, span)

    def _add_signature(self, vm: Interpreter, call: Call) -> Obj:
        self.signatures.append(call)
        return NONE

    def parse(self, vm: Interpreter, call: Call) -> tuple[Obj, Obj]:
        if self.doubt or self.is_open:
            return Unknown(self.doubt or "some of its flags were not followed"), UNKNOWN
        settings = AttributeDict(vm)
        for added in self.signatures:
            for field in parameters(vm, added.arg(0)):
                set_path(vm, settings, [*_key_of(added), field.name], field.default(vm) or UNKNOWN)
        for dest, value in self._defaults(vm).items():
            set_path(vm, settings, dest.split("."), value)
        line = scan(command_line(vm, call.arg(0, "args", NONE)), lambda name: 1)
        dests = {name.lstrip("-"): flag.dest for flag in self.flags for name in flag.names}
        line = line._replace(flags=[f._replace(name=dests.get(f.name, f.name)) for f in line.flags])
        naming = next((flag.dest for flag in self.flags if _names_a_file(flag)), "")
        given = with_files(vm, line, naming, self.default_files, call.span)
        merge_into(vm, settings, Binder(vm, call.span).untyped(given))
        return settings, UNKNOWN

    def _instantiate(self, vm: Interpreter, call: Call) -> Obj:
        made = AttributeDict(vm)
        merge_into(vm, made, call.arg(0))
        for added in self.signatures:
            keys = _key_of(added)
            if (
                keys
                and isinstance(added.arg(0), Class)
                and (own := mapping_of(get_path(made, keys)))
            ):
                set_path(vm, made, keys, Binder(vm, call.span).build(added.arg(0), own))
        return made


def _key_of(added: Call) -> list[str]:
    key = string(added.get(1, "nested_key"))
    return key.split(".") if key else []


def _names_a_file(flag: Flag) -> bool:
    action = flag.declared.keywords.get("action")
    return flag.action == "config" or getattr(action, "name", "").endswith("ActionConfigFile")


@intrinsic("jsonargparse.ArgumentParser")
def _nested_parser(vm: Interpreter, call: Call) -> Obj:
    return _NestedParser(call)
