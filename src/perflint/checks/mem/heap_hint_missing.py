"""MEM007: dozens of processes each pace their collector as if they had the node to themselves."""

from collections.abc import Iterator

from perflint.checks.budget import memory_budget
from perflint.checks.copies import memory_cost
from perflint.checks.labels import assumptions, group_labels, related
from perflint.checks.process import Process
from perflint.core.cost import BULK
from perflint.core.finding import Evidence, Finding, Label
from perflint.core.units import format_bytes

FEWEST_PROCESSES = 32
HEAP_SHARE = 0.8  # the rest is for code, stacks and native libraries


def check(root: Process) -> Iterator[Finding]:
    for process in root.walk():
        group, count = process.group, process.copies
        if group is None or group.heap_hint is not False or count < FEWEST_PROCESSES:
            continue
        memory = memory_budget(process)
        demand, hint = f"{count} heaps", f"a --heap-size-hint under 1/{count} of the memory"
        if memory.bytes:
            demand += f": anything over {format_bytes(memory.bytes / count)} each will not fit"
            mebibytes = int(HEAP_SHARE * memory.bytes / (count + 1)) >> 20
            size = f"{mebibytes >> 10}G" if mebibytes >= 2048 else f"{mebibytes}M"
            hint = f"--heap-size-hint={size}"
        cost = memory_cost(process, BULK)
        yield Finding(
            code="MEM007",
            severity=cost.severity,
            message=f"each of {process.members(count)} paces its collector for the whole node",
            primary=Label(group.span, "no heap size hint"),
            related=related(group.span, [*group_labels(process), *memory.labels()]),
            evidence=Evidence(None, memory.bytes, "bytes", count),
            demand=demand,
            budget=memory.describe(),
            advice=f"start each with {hint}, if that is well above its live data",
            assumptions=assumptions(process),
            cost=cost,
        )
