"""python-dotenv."""

from __future__ import annotations

import os
from dataclasses import replace
from typing import TYPE_CHECKING

from perflint.core.values import UNKNOWN, Const
from perflint.trace.config.read import read_dotenv
from perflint.trace.python.frameworks.config.loaders import path_in
from perflint.trace.python.machine.objects import (
    FALSE,
    NONE,
    TRUE,
    Call,
    Obj,
    Object,
    is_none,
    string,
    truth,
)
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.containers import Dictionary

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def _nearest(vm: Interpreter, name: str, folder: str) -> str:
    while not vm.files.is_file(path := os.path.join(folder, name)):
        if len(folder) <= len(vm.files.root):
            return ""
        folder = os.path.dirname(folder)
    return path


@intrinsic("dotenv.find_dotenv")
def _find(vm: Interpreter, call: Call) -> Obj:
    name = string(call.arg(0, "filename", Const(".env")))
    folder = vm.cwd if truth(call.get(2, "usecwd")) else os.path.dirname(call.span.path)
    return UNKNOWN if name is None else Const(_nearest(vm, name, folder))


def _path(vm: Interpreter, call: Call) -> str | None:
    given = call.arg(0, "dotenv_path", UNKNOWN if "stream" in call.keywords else NONE)
    return (
        _nearest(vm, ".env", os.path.dirname(call.span.path))
        if is_none(given)
        else path_in(vm, given)
    )


@intrinsic("dotenv.dotenv_values")
def _values(vm: Interpreter, call: Call) -> Obj:
    path = _path(vm, call)
    if path is None:
        return UNKNOWN
    settings = read_dotenv(path, vm.files, vm.process.env) if vm.files.is_file(path) else {}
    return Dictionary(vm, {name: setting.value for name, setting in settings.items()})


@intrinsic("dotenv.load_dotenv", "dotenv.main.load_dotenv")
def _load(vm: Interpreter, call: Call) -> Obj:
    """A file that is not in the project is taken to hold secrets, and no thread counts."""
    path, env = _path(vm, call), vm.process.env
    if path is None:
        vm.process.put("env", replace(env, opened_by=f"load_dotenv() at line {call.span.line}"))
        return UNKNOWN
    if not vm.files.is_file(path):
        return UNKNOWN
    environ = vm.importer.resolve("os.environ", call.span)
    overrides = truth(call.arg(3, "override", FALSE))
    for name, setting in read_dotenv(path, vm.files, env).items():
        if isinstance(environ, Object) and (overrides or name not in env.variables):
            environ.set_item(vm, Const(name), setting.value, setting.site or call.span)
    return TRUE
