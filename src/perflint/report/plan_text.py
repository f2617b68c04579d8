"""Plans for a terminal: a tree, two bars and what to set."""

from collections.abc import Callable, Iterator, Sequence

from perflint.advice.outline import Node
from perflint.advice.plan import Gauge, Plan
from perflint.core.hardware import Hardware
from perflint.core.own_files import shown_path
from perflint.core.spans import Span
from perflint.core.units import format_bytes, format_count, plural
from perflint.hardware.profiles import describe
from perflint.report import incomplete as wording
from perflint.report.redact import redacted
from perflint.report.sanitise import plain, without_workflow_commands
from perflint.report.style import Style

BAR_WIDTH = 24
LONGEST_LABEL = 48
MOST_GAPS = 8


def render_plans(plans: Sequence[Plan], hardware: Hardware, colour: bool) -> str:
    style = Style(colour)
    lines = [line for plan in plans for line in (*_plan(redacted(plan), style), "")]
    if not plans:
        lines.append("No job reads these files. For a machine alone, try --processes N.")
    planned = f"Planned {plural(len(plans), 'job')} for {plain(describe(hardware))}"
    incomplete = sum(not plan.complete for plan in plans)
    lines.append(f"{planned}: {incomplete} incomplete." if incomplete else f"{planned}.")
    return without_workflow_commands("\n".join(lines) + "\n")


def _plan(plan: Plan, style: Style) -> Iterator[str]:
    name = f" ({plan.name})" if plan.name else ""
    yield style.paint(plain(shown_path(plan.entry) + name), "bold")
    rows = list(_rows(plan.tree, "", ""))
    widths = [max(len(row[column]) for row in rows) for column in range(2)]
    for branch, amount, source in rows:
        yield f"  {branch:{widths[0]}}  {amount:{widths[1]}}  {style.paint(source, 'dim')}".rstrip()
    yield ""
    yield from _gauge("CPU", plan.cpu, format_count, style)
    yield from _gauge("memory", plan.memory, format_bytes, style)
    for entry in plan.recommended:
        now = "" if entry.current is None else f" (now {entry.current})"
        yield _item(style, "set", "green", f"{entry.action}{now}", entry.span)
    for finding in plan.memory_findings:
        text = f"{finding.message}; {finding.advice}"
        yield _item(style, finding.code, "yellow", text, finding.primary.span)
    for gap in plan.unresolved[:MOST_GAPS]:
        yield _item(style, "unknown", "yellow", wording.spelt(gap), gap.span)
    if (more := len(plan.unresolved) - MOST_GAPS) > 0:
        yield _item(style, "unknown", "yellow", f"{more} more; --output-format json lists them")
    for assumption in plan.assumptions:
        yield _item(style, "assumed", "yellow", assumption)
    for note in plan.notes:
        yield _item(style, "note", "cyan", note)
    if not plan.complete:
        text = "the job was not followed in full, so it may need more than is shown"
        yield f"  {style.paint('incomplete', 'yellow', 'bold')}: {text}"
    elif not (plan.recommended or plan.notes or plan.memory_findings):
        known = "what is known fits" if plan.unresolved else "it fits"
        yield _item(style, "ok", "green", f"{known}; no count needs to change")


def _rows(node: Node, lead: str, below: str) -> Iterator[tuple[str, str, str]]:
    label = plain(node.label)
    if len(label) > LONGEST_LABEL:
        label = label[: LONGEST_LABEL - 3] + "..."
    yield lead + label, node.text, plain(", ".join(filter(None, (node.source, _place(node.span)))))
    for index, child in enumerate(node.children, start=1):
        last = index == len(node.children)
        yield from _rows(
            child, below + ("`- " if last else "|- "), below + ("   " if last else "|  ")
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


def _item(style: Style, title: str, look: str, text: str, span: Span | None = None) -> str:
    place = f"{_place(span)}: " if span else ""
    return f"  {style.paint(f'{title:8}', look)} {plain(place + text)}"


def _place(span: Span | None) -> str:
    return f"{shown_path(span.path)}:{span.line}" if span else ""
