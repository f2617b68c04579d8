"""What each of pytest-xdist's workers runs: the conftest files, the fixtures and the tests."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from perflint.core.events import Compute, IgnoredSetting, LoopKind, SetThreads
from perflint.core.values import UNKNOWN, text_of
from perflint.trace.python.domains.workers import callbacks
from perflint.trace.python.machine.frames import Frame, Unwind
from perflint.trace.python.machine.objects import Call, Obj
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics.classes import Class
from perflint.trace.python.semantics.functions import Function, underlying
from perflint.trace.python.semantics.imports import Module

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

MOST_TESTS = 8  # of each file
_HOOKS = ("pytest_configure", "pytest_sessionstart", "pytest_runtest_setup", "setup_module")


class _Yielded(Exception):
    """What follows a fixture's `yield` runs only after the tests."""

    def __init__(self, value: Obj) -> None:
        self.value = value


def run_tests(vm: Interpreter) -> None:
    """The command's words are the test files. Only their CPU work is kept."""
    for path in filter(None, map(text_of, vm.command.argv)):
        fixtures: dict[str, Function] = {}
        for each in (*_conftests(vm, path), path):
            module = vm.importer.load(each, os.path.basename(each).removesuffix(".py"))
            _set_up(vm, module, fixtures)
        vm.importing = False
        with vm.entering(Frame(module, module.scope)):
            made: dict[str, Obj] = {}
            for name in [name for name, each in fixtures.items() if _is_automatic(each)]:
                _value(vm, name, fixtures, made)
            for test in _tests(vm, module)[:MOST_TESTS]:
                call = _call_for(vm, test, fixtures, made)
                with callbacks.serving(vm, test.span, LoopKind.TASKS):
                    _run(vm, test, call)
    events = vm.timeline.body.events
    events[:] = (e for e in events if isinstance(e, Compute | SetThreads | IgnoredSetting))


def _conftests(vm: Interpreter, path: str) -> list[str]:
    folder = os.path.dirname(path)
    outer = [] if folder in (vm.files.root, path) else _conftests(vm, folder)
    own = os.path.join(folder, "conftest.py")
    return [*outer, own] if vm.files.is_file(own) else outer


def _set_up(vm: Interpreter, module: Module, fixtures: dict[str, Function]) -> None:
    for name, value in list(module.scope.names.items()):
        if (function := underlying(value)) is None:
            continue
        if name in _HOOKS:
            with vm.entering(Frame(module, module.scope)):
                _run(vm, function, Call(function.span, more_args=True))
        elif function.node.decorators and not name.startswith("test"):
            fixtures[name] = function


def _is_automatic(fixture: Function) -> bool:
    calls = (each for each in fixture.node.decorators if isinstance(each, syntax.Call))
    return any("autouse" in dict(call.keywords) for call in calls)


def _tests(vm: Interpreter, module: Module) -> list[Function]:
    members = dict(module.scope.names)
    for name, value in module.scope.names.items():
        if name.startswith("Test") and isinstance(value, Class):
            methods = (line.name for line in value.node.body if isinstance(line, syntax.Function))
            members.update({method: value.find(vm, method) for method in methods})
    found = (underlying(value) for name, value in members.items() if name.startswith("test"))
    return [test for test in found if test and not _may_be_skipped(test)]


def _may_be_skipped(test: Function) -> bool:
    nodes = queries.walk(test.node.decorators)
    return any(isinstance(n, syntax.Attribute) and n.name.startswith("skip") for n in nodes)


def _call_for(
    vm: Interpreter, function: Function, fixtures: dict[str, Function], made: dict[str, Obj]
) -> Call:
    names = (parameter.name for parameter in function.node.parameters)
    return Call(function.span, [], {name: _value(vm, name, fixtures, made) for name in names})


def _value(vm: Interpreter, name: str, fixtures: dict[str, Function], made: dict[str, Obj]) -> Obj:
    if name not in made:
        made[name] = UNKNOWN
        if fixture := fixtures.get(name):
            made[name] = _run(vm, fixture, _call_for(vm, fixture, fixtures, made))
    return made[name]


def _run(vm: Interpreter, function: Function, call: Call) -> Obj:
    def pause(value: Obj) -> None:
        raise _Yielded(value)

    try:
        return function.run(vm, call, on_yield=pause)
    except _Yielded as yielded:
        return yielded.value
    except Unwind:
        return UNKNOWN
