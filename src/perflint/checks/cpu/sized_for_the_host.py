"""CPU004: a count taken from the host's CPUs is used inside a smaller allocation."""

from perflint.checks.cpu.common import cpus_of, overrun_finding, total_of
from perflint.checks.overrun import Overrun, sees_past_the_limit
from perflint.core.finding import Finding


def explain(overrun: Overrun) -> Finding | None:
    knob = overrun.cause
    if knob is None or not sees_past_the_limit(knob, overrun.budget):
        return None
    rivals = f"{total_of(knob, overrun)}, sized for the host,"
    # In a container every script has a default pool that is too large, and most barely use it.
    alone = not overrun.budget.limit and overrun.copies(knob) == 1
    message = f"{rivals} compete for {cpus_of(overrun)}"
    return overrun_finding("CPU004", message, overrun, may_idle=alone)
