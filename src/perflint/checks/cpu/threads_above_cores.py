"""CPU001: one compute pool is set above the physical cores or the allocation."""

from dataclasses import replace

from perflint.checks.cpu.common import crowding, overrun_finding, total_of
from perflint.checks.cpu_demand import Moment
from perflint.checks.knobs import CPU_COUNTS
from perflint.checks.overrun import Overrun
from perflint.core.finding import Evidence, Finding
from perflint.core.units import plural


def explain(overrun: Overrun) -> Finding | None:
    pool, budget = overrun.cause, overrun.budget
    if pool is None or not overrun.is_one_wide_pool:
        return None
    alone = overrun._replace(moment=Moment(pool.process, 1, pool, ()))
    cores = plural(budget.cores, "physical core" if budget.cores < budget.cpus else "CPU")
    finding = overrun_finding("CPU001", f"{total_of(pool, alone)} compete for {cores}", alone)
    # A count of logical CPUs is above the cores of any machine with SMT, however large.
    scales = bool(pool.value.origin.traits & CPU_COUNTS)
    cost = crowding(pool.amount, budget.cores)
    return replace(
        finding,
        severity=cost.severity,
        cost=cost,
        evidence=Evidence(pool.amount, budget.cores, "threads"),
        budget=budget.describe_cores(),
        rests_on_machine=(budget.limit is None or budget.cores < budget.cpus) and not scales,
    )
