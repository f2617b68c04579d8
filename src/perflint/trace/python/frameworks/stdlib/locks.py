"""Locks and semaphores, which let only some of a group's members work at once."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from perflint.core.events import LoopKind
from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Const, Trait, Value, number_of
from perflint.trace.python.domains.ranks import serial_sections
from perflint.trace.python.domains.workers import children
from perflint.trace.python.domains.workers.gates import Gates
from perflint.trace.python.machine.objects import NONE, Call, Native, Obj, Object, scalar, string
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.parsing import queries, syntax

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class Semaphore(Object):
    """Of the processes or threads that hold or release it, only so many work at once."""

    def __init__(self, slots: Value) -> None:
        self.slots = slots

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        vm.state(Gates).passed = self.slots
        return UNKNOWN

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        vm.state(Gates).passed = self.slots
        body(UNKNOWN)


@intrinsic(
    *(
        f"{module}.{kind}Semaphore"
        for module in ("multiprocessing", "threading")
        for kind in ("", "Bounded")
    )
)
def _semaphore(vm: Interpreter, call: Call) -> Obj:
    slots = scalar(call.arg(0, "value", Const(1)))
    return UNKNOWN if number_of(slots) == 0 else Semaphore(slots)  # with none it is a signal


class Admission(Object):
    """asyncio's semaphore: only so many coroutines have a task in an executor at once."""

    def __init__(self, slots: Value) -> None:
        self.slots = slots

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        vm.state(Gates).admitting = self.slots
        try:
            body(UNKNOWN)
        finally:
            vm.state(Gates).admitting = None


@intrinsic("asyncio.Semaphore", "asyncio.BoundedSemaphore", "asyncio.Lock")
def _admission(vm: Interpreter, call: Call) -> Obj:
    vm.state(Gates).has_admission = True
    return Admission(scalar(call.arg(0, "value", Const(1))))


class Lock(Object):
    """Of a group's threads, only one at a time does the work under it."""

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        place = vm.timeline.place
        with vm.timeline.at(place._replace(one_rank=place.one_rank or children.in_thread(vm))):
            body(UNKNOWN)

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        if name == "acquire" and children.in_thread(vm):
            vm.state(Gates).passed = Const(1)
        return UNKNOWN


@intrinsic("threading.Lock", "threading.RLock", "threading.Condition")
def _lock(vm: Interpreter, call: Call) -> Obj:
    return Lock()


class ProcessLock(Object):
    """Processes compute under it in turn, though each keeps what it loads there."""

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        with serial_sections.taken(vm):
            body(self)

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        def acquire(vm: Interpreter, call: Call) -> Obj:
            serial_sections.begin(vm, self)
            return self

        if name == "release":
            serial_sections.end(vm, self)
        return Native(acquire) if name == "acquire" else UNKNOWN


@intrinsic("multiprocessing.Lock", "multiprocessing.RLock", "multiprocessing.Manager.Lock")
def _process_lock(vm: Interpreter, call: Call) -> Obj:
    return ProcessLock()


@intrinsic(
    "filelock.FileLock", "filelock.SoftFileLock", "fasteners.InterProcessLock", "portalocker.Lock"
)
def _file_lock(vm: Interpreter, call: Call) -> Obj:
    return ProcessLock() if _is_common(vm, call.arg(0, "lock_file")) else UNKNOWN


@intrinsic("fcntl.flock", "fcntl.lockf")
def _lock_file(vm: Interpreter, call: Call) -> Obj:
    """It holds until it is released, or else until the process ends."""
    statement = vm.frame.statement
    nodes = queries.walk(statement) if statement else ()
    flags = {node.name for node in nodes if isinstance(node, syntax.Attribute | syntax.Name)}
    if "LOCK_UN" in flags:
        serial_sections.end(vm, "flock")
    elif "LOCK_EX" in flags and _is_common(vm, call.arg(0)):
        serial_sections.begin(vm, "flock")
        vm.process.at_exit.append(lambda: serial_sections.end(vm, "flock"))
    return NONE


def _is_common(vm: Interpreter, path: Obj) -> bool:
    """Whether every member locks the same file. A task's unknown path is likely its own."""
    in_task = any(each.loop.kind is LoopKind.TASKS for each in vm.passes)
    return bool(string(path)) or not (in_task or Trait.RANK in path.origin.traits)


@intrinsic("multiprocessing.Manager.Semaphore", "multiprocessing.Manager.BoundedSemaphore")
def _managed_semaphore(vm: Interpreter, call: Call) -> Obj:
    return _semaphore(vm, call.without_first())
