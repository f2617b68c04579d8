"""The subprocess module, and asyncio's form of it."""

from __future__ import annotations

import shlex
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.job import Group
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, at_least
from perflint.trace.python.domains.hotness import slow_passes
from perflint.trace.python.domains.workers import children
from perflint.trace.python.domains.workers.gates import Gates
from perflint.trace.python.frameworks.stdlib.command_lines import run_words
from perflint.trace.python.frameworks.stdlib.processes import multiply, pile_up
from perflint.trace.python.frameworks.stdlib.system import run_shell
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import Call, Native, Obj, Object, string, truth
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.containers import sequence
from perflint.trace.python.semantics.environ import environment_from

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class Running(Object):
    """What `Popen` returns."""

    def __init__(self, group: Group | None) -> None:
        self.group = group

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if self.group is not None and name != "pid":
            vm.timeline.stop(self.group)  # waiting for it, polling it or reading its output
        return Native(lambda vm, call: UNKNOWN) if name in ("wait", "communicate") else UNKNOWN

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        body(self)
        self.attribute(vm, "wait", span)


def _start(vm: Interpreter, call: Call) -> Group | None:
    program = children.per_member(vm, call.arg(0, "args"), vm.passes)
    env = environment_from(vm, call.get(None, "env"), call.span)
    if truth(call.get(None, "shell")) and not isinstance(program, Object):
        return run_shell(vm, program, call.site(0, "args"), call.span, env)
    cwd = text.project_path(vm, call.get(None, "cwd")) or vm.cwd
    return run_words(vm, program, env, cwd, call.span)


@intrinsic("subprocess.run", "subprocess.call", "subprocess.check_call", "subprocess.check_output")
def _run(vm: Interpreter, call: Call) -> Obj:
    slow_passes.note_long_pass(vm)
    _start(vm, call)
    return UNKNOWN


@intrinsic("subprocess.Popen")
def _popen(vm: Interpreter, call: Call) -> Obj:
    group = _start(vm, call)
    if group is not None:
        group.ends = None
        pile_up(vm, group, vm.passes)
    return Running(group)


@intrinsic("asyncio.create_subprocess_exec")
def _exec_in_coroutine(vm: Interpreter, call: Call) -> Obj:
    if call.more_args:
        return UNKNOWN
    return _in_coroutine(vm, replace(call, args=[sequence(vm, call.args)]))


@intrinsic("asyncio.create_subprocess_shell")
def _shell_in_coroutine(vm: Interpreter, call: Call) -> Obj:
    return _in_coroutine(vm, replace(call, keywords={**call.keywords, "shell": Const(True)}))


@dataclass(slots=True)
class _Gathered:
    # By the call that gathers them: the loops around it, and the processes of its coroutines.
    batches: dict[object, tuple[list[Pass], list[Group]]] = field(default_factory=dict)


def _in_coroutine(vm: Interpreter, call: Call) -> Obj:
    """Coroutines that are gathered each await their own process, and so all of them run."""
    gathered = [each for each in vm.passes[-1:] if each.frame is not vm.frame and _gathers(each)]
    gates, batches = vm.state(Gates), vm.state(_Gathered).batches
    admission, guards = gates.admitting, queries.walk(vm.frame.body)
    # A coroutine is traced where it is made, which may be outside the wrapper that admits it.
    doubtful = gates.has_admission or any(map(_may_hold_back, guards))
    if not gathered or (admission is None and doubtful):
        return _popen(vm, call)
    if group := _start(vm, call):
        batch = (vm.timeline, vm.timeline.place.calls, len(vm.passes))
        outer, running = batches.get(batch, ([], []))
        if list(map(id, outer)) != list(map(id, vm.passes[:-1])):
            running = []
        batches[batch] = (vm.passes[:-1], running)
        running.append(group)
        if admission is not None:
            gates.slots[group] = admission
        # An unrolled loop starts a group on each pass, and the latest ones overlap.
        for earlier in running[-at_least(admission, 1) if admission else 0 :]:
            earlier.ends = group.ends
        if not gathered[0].unrolled:
            arms = len(vm.timeline.place.arms)
            gathered[0].at_end.append(partial(multiply, vm, group, arms, gathered[0]))
    return Running(None)


def _gathers(each: Pass) -> bool:
    """Whether a loop makes coroutines in the very line that gathers them."""
    return "gather" in map(queries.called_name, queries.walk(each.frame.statement))


def _may_hold_back(node: object) -> bool:
    return isinstance(node, syntax.With) or queries.called_name(node) in ("acquire", "get")


@intrinsic("shlex.split")
def _split(vm: Interpreter, call: Call) -> Obj:
    spelt = text.spelling(call.arg(0))
    try:
        words = shlex.split(spelt)
    except ValueError:
        return UNKNOWN
    exact = string(call.arg(0)) is not None
    return sequence(vm, map(Const if exact else text.partly_known, words))
