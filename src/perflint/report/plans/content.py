"""What a plan says, whichever format shows it."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from perflint.advice.asking.request import Request
from perflint.advice.outline import Node
from perflint.advice.plan import Gauge, Plan
from perflint.core.hardware import Hardware
from perflint.core.own_files import shown_path
from perflint.core.resources import Scheduler
from perflint.core.spans import Span
from perflint.core.units import plural
from perflint.hardware.profiles import describe_all, name_of
from perflint.report import incomplete
from perflint.report.sanitise import plain

LONGEST_LABEL = 48
MOST_GAPS = 8
NO_JOBS = "No job reads these files. For a machine alone, try --processes N."
INCOMPLETE = "the job was not followed in full, so it may need more than is shown"
# Data is worth a gauge from either of these.
NOTABLE_BYTES = 10**9
NOTABLE_SHARE = 0.01
_COMMON: tuple[Scheduler, ...] = ("slurm", "kubernetes", "docker")


class Item(NamedTuple):
    title: str
    look: str
    text: str


class Plans(NamedTuple):
    """Their text is already masked."""

    plans: Sequence[Plan]
    machines: Sequence[Hardware]
    scheduler: Scheduler | None = None  # the form that was asked for

    def title(self, plan: Plan) -> str:
        name = f" ({plan.name})" if plan.name else ""
        is_plain = list(map(name_of, self.machines)) == [name_of(plan.hardware)]
        return shown_path(plan.entry) + name + ("" if is_plain else f" on {name_of(plan.hardware)}")

    def requests(self, plan: Plan) -> list[Request]:
        """Among many jobs, one CPU for a script that no scheduler starts is not worth a line."""
        return [r for r in plan.requests if r.cpus > 1 or self.schedulers(r)]

    def schedulers(self, request: Request) -> Sequence[Scheduler]:
        """A lone job that names no scheduler gets every common form."""
        chosen = self.scheduler or request.scheduler
        return [chosen] if chosen else _COMMON if self._jobs(self.plans) == 1 else ()

    def closing_line(self) -> str:
        planned = (
            f"Planned {plural(self._jobs(self.plans), 'job')} for {describe_all(self.machines)}"
        )
        missing = self._jobs([plan for plan in self.plans if not plan.complete])
        return f"{planned}: {missing} incomplete." if missing else f"{planned}."

    def _jobs(self, plans: Sequence[Plan]) -> int:
        if len(self.machines) == 1:
            return len(plans)
        names = [name_of(plan.hardware) for plan in plans]
        return max(map(names.count, set(names)), default=0)


def tree_rows(tree: Node) -> list[tuple[str, str]]:
    """Each row's branch and amount in aligned columns, and where the amount came from."""
    rows = list(_rows(tree, "", ""))
    widths = [max(len(row[column]) for row in rows) for column in range(2)]
    return [(f"{row[0]:{widths[0]}}  {row[1]:{widths[1]}}", row[2]) for row in rows]


def is_notable(memory: Gauge) -> bool:
    demand, budget = memory.now.demand or 0, memory.now.budget
    return demand >= min(NOTABLE_BYTES, NOTABLE_SHARE * (budget or NOTABLE_BYTES))


def items(plan: Plan) -> Iterator[Item]:
    for entry in plan.recommended:
        now = "" if entry.current is None else f" (now {entry.current})"
        yield Item("set", "green", placed(entry.span, f"{entry.action}{now}"))
    for finding in plan.memory_findings:
        text = f"{finding.message}; {finding.advice}"
        yield Item(finding.code, "yellow", placed(finding.primary.span, text))
    for title, gaps in (("unknown", plan.unresolved), ("guess", plan.guesses)):
        for gap in gaps[:MOST_GAPS]:
            yield Item(title, "yellow", placed(gap.span, incomplete.spelt(gap)))
        if (more := len(gaps) - MOST_GAPS) > 0:
            yield Item(title, "yellow", f"{more} more; --output-format json lists them")
    yield from (Item("assumed", "yellow", assumption) for assumption in plan.assumptions)
    yield from (Item("note", "cyan", note) for note in notes(plan))
    if plan.complete and not (plan.recommended or plan.notes or plan.memory_findings):
        known = "what is known fits" if plan.unresolved else "it fits"
        yield Item("ok", "green", known if plan.remarks else f"{known}; no count needs to change")


def notes(plan: Plan) -> list[str]:
    return [*plan.notes, *(placed(*remark) for remark in plan.remarks)]


def placed(span: Span | None, text: str) -> str:
    return f"{_place(span)}: {text}" if span else text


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


def _place(span: Span | None) -> str:
    return f"{shown_path(span.path)}:{span.line}" if span else ""
