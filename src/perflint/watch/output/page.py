"""Watched runs as one page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from perflint.core.finding import Finding
from perflint.core.units import format_bytes, format_count
from perflint.report import full
from perflint.report.view import View, details
from perflint.runs.record import Run
from perflint.watch.diagnosis.case import command_line
from perflint.watch.output import facts
from perflint.watch.output.charts import Series, chart
from perflint.watch.output.html import Markup, page, table, tag, terms
from perflint.watch.review import Review


def render(reviews: Sequence[Review]) -> str:
    parts = [
        tag("h1", f"perflint watch: {facts.outcome(reviews)}"),
        tag("p", tag("code", command_line(reviews[0].run))),
        tag("p", facts.closing_line(reviews), class_="soft"),
    ]
    for review in reviews:
        if len(reviews) > 1:
            parts.append(tag("h2", f"On {review.run.node}"))
        parts += _node(review)
    return page("perflint watch", *parts)


def _node(review: Review) -> Iterator[Markup]:
    run, view = review.run, View(review.report)
    yield terms([*facts.totals(run), *(("note", note) for note in review.notes)])
    if len(run.points) > 1:
        yield tag("div", *_charts(run), class_="charts")
    if view.findings:
        yield tag("h2", "Findings")
        for shown, finding in zip(view.findings, review.report.findings, strict=True):
            yield _finding(shown, View(replace(review.report, findings=[finding])))
    yield tag("h2", "Processes")
    rows = [("    " * row.depth + row.name, *row.cells) for row in facts.tree_rows(run)]
    yield table(("process", *facts.TREE_HEADINGS), rows, range(1, 6))
    yield tag("p", "Threads and memory are the most that one process had.", class_="soft")
    yield tag("h2", "Against the plan")
    compared = map(facts.comparison_cells, review.comparison)
    yield table(("what", "predicted", "measured", "where"), compared, range(1, 3))


def _charts(run: Run) -> Iterator[Markup]:
    times = [point.time for point in run.points]
    cpu = [
        Series("runnable threads", "job", [point.demand for point in run.points]),
        Series("CPUs used", "second", [point.cpu for point in run.points]),
    ]
    if run.mean("others") >= 0.1:
        cpu.append(Series("other work", "others", [point.others for point in run.points]))
    yield chart("CPU", times, cpu, run.cpus, format_count)
    memory = [Series("all processes, each page once", "job", [p.memory for p in run.points])]
    yield chart("Memory", times, memory, run.memory_limit, format_bytes)


def _finding(finding: Finding, alone: View) -> Markup:
    """With the marked lines of the full format, and its other parts set as text."""
    lines = full.render(alone).splitlines()[1:]
    excerpt = "\n".join(line for line in lines if line and not line.lstrip().startswith("= "))
    heading = tag("h3", tag("b", f"{finding.severity} {finding.code}"), f" {finding.message}")
    body = (heading, tag("pre", excerpt), terms(details(finding)))
    return tag("section", *body, class_=f"card {finding.severity}")
