"""The project's code that a worker runs unasked, before its task, and that may limit threads."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from perflint.core.job import Body
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const
from perflint.trace.python.machine.frames import Frame, Unwind
from perflint.trace.python.machine.objects import Call, Obj
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.parsing.tree_cache import load_outline
from perflint.trace.python.semantics.classes import Instance
from perflint.trace.python.semantics.functions import Bound
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def import_as_child(vm: Interpreter) -> None:
    """A spawned process runs the script as `__mp_main__`, and so takes other arms."""
    module = vm.importer.modules.get(vm.path)
    if module is None or module.name != "__main__":
        return
    tests = (line for line in load_outline(vm.path, vm.files) or () if isinstance(line, syntax.If))
    for line in filter(_has_arm_for_child, tests):
        process, before = vm.process, vm.process.env
        vm.store.put(module.scope.names, "__name__", Const("__mp_main__"))
        with vm.entering(Frame(module, module.scope, (line,))):
            vm.execute((line,))
        for key, loaded in list(process.state.items()) if process.env is not before else ():
            at = loaded.at if key[0] == "loaded" else None
            if at and (at.path != vm.path or at.line > line.at[0]):
                process.put(key, loaded._replace(env=process.env))


def _has_arm_for_child(line: syntax.If) -> bool:
    test = line.test
    if not isinstance(test, syntax.Compare) or queries.path_of(test.left) != ("__name__",):
        return False
    is_usual = test.op == "==" and getattr(test.right, "value", None) == "__main__"
    return not is_usual or bool(line.otherwise)


def unpickle(vm: Interpreter, sent: Iterable[tuple[Obj, Span]]) -> None:
    """Keep the thread counts that `__setstate__` sets in the objects that come with a task."""
    for value, site in sent:
        for each in (value, *(value.parts() if isinstance(value, Bound) else ())):
            if isinstance(each, Instance) and (own := each.method(vm, "__setstate__", site)):
                keep_limits(vm, own, Call(site, [UNKNOWN]))


def keep_limits(vm: Interpreter, hook: Obj, call: Call) -> None:
    process, timeline = vm.process, vm.timeline
    process.timeline = Timeline(Body())
    try:
        with vm.store.trial():
            vm.call(hook, call)
            chosen = {key: each for key, each in process.state.items() if key[0] == "chosen"}
    except Unwind:
        return
    finally:
        process.timeline = timeline
    for key, setting in chosen.items():
        process.put(key, setting)
