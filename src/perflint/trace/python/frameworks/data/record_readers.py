"""Readers that parse each record of a file as it is asked for: jsonlines and Biopython."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.data import DataKind
from perflint.core.spans import Span
from perflint.trace.python.domains.data import loading
from perflint.trace.python.domains.data.arrays import Array
from perflint.trace.python.machine.objects import Call, Iteration, Native, Obj, unknown_from
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.containers import Sequence
from perflint.trace.python.semantics.externals import External

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class Reader(loading.OpenFile):
    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        return Native(lambda vm, call: self) if name == "iter" else unknown_from(self)

    def iterate(self, vm: Interpreter, span: Span) -> Iteration:
        return super().iterate(vm, span)._replace(samples=(Array(vm, DataKind.OBJECTS),))


@intrinsic("jsonlines.open", "jsonlines.Reader")
def _open(vm: Interpreter, call: Call) -> Obj:
    return Reader(loading.path_in(call.arg(0, "file")))


@intrinsic("Bio.SeqIO.parse")
def _parse(vm: Interpreter, call: Call) -> Obj:
    return Reader(loading.path_in(call.arg(0, "handle")))


@intrinsic("Bio.SeqIO.to_dict")
def _to_dict(vm: Interpreter, call: Call) -> Obj:
    every = vm.call(External("builtins.list"), Call(call.span, [call.arg(0, "sequences")]))
    data = every.content.data if isinstance(every, Sequence) else None
    return Array(vm, DataKind.OBJECTS, data) if data else call.unknown()
