"""emcee, which maps the log probability over its walkers on the pool that it is given."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from perflint.core.values import UNKNOWN
from perflint.models.library import Condition
from perflint.trace.python.machine.objects import Call, Obj, Object
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.arguments import Arguments

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


class _LogProbability(Object):
    """The function with its extra arguments, all of which a pool pickles for each task."""

    def __init__(self, given: Arguments) -> None:
        self.function = given.value("log_prob_fn") or UNKNOWN
        self.args, self.keywords = given.value("args"), given.value("kwargs")

    def call(self, vm: Interpreter, call: Call) -> Obj:
        if self.args:
            call.spread(vm, self.args)
        if self.keywords:
            call.spread_keywords(vm, self.keywords)
        return vm.call(self.function, call)

    def parts(self) -> Iterable[Obj]:
        return filter(None, (self.function, self.args, self.keywords))


@intrinsic("emcee.EnsembleSampler.run_mcmc", "emcee.EnsembleSampler.sample")
def _sample(vm: Interpreter, call: Call) -> Obj:
    given = Arguments(vm, Call(call.span), (), call.arg(0))
    if (pool := given.value("pool")) and given.holds([Condition("vectorize")]) is False:
        vm.call_method(pool, "map", Call(call.span, [_LogProbability(given), UNKNOWN]))
    return UNKNOWN
