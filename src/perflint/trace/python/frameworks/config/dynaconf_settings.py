"""Dynaconf: settings files merged in order, under variables that have a prefix."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Value, number_of
from perflint.trace.python.frameworks.config.loaders import path_in, read_file
from perflint.trace.python.frameworks.options.trees import mapping_of
from perflint.trace.python.machine.objects import NONE, Call, Native, Obj, Object, string, truth
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.containers import Dictionary, exact_items

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_FOLLOWED = {"settings_files", "settings_file", "envvar_prefix", "environments", "env"}


class _Settings(Object):
    """Names match in any case. A later layer replaces a whole top-level key."""

    def __init__(self, layers: list[Dictionary], variables: dict[str, Value], prefix: str) -> None:
        self.layers, self.variables, self.prefix = layers, variables, prefix
        self.changed = False

    def find(self, name: str) -> Obj | None:
        variable = f"{self.prefix}{name.upper()}"
        if self.changed:
            return UNKNOWN
        if (given := self.variables.get(variable)) is not None:
            number = number_of(given)
            return UNKNOWN if number is None else Const(number, given.origin)
        for layer in reversed(self.layers):
            for key, value in layer.known().items():
                if str(key).lower() != name.lower():
                    continue
                if table := mapping_of(value):
                    return _Settings([table], self.variables, f"{variable}__")
                return UNKNOWN if (string(value) or "").startswith("@") else value
        return None

    def _get(self, vm: Interpreter, call: Call) -> Obj:
        found: Obj | None = self
        for part in (string(call.arg(0, "key")) or "").split("."):
            found = found.find(part) if part and isinstance(found, _Settings) else UNKNOWN
        return found or call.arg(1, "default", NONE)

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name in ("get", "as_int"):
            return Native(self._get)
        found = self.find(name)
        # Any other method, such as `set` or `setenv`, may change every value.
        self.changed |= found is None
        return found or UNKNOWN

    def set_attribute(self, vm: Interpreter, name: str, value: Obj, span: Span) -> None:
        self.changed = True

    def set_item(self, vm: Interpreter, key: Obj, value: Obj, span: Span) -> None:
        self.changed = True

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        return self._get(vm, Call(span, [key, UNKNOWN]))


@intrinsic("dynaconf.Dynaconf")
def _dynaconf(vm: Interpreter, call: Call) -> Obj:
    env, named = vm.process.env, call.get(None, "settings_files") or call.arg(None, "settings_file")
    prefix = string(call.arg(None, "envvar_prefix", Const("DYNACONF")))
    switches = {name for name in env.variables if name.endswith("_FOR_DYNACONF")}
    unfollowed = call.keywords.keys() - _FOLLOWED or switches - {"ENV_FOR_DYNACONF"}
    if unfollowed or call.more_keywords or env.opened_by or not prefix:
        return UNKNOWN
    layers = _layers(vm, call, exact_items(named) or (named,))
    variables = {name: setting.value for name, setting in env.variables.items()}
    return UNKNOWN if layers is None else _Settings(layers, variables, f"{prefix}_")


def _layers(vm: Interpreter, call: Call, names: tuple[Obj, ...]) -> list[Dictionary] | None:
    """The tables in the order in which they apply. None if any is in doubt."""
    paths = [path_in(vm, name) or "" for name in names]
    present = [path for path in paths if vm.files.is_file(path)]
    local = [".local".join(os.path.splitext(path)) for path in present]
    present += filter(vm.files.is_file, local)
    read = [mapping_of(read_file(vm, path, path.rpartition(".")[2])) for path in present]
    tables = [table for table in read if table is not None]
    if not all(paths) or not tables or len(tables) < len(read):
        return None
    if truth(call.arg(None, "environments", NONE)) is False:
        return tables
    chosen = call.get(None, "env") or vm.process.env.get("ENV_FOR_DYNACONF") or Const("development")
    if (name := string(chosen)) is None:
        return None
    sections = ("default", name.lower(), "global")
    found = (mapping_of(table.known().get(each)) for table in tables for each in sections)
    return [table for table in found if table is not None]
