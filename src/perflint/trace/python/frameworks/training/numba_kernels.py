"""numba's decorators. A compiled function's body is machine code, so it is not traced."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from perflint.core.events import Rebuild
from perflint.core.rates import FIT
from perflint.core.spans import Span
from perflint.core.values import text_of
from perflint.trace.python.machine.objects import Call, Native, Obj, truth
from perflint.trace.python.machine.registry import intrinsic, intrinsic_setter
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.functions import Wrapped, underlying

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


@intrinsic("numba.jit", "numba.njit", "numba.vectorize", "numba.guvectorize")
def _compile(vm: Interpreter, call: Call) -> Obj:
    parallel = (
        truth(call.get(None, "parallel")) or text.spelling(call.get(None, "target")) == "parallel"
    )
    if vm.passes and truth(call.get(None, "cache")) is False:
        remedy = "compile it once, above the loop, and pass what changes as arguments"
        vm.timeline.emit(Rebuild(span=call.span, label="the compiled function", remedy=remedy))
    run = partial(_run, bool(parallel))
    if underlying(call.arg(0)) is not None:
        return Wrapped(call.arg(0), run)
    return Native(lambda vm, call: Wrapped(call.arg(0), run))


# Assigning to `numba.config.NUMBA_NUM_THREADS` changes nothing: numba copied it on import.
@intrinsic_setter("numba.config.DISABLE_JIT", "numba.core.config.DISABLE_JIT")
def _disable(vm: Interpreter, value: Obj, span: Span) -> None:
    vm.process.put("numba interprets", truth(value) is not False)


def _compiles(vm: Interpreter) -> bool:
    """With its compiler switched off, a kernel is plain Python on one thread."""
    loaded = vm.process.state.get(("loaded", "numba"))
    switch = (loaded or vm.process).env.get("NUMBA_DISABLE_JIT")
    interprets = switch is not None and text_of(switch) not in ("0", "")
    return not vm.process.state.get("numba interprets", interprets)


def _run(parallel: bool, vm: Interpreter, compiled: Obj, call: Call) -> Obj:
    function = underlying(compiled)
    if function is not None and not vm.partial:
        vm.tracing.reached.add((function.module.path, function.node.at[0]))
    span = function.span if function else call.span
    pool = vm.process.pool("numba", at=span) if parallel and _compiles(vm) else None
    vm.process.compute(
        span, "a parallel numba kernel" if parallel else "a numba kernel", pool, FIT.seconds
    )
    return call.unknown()
