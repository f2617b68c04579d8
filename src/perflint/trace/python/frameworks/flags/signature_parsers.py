"""Parsers whose flags are a function's parameters or a class's attributes: argh, defopt,
Cyclopts and Tap."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown, text_of
from perflint.trace.python.frameworks.options.binding import Binder
from perflint.trace.python.frameworks.options.command_line import (
    MANY,
    UNREAD,
    command_line,
    scan,
    settings_of,
)
from perflint.trace.python.frameworks.options.fields import parameters
from perflint.trace.python.machine.objects import NONE, Call, Native, Obj, Object
from perflint.trace.python.machine.registry import base_constructor, intrinsic
from perflint.trace.python.semantics.classes import Class, Instance
from perflint.trace.python.semantics.containers import Dictionary, exact_items
from perflint.trace.python.semantics.functions import underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def _run(vm: Interpreter, functions: list[Obj], span: Span) -> Obj:
    """The command that the line names, or else any. Short and positional forms are not read."""
    line = scan(command_line(vm), lambda name: 1)
    first = (text_of(line.positionals[0]) or "").replace("-", "_") if line.positionals else ""
    named = [each for each in functions if (f := underlying(each)) and f.node.name == first]

    def run(function: Obj) -> Obj:
        names = {field.name for field in parameters(vm, function)}
        unread = line.positionals[len(named) :] or any(f.key not in names for f in line.flags)
        settings = settings_of(vm, line._replace(is_open=line.is_open or bool(unread)), span)
        return Binder(vm, span).build(function, settings)

    return vm.branch_over(named or functions, run)


@intrinsic("argh.dispatch_command", "argh.dispatch_commands", "defopt.run")
def _dispatch(vm: Interpreter, call: Call) -> Obj:
    return _run(vm, list(exact_items(call.arg(0)) or call.args[:1]), call.span)


class _App(Object):
    def __init__(self) -> None:
        self.commands: list[Obj] = []

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return Native(self._register) if name in ("default", "command") else UNKNOWN

    def _register(self, vm: Interpreter, call: Call) -> Obj:
        if not call.args:
            return Native(self._register)
        self.commands.append(call.args[0])
        return call.args[0]

    def call(self, vm: Interpreter, call: Call) -> Obj:
        return UNKNOWN if call.args else _run(vm, self.commands, call.span)


@intrinsic("cyclopts.App")
def _app(vm: Interpreter, call: Call) -> Obj:
    return _App() if call.get(None, "config") is None else UNKNOWN


class _Tap(Object):
    def __init__(self, owner: Instance, made: Call) -> None:
        self.owner, self.reads_files = owner, made.get(None, "config_files") is not None

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return Native(self._parse) if name == "parse_args" else UNKNOWN

    def _parse(self, vm: Interpreter, call: Call) -> Obj:
        owner, span = self.owner, call.span
        line = scan(command_line(vm, call.arg(0, "args", NONE)), lambda name: MANY)
        classes = [cls for cls in owner.cls.lineage(vm) if isinstance(cls, Class)]
        members = {name: value for cls in classes for name, value in cls.scope.names.items()}
        defaults = [name for name, value in members.items() if isinstance(value, Const)]
        # `configure` may add other spellings and defaults.
        if line.is_open or self.reads_files or "configure" in members:
            for name in defaults:
                owner.set_attribute(vm, name, Unknown(UNREAD), span)
        given = settings_of(vm, line._replace(is_open=False), span, Dictionary(vm))
        for name, value in given.known().items():
            owner.set_attribute(vm, name, Binder(vm, span).untyped(value), span)
        if process_args := owner.method(vm, "process_args", span):
            vm.call(process_args, Call(span))
        return owner


@base_constructor("tap.Tap")
def _extend_tap(vm: Interpreter, instance: Instance, call: Call) -> None:
    instance.base = _Tap(instance, call)
