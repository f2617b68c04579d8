"""An array cut into a given number of pieces, which is often a pool's number of tasks."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.values import range_of
from perflint.trace.python.machine.objects import Call, Obj, scalar
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.containers import Content, Sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@intrinsic("numpy.array_split")
def _split(vm: Interpreter, call: Call) -> Obj:
    piece, count = call.unknown(), scalar(call.arg(1, "indices_or_sections"))
    if range_of(count)[0] < 1:
        return piece
    return Sequence(vm, Content((piece,), count), origin=piece.origin)
