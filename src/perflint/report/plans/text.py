"""Plans for a terminal: a tree, two bars, what to set and what to ask for."""

from collections.abc import Callable, Iterator

from perflint.advice.plan import Gauge, Plan
from perflint.core.units import format_bytes, format_count
from perflint.report.plans import blocks, content
from perflint.report.plans.content import Item, Plans
from perflint.report.sanitise import plain, without_workflow_commands
from perflint.report.style import Style

BAR_WIDTH = 24


def render_plans(shown: Plans, colour: bool) -> str:
    style = Style(colour)
    lines = [line for plan in shown.plans for line in (*_plan(plan, shown, style), "")]
    if not shown.plans:
        lines.append(content.NO_JOBS)
    return without_workflow_commands("\n".join([*lines, plain(shown.closing_line())]) + "\n")


def _plan(plan: Plan, shown: Plans, style: Style) -> Iterator[str]:
    yield style.paint(plain(shown.title(plan)), "bold")
    for columns, source in content.tree_rows(plan.tree):
        yield f"  {columns}  {style.paint(source, 'dim')}".rstrip()
    yield ""
    yield from _gauge("CPU", plan.cpu, format_count, style)
    if content.is_notable(plan.memory):
        yield from _gauge("memory", plan.memory, format_bytes, style)
    yield from (_item(item, style) for item in content.items(plan))
    if not plan.complete:
        yield f"  {style.paint('incomplete', 'yellow', 'bold')}: {content.INCOMPLETE}"
    for request in shown.requests(plan):
        text = content.placed(request.span, blocks.summary(request, plan.complete))
        yield _item(Item("ask for", "green", text), style)
        for scheduler in shown.schedulers(request):
            # Slurm reads a directive only in the first column, so no block is indented.
            yield from (
                "",
                *(style.paint(row, "green") for row in blocks.block(request, scheduler)),
            )


def _gauge(title: str, gauge: Gauge, spelt: Callable[[float], str], style: Style) -> Iterator[str]:
    demand, budget = gauge.now.demand, gauge.now.budget
    if not demand or not budget:
        amount = f"{spelt(demand)}; " if demand else f"{gauge.arithmetic}; "
        yield f"  {title:8} {amount}{plain(gauge.budget)}"
        return
    scale = max(demand, budget)
    now = f"{spelt(demand)} of {plain(gauge.budget)}"
    yield f"  {title:8} {_bar(demand, budget, scale, style)} {now}"
    if "=" in gauge.arithmetic:
        yield f"  {'':8} {gauge.arithmetic}"
    if gauge.after is not None and gauge.after != demand:
        after = f"{spelt(gauge.after)} with the settings below"
        yield f"  {'':8} {_bar(gauge.after, budget, scale, style)} {after}"


def _bar(demand: float, budget: float, scale: float, style: Style) -> str:
    """Brackets enclose the budget: "#" is used, "." is free, and "!" beyond them does not fit."""
    room = max(1, min(BAR_WIDTH - (scale > budget), round(BAR_WIDTH * budget / scale)))
    used = room if demand >= budget else max(1, int(room * demand / budget))
    over = max(1, round(BAR_WIDTH * demand / scale) - room) if demand > budget else 0
    filled = style.paint("#" * used, "yellow" if over else "green")
    padding = " " * (BAR_WIDTH - room - over)
    return f"[{filled}{'.' * (room - used)}]{style.paint('!' * over, 'red')}{padding}"


def _item(item: Item, style: Style) -> str:
    return f"  {style.paint(f'{item.title:8}', item.look)} {plain(item.text)}"
