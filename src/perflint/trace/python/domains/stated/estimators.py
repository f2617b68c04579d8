"""An estimator that has no model keeps its `n_jobs`."""

from __future__ import annotations

from typing import TYPE_CHECKING

from perflint.core.command import Setting
from perflint.core.job import Group, Role, Start, Transfer
from perflint.core.values import at_least
from perflint.trace.python.domains.workers import pools, transfers
from perflint.trace.python.machine.objects import Call, Obj, scalar
from perflint.trace.python.semantics.externals import library_part
from perflint.trace.stated.starting import assumed

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter


def fit_on_workers(vm: Interpreter, receiver: Obj, method: str, call: Call) -> None:
    part = library_part(receiver) if method.startswith("fit") else None
    if part is None or part.modelled or "n_jobs" not in part.fields:
        return
    asked = Setting("n_jobs", scalar(part.fields["n_jobs"]), part.sites.get("n_jobs"))
    count, name = pools.counted_down(vm, asked, "usable_cpus"), part.types[0].rpartition(".")[2]
    if count is None or at_least(count.value) < 2:
        return
    why = f"{name} has no model, so its n_jobs is taken to start workers that each hold the data"
    count = count._replace(value=assumed(count.value, why))
    group = Group(role=Role.WORKERS, label=name, span=call.span, count=count, start=Start.SPAWN)
    data = [(value, call.site(position)) for position, value in enumerate(call.args)]
    transfers.copy_into(vm, group, data, Transfer.PER_WORKER)
    vm.timeline.start(group)
    vm.timeline.stop(group)
