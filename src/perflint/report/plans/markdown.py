"""Plans for a pull request or a ticket."""

import re
from collections.abc import Callable, Iterable, Iterator

from perflint.advice.plan import Gauge, Plan
from perflint.core.units import format_bytes, format_count
from perflint.report.plans import blocks, content
from perflint.report.plans.content import Plans
from perflint.report.sanitise import markdown, without_workflow_commands

HEADING = "## perflint"
_LANGUAGES = {"slurm": "sh", "docker": "sh", "kubernetes": "yaml", "compose": "yaml"}


def render_plans(shown: Plans) -> str:
    parts = [HEADING, markdown(shown.closing_line())]
    parts += [part for plan in shown.plans for part in _plan(plan, shown)] or [content.NO_JOBS]
    return without_workflow_commands("\n\n".join(filter(None, parts)) + "\n")


def fenced(lines: Iterable[str], language: str = "text") -> str:
    """The fence is longer than any run of backticks within it."""
    text = "\n".join(lines)
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text}\n{fence}"


def _plan(plan: Plan, shown: Plans) -> Iterator[str]:
    yield f"### {markdown(shown.title(plan))}"
    yield fenced("  ".join(row).rstrip() for row in content.tree_rows(plan.tree))
    rows = ["| | Demand | With the settings | Budget |", "|---|---|---|---|"]
    rows.append(_row("CPU", plan.cpu, format_count))
    if content.is_notable(plan.memory):
        rows.append(_row("Memory", plan.memory, format_bytes))
    yield "\n".join(rows)
    yield "\n".join(f"- **{item.title}** {markdown(item.text)}" for item in content.items(plan))
    if not plan.complete:
        yield f"**Incomplete**: {content.INCOMPLETE}."
    for request in shown.requests(plan):
        text = content.placed(request.span, blocks.summary(request, plan.complete))
        yield f"**Ask for** {markdown(text)}."
        for scheduler in shown.schedulers(request):
            yield fenced(blocks.block(request, scheduler), _LANGUAGES[scheduler])


def _row(title: str, gauge: Gauge, spelt: Callable[[float], str]) -> str:
    demand, after = gauge.now.demand or 0, gauge.after
    now = gauge.arithmetic if "=" in gauge.arithmetic else spelt(demand)
    cells = (title, now, spelt(demand if after is None else after), gauge.budget)
    return "| " + " | ".join(map(markdown, cells)) + " |"
