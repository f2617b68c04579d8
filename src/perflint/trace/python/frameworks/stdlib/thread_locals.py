"""`threading.local`, whose attributes each thread has to itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN
from perflint.trace.python.machine.objects import Call, Obj, Object
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.externals import library_part

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class Local(Object):
    """Only libraries' objects are followed, for the pools that they own."""

    def __init__(self) -> None:
        self.held: dict[object, Obj] = {}

    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return self.held.get((vm.timeline, name), UNKNOWN)

    def set_attribute(self, vm: Interpreter, name: str, value: Obj, span: Span) -> None:
        self.held.pop((vm.timeline, name), None)
        if part := library_part(value):
            self.held[vm.timeline, name] = value
            part.maker = part.maker or vm.timeline


@intrinsic("threading.local")
def _local(vm: Interpreter, call: Call) -> Obj:
    return Local()
