"""threadpoolctl's limit as a decorator around each call, and undone by hand."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.values import UNKNOWN
from perflint.trace.python.machine.objects import NONE, Call, Native, Obj, Object
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics import externals
from perflint.trace.python.semantics.functions import Wrapped

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_LIMITS = "threadpoolctl.threadpool_limits"


@intrinsic(f"{_LIMITS}.wrap")
def _wrap(vm: Interpreter, limits: Call) -> Obj:
    def run(vm: Interpreter, function: Obj, call: Call) -> Obj:
        results: list[Obj] = []
        limiter = externals.construct(vm, _LIMITS, limits)
        if isinstance(limiter, Object):
            limiter.manage(vm, lambda _: results.append(vm.call(function, call)), call.span)
        return results[0] if results else UNKNOWN

    return Native(lambda vm, call: Wrapped(call.arg(0), run))


@intrinsic("threadpoolctl.ThreadpoolController.wrap")
def _wrap_by_controller(vm: Interpreter, call: Call) -> Obj:
    return _wrap(vm, call.without_first())


@intrinsic(
    *(
        f"{limiter}.{method}"
        for limiter in (_LIMITS, "threadpoolctl.ThreadpoolController.limit")
        for method in ("restore_original_limits", "unregister", "__exit__")
    )
)
def _restore(vm: Interpreter, call: Call) -> Obj:
    limiter = externals.library_part(call.arg(0))
    if limiter is not None and limiter.on_exit is not None:
        limiter.on_exit()
    return NONE
