"""`os.fork`, where one arm of the test of its result works and then exits."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.command import Setting
from perflint.core.job import Group, Role, Start
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Unknown
from perflint.trace.python.domains.workers import children
from perflint.trace.python.frameworks.stdlib.processes import pile_up
from perflint.trace.python.machine.frames import Flow
from perflint.trace.python.machine.objects import Call, Obj
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.parsing import queries, syntax

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@dataclass(slots=True, unsafe_hash=True)
class Pid(Unknown):
    """Zero in the child alone."""


@intrinsic("os.fork")
def _fork(vm: Interpreter, call: Call) -> Obj:
    vm.next_branch = partial(_split, call.span)
    return Pid("it is a process's number")


@intrinsic("os.wait", "os.waitpid", "os.wait3", "os.wait4", "os.waitid")
def _wait(vm: Interpreter, call: Call) -> Obj:
    for group in vm.timeline.body.groups:
        if group.label == "os.fork":
            vm.timeline.stop(group)
    return UNKNOWN


def _split(forked_at: Span, vm: Interpreter, node: syntax.If) -> Flow | None:
    """Run an `if` that parts a child from its parent. None if it is no such thing."""
    in_child = _holds_in_child(vm, node.test)
    own, parents = (node.then, node.otherwise) if in_child else (node.otherwise, node.then)
    exits = not {"_exit", "exit"}.isdisjoint(map(queries.called_name, queries.walk(own)))
    if in_child is None or not exits:
        return None
    vm.next_branch = None
    group = Group(
        role=Role.WORKERS,
        label="os.fork",
        span=forked_at,
        count=Setting("", Const(1)),
        start=Start.FORK,
    )
    passes, names = list(vm.passes), vm.frame.scope.names
    with children.as_member(vm, group, vm.timeline.start(group)):
        for name, value in list(names.items()) if passes else ():
            if (mine := children.per_member(vm, value, passes)) is not value:
                vm.store.put(names, name, mine)
        vm.execute(own)
    pile_up(vm, group, passes)
    return vm.execute(parents)


def _holds_in_child(vm: Interpreter, test: syntax.Expr) -> bool | None:
    if isinstance(test, syntax.Unary) and test.op == "not":
        inner = _holds_in_child(vm, test.value)
        return None if inner is None else not inner
    if isinstance(test, syntax.Compare):
        with_zero = isinstance(test.right, syntax.Literal) and test.right.value == 0
        if with_zero and _holds_in_child(vm, test.left) is False:
            return {"==": True, "!=": False, ">": False}.get(test.op)
    if isinstance(test, syntax.Name):
        return False if isinstance(vm.frame.scope.names.get(test.name), Pid) else None
    called = test.value if isinstance(test, syntax.Walrus) else test
    return False if queries.called_name(called) == "fork" else None
