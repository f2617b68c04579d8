"""Watched runs for a terminal."""

from collections.abc import Iterator, Sequence

from perflint.report import concise, full
from perflint.report.sanitise import plain, without_workflow_commands
from perflint.report.style import Style
from perflint.report.view import View
from perflint.watch.output import facts
from perflint.watch.review import Review


def render(reviews: Sequence[Review], is_full: bool, style: Style, width: int) -> str:
    parts = []
    for review in reviews:
        view = View(review.report, style=style, width=width)
        if len(reviews) > 1:
            parts.append(style.paint(f"On {plain(review.run.node)}:", "bold") + "\n")
        parts.append(full.render(view) if is_full else concise.render(view))
        lines = [*_tables(review, style)] if is_full else []
        lines += [f"  {style.paint('note', 'cyan')}     {plain(note)}" for note in review.notes]
        parts.append("".join(f"{line}\n" for line in lines) + "\n" * is_full)
    return without_workflow_commands("".join(parts) + plain(facts.closing_line(reviews)) + "\n")


def table(rows: Sequence[Sequence[str]], numeric: range, style: Style) -> Iterator[str]:
    """The first row holds the headings."""
    rows = [[plain(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for number, row in enumerate(rows):
        cells = (f"{c:{'>' if n in numeric else '<'}{widths[n]}}" for n, c in enumerate(row))
        line = "  ".join(cells).rstrip()
        yield "  " + (line if number else style.paint(line, "bold"))


def _tables(review: Review, style: Style) -> Iterator[str]:
    tree = [("  " * row.depth + row.name, *row.cells) for row in facts.tree_rows(review.run)]
    if tree:
        yield from table([("process", *facts.TREE_HEADINGS), *tree], range(1, 6), style)
        yield ""
    rows = map(facts.comparison_cells, review.comparison)
    yield from table([("against the plan", "predicted", "measured", ""), *rows], range(1, 3), style)
    yield ""
    for title, text in facts.totals(review.run):
        yield f"  {title:8} {text}"
