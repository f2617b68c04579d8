"""Modules that are imported or run by a name or a path that the program works out."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Unknown
from perflint.trace.python.calls import main_work
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Native,
    Obj,
    Object,
    merge,
    options_of,
    string,
    truth,
)
from perflint.trace.python.machine.registry import intrinsic, intrinsic_value
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.externals import External

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@intrinsic("importlib.import_module", "pydoc.locate")
def _import_module(vm: Interpreter, call: Call) -> Obj:
    def load(spelt: Obj) -> Obj:
        name, package = string(spelt), string(call.get(1, "package"))
        if not name:
            main_work.note_unknown_import(vm, call.span)
            return Unknown("the module's name is not known")
        level = len(name) - len(name.lstrip("."))
        if level == 1 and package and vm.importer.locate(package):
            return vm.importer.resolve(package + name, call.span)
        if level:
            return vm.importer.relative(vm.frame.module, level, name[level:], call.span)
        return vm.importer.resolve(name, call.span)

    return merge(map(load, options_of(call.arg(0, "name"))))


@intrinsic("builtins.__import__")
def _import(vm: Interpreter, call: Call) -> Obj:
    """Without a `fromlist` it gives the outermost package."""
    found = _import_module(vm, Call(call.span, [call.arg(0, "name")]))
    top = (string(call.arg(0, "name")) or "").partition(".")[0]
    is_whole = not top or truth(call.get(3, "fromlist")) is not False
    return found if is_whole else vm.importer.resolve(top, call.span)


class _FileSpec(Object):
    """A spec or a loader for one file."""

    def __init__(self, module: Obj) -> None:
        self.module = module

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "load_module":
            return Native(lambda vm, call: self.module)
        return self if name == "loader" else UNKNOWN


@intrinsic("importlib.util.spec_from_file_location", "importlib.machinery.SourceFileLoader")
def _spec_of_file(vm: Interpreter, call: Call) -> Obj:
    path = text.project_path(vm, call.arg(1, "location"))
    if path is None or not path.endswith(".py"):
        return UNKNOWN
    return _FileSpec(vm.importer.load(path, os.path.basename(path).removesuffix(".py")))


@intrinsic("importlib.util.module_from_spec")
def _module_of_spec(vm: Interpreter, call: Call) -> Obj:
    spec = call.arg(0, "spec")
    return spec.module if isinstance(spec, _FileSpec) else UNKNOWN


@intrinsic("runpy.run_path", "runpy.run_module")
def _run_as_main(vm: Interpreter, call: Call) -> Obj:
    name = string(call.arg(0)) or "."
    found = (
        text.project_path(vm, call.arg(0)),
        *map(vm.importer.locate, (f"{name}.__main__", name)),
    )
    path = next((each for each in found if each and each.endswith(".py")), None)
    if path and path not in vm.importer.modules:
        vm.importer.load(path, string(call.get(2, "run_name")) or name)
    return UNKNOWN


class LoadedModules(Object):
    """`sys.modules`. Code that takes a module from it has made sure that it is there."""

    def item(self, vm: Interpreter, key: Obj, span: Span) -> Obj:
        name = string(key) or ""
        if name == vm.frame.module.name:
            return vm.frame.module
        if own := vm.importer.modules.get((name and vm.importer.locate(name)) or ""):
            return own
        is_library = vm.tracing.catalogue.libraries(name.partition(".")[0])
        return External.named(vm, name, span) if is_library else UNKNOWN

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name != "get":
            return UNKNOWN
        return Native(lambda vm, call: merge([self.item(vm, call.arg(0), span), NONE]))


@intrinsic_value("sys.modules")
def _loaded_modules(vm: Interpreter, span: Span) -> Obj:
    return LoadedModules()
