"""GC009: a hot loop replaces an array where it could update it in place."""

from collections.abc import Iterator

from perflint.checks.gc.common import churn, garbage_cost, hot_finding
from perflint.checks.hotness import heat_of
from perflint.checks.process import Process
from perflint.core.events import UnfusedUpdate
from perflint.core.finding import Finding, Label
from perflint.core.units import plural


def check(root: Process) -> Iterator[Finding]:
    for process, event in root.every(UnfusedUpdate):
        if heat := heat_of(process, event.place):
            # An array that is carried from pass to pass shows an iteration, whoever calls it.
            heat = heat._replace(certain=True)
            arrays = plural(event.temporaries, "new array")
            name = f"`{event.data.label}`" if event.data.label else "an array"
            made, span = event.data.span, event.span
            elsewhere = made.path != span.path or not span.line <= made.line <= span.end_line
            yield hot_finding(
                "GC009",
                process,
                event,
                heat,
                message=f"updating {name} makes {arrays} on every {heat.unit}",
                label="not fused, and not in place",
                cost=garbage_cost(process, event, heat, event.data, event.temporaries),
                arithmetic=churn(process, heat, event.data, arrays, event.temporaries),
                advice="update it in place, with one fused broadcast",
                labels=[Label(made, "the new array is made here")] if elsewhere else [],
            )
