"""Queues that limit the busy workers: each holds an item or a place, or its future waits in one."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.values import UNKNOWN, Bounds, Const, Value, at_least, number_of
from perflint.trace.python.domains.workers.gates import Gates
from perflint.trace.python.domains.workers.pools import Results
from perflint.trace.python.machine.objects import NONE, Call, Obj, scalar, unknown_from
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.semantics import externals

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_QUEUES = (
    *(f"queue.{kind}Queue" for kind in ("", "Simple", "Lifo")),
    *(f"multiprocessing.{kind}Queue" for kind in ("", "Simple", "Manager.")),
)
_SOME = Bounds(1, math.inf)


@dataclass(slots=True)
class _Tokens:
    counts: dict[externals.LibraryObject, float] = field(default_factory=dict)  # by queue
    futures: dict[externals.LibraryObject, Results] = field(default_factory=dict)


class QueuedResults(Results):
    """One future out of a queue of them. To wait for it leaves the others running."""

    def wait(self, vm: Interpreter) -> Obj:
        self.workers.freed.append(vm.timeline.place)
        return self.result


@intrinsic("multiprocessing.Manager.Queue")
def _managed_queue(vm: Interpreter, call: Call) -> Obj:
    return externals.construct(vm, "queue.Queue", call.without_first())


@intrinsic(*(f"{queue}.{method}" for queue in _QUEUES for method in ("put", "put_nowait")))
def _put(vm: Interpreter, call: Call) -> Obj:
    for value in call.everything()[1:]:
        vm.memory.escape(value)
    queue = externals.library_part(call.arg(0))
    if queue is None:
        return NONE
    if isinstance(future := call.arg(1), Results):
        vm.state(_Tokens).futures[queue] = future
    if _is_undone_by(vm, "get"):
        places = queue.fields.get("maxsize", next(iter(queue.held), NONE))
        if at_least(scalar(places)) and queue.maker is not vm.timeline:
            vm.state(Gates).passed = scalar(places)
    elif queue.maker is vm.timeline:
        loops = (each.loop for each in vm.passes if not each.unrolled and each is not queue.made_in)
        added = math.prod(number_of(loop.trips) or math.inf for loop in loops)
        counts = vm.state(_Tokens).counts
        counts[queue] = counts.get(queue, 0) + added
    return NONE


@intrinsic(*(f"{queue}.get" for queue in _QUEUES))
def _get(vm: Interpreter, call: Call) -> Obj:
    queue = externals.library_part(call.arg(0))
    if queue is None:
        return UNKNOWN
    if queue.maker is not vm.timeline and _is_undone_by(vm, "put"):
        tokens = vm.state(_Tokens).counts.get(queue, math.inf)
        slots: Value = Const(int(tokens)) if tokens < math.inf else _SOME
        vm.state(Gates).passed = slots
    if (future := vm.state(_Tokens).futures.get(queue)) is not None:
        return QueuedResults(future.workers, future.result, future.tasks)
    return unknown_from(queue)


def _is_undone_by(vm: Interpreter, method: str) -> bool:
    """Whether the function always goes on to call this on the same queue.

    A call behind a test or in a handler puts a task back, and is no token's return.
    """
    statement = vm.frame.statement
    if statement is None:
        return False
    queues = {_receiver(node, ("get", "put")) for node in queries.walk(statement)} - {None}
    blocks = [vm.frame.body]
    for node in queries.walk(vm.frame.body):
        if isinstance(node, syntax.Try):
            blocks += (node.body, node.final)
        elif isinstance(node, syntax.While | syntax.For | syntax.With):
            blocks.append(node.body)
    return any(
        _receiver(line.value, (method,)) in queues and line.at > statement.at
        for block in blocks
        for line in block
        if isinstance(line, syntax.Evaluate)
    )


def _receiver(node: object, methods: tuple[str, ...]) -> queries.Path | None:
    if not isinstance(node, syntax.Call) or not isinstance(node.function, syntax.Attribute):
        return None
    called = node.function.name.removesuffix("_nowait")
    return queries.path_of(node.function.value) if called in methods else None
