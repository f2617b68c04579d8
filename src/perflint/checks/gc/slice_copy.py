"""GC008: a contiguous slice is copied in a hot loop only to be read."""

from collections.abc import Iterator

from perflint.checks.gc.common import churn, garbage_cost, hot_finding, unless_one_sweep
from perflint.checks.hotness import heat_of
from perflint.checks.process import Process
from perflint.core.events import CopySlice
from perflint.core.finding import Finding


def check(root: Process) -> Iterator[Finding]:
    for process, event in root.every(CopySlice):
        if heat := heat_of(process, event.place):
            cost = garbage_cost(process, event, heat, event.data)
            yield hot_finding(
                "GC008",
                process,
                event,
                heat,
                message=f"a slice is copied on every {heat.unit} only to be read",
                label="a new array each time",
                cost=unless_one_sweep(process, heat, event.data, cost),
                arithmetic=churn(process, heat, event.data, "1 copy"),
                advice="take a view of it",
                fix="take a view",
                alike=True,
            )
