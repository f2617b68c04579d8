"""Loops whose passes are long for a reason that the traced lines do not show."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.events import Loop, LoopKind
from perflint.models.conventions import is_named
from perflint.trace.python.machine.frames import Pass
from perflint.trace.python.machine.objects import options_of
from perflint.trace.python.parsing import queries, syntax

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_READS_LITTLE = ("len", "next", "iter", "print", "isinstance", "hasattr", "getattr", "str")


@dataclass(slots=True)
class _Updates:
    loops: set[Loop] = field(default_factory=set)


def updating_loops(vm: Interpreter) -> set[Loop]:
    """The loops that update a model's weights themselves."""
    return vm.state(_Updates).loops


def note_long_pass(vm: Interpreter) -> None:
    """The current line waits for a person, a program or a whole epoch."""
    for each in reversed(vm.passes):
        if each.loop.kind is not LoopKind.PLAIN or len(vm.timeline.place.arms) > each.arms:
            return
        each.at_end.append(partial(_settle, vm, each))


def _settle(vm: Interpreter, ended: Pass) -> None:
    """A loop that takes a training step itself is one of steps, whatever else it does."""
    ended.loop.waits = not ended.trains and ended.loop not in updating_loops(vm)


def hidden_epoch(vm: Interpreter, loop: syntax.For) -> str:
    """The call, if any, that hands a loader or an epoch's work to code that we cannot read."""
    counts_epochs = any(
        is_named("epoch", part.name)
        for part in queries.walk((loop.target, loop.source))
        if isinstance(part, syntax.Name | syntax.Attribute)
    )
    lines = (line for line in loop.body if isinstance(line, syntax.Assign | syntax.Evaluate))
    for call in (line.value for line in lines if isinstance(line.value, syntax.Call)):
        name = queries.called_name(call)
        if name in _READS_LITTLE or is_named("small_action", name):
            continue
        given = (*call.args, *(value for _, value in call.keywords))
        has_loader = any(is_named("loader", (queries.path_of(each) or ("",))[-1]) for each in given)
        runs = is_named("whole_run", name) and (
            is_named("epoch", name) or (counts_epochs and name != "run")
        )
        is_mode = name == "train" and _is_network(vm, call.function)
        if (has_loader or runs) and not is_mode and not _is_own(vm, call.function):
            return name or "the call"
    return ""


def _is_own(vm: Interpreter, callee: syntax.Expr) -> bool:
    from perflint.trace.python.semantics.functions import underlying

    found = options_of(vm.evaluate(callee)) if queries.path_of(callee) else ()
    return any(underlying(each) is not None for each in found)


def _is_network(vm: Interpreter, callee: syntax.Expr) -> bool:
    from perflint.trace.python.domains.data.tensors import is_network

    owner = callee.value if isinstance(callee, syntax.Attribute) else None
    return owner is not None and bool(queries.path_of(owner)) and is_network(vm.evaluate(owner))
