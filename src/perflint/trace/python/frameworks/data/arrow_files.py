"""Arrow's IPC readers, which copy what they read unless their source is a memory map."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.values import Const
from perflint.trace.python.domains.data import loading
from perflint.trace.python.machine.objects import Call, Obj, Pattern
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics import externals

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@intrinsic("pyarrow.OSFile")
def _file(vm: Interpreter, call: Call) -> Obj:
    return loading.OpenFile(loading.path_in(call.arg(0, "path")))


@intrinsic("pyarrow.ipc.open_file", "pyarrow.ipc.open_stream")
@intrinsic("pyarrow.ipc.RecordBatchFileReader", "pyarrow.ipc.RecordBatchStreamReader")
@intrinsic("pyarrow.RecordBatchFileReader", "pyarrow.RecordBatchStreamReader")
def _reader(vm: Interpreter, call: Call) -> Obj:
    source = call.arg(0, "source")
    is_copied = isinstance(source, Const | Pattern | loading.OpenFile)
    if not is_copied or "options" in call.keywords:  # which may pick columns
        return call.unknown()
    return externals.construct(vm, "pyarrow.ipc.CopyingReader", Call(call.span, [source]))
