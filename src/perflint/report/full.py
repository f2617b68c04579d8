"""The default format: each finding with its marked source lines and its arithmetic."""

from collections.abc import Iterator

from perflint.core.finding import Finding, Label, Severity
from perflint.core.units import plural
from perflint.report import incomplete
from perflint.report.sanitise import plain, without_workflow_commands
from perflint.report.snippet import Mark, excerpts
from perflint.report.sources import Row
from perflint.report.view import View, details

COLOURS = {Severity.ERROR: "red", Severity.WARNING: "yellow", Severity.NOTE: "cyan"}
MOST_GAPS = 5
_NARROWEST = 60


def render(view: View) -> str:
    blocks = ["\n".join(_Block(finding, view).lines()) + "\n\n" for finding in view.findings]
    if view.incomplete:
        blocks.append("\n".join(_incomplete_lines(view)) + "\n\n")
    return without_workflow_commands("".join(blocks))


def _incomplete_lines(view: View) -> Iterator[str]:
    paint, shared = view.style.paint, incomplete.by_gap(view.incomplete)
    jobs = plural(len(view.incomplete), "job")
    yield paint("incomplete", "bold", "yellow") + paint(f": {jobs} not followed in full", "bold")
    for alike in shared[:MOST_GAPS]:
        gap = alike[0].gaps[0]
        yield f"  {plain(incomplete.titles(alike))}"
        yield f"    {view.where(incomplete.place_of(alike[0]))}: {plain(gap.reason)}"
        if gap.hint:
            yield f"    {paint('help:', 'bold')} {plain(gap.hint)}"
    if more := sum(map(len, shared[MOST_GAPS:])):
        yield f"  and {more} more, which `perflint plan` and --output-format concise list"


def heading(finding: Finding, view: View) -> str:
    return view.style.paint(
        f"{finding.severity}[{finding.code}]", "bold", COLOURS[finding.severity]
    )


class _Block:
    def __init__(self, finding: Finding, view: View) -> None:
        self._finding = finding
        self._view = view
        self._paint = view.style.paint
        # The main location's file, or notebook cell, comes first.
        self._sections: dict[tuple[str, int | None], list[Label]] = {}
        self._marks: dict[tuple[str, int | None], dict[Row, list[Mark]]] = {}
        for label in dict.fromkeys((finding.primary, *finding.related)):
            self._add(label)
        numbers = [row.number for rows in self._marks.values() for row in rows]
        self._gutter = len(str(max([10, *numbers])))

    def lines(self) -> Iterator[str]:
        finding, paint = self._finding, self._paint
        yield heading(finding, self._view) + paint(f": {plain(finding.message)}", "bold")
        for index, (section, labels) in enumerate(self._sections.items()):
            arrow = " " * self._gutter + paint(":::" if index else "-->", "bold", "blue")
            if section not in self._marks:  # the file can no longer be read
                for label in labels:
                    yield f"{arrow} {self._view.where(label.span)} {plain(label.message)}".rstrip()
                continue
            yield f"{arrow} {self._view.where(labels[0].span)}"
            if not index:
                yield self._margin("")
            for row, marks in sorted(self._marks[section].items()):
                yield from self._row(section[0], row, marks)
        for name, text in [*details(finding), *_fix_line(finding)]:
            yield f"{self._margin('', '=')} {paint(name + ':', 'bold')} {plain(text)}"

    def _add(self, label: Label) -> None:
        span, sources = label.span, self._view.sources
        start = sources.locate(span.path, span.line, span.column)
        section = span.path, start.row.cell if start else None
        self._sections.setdefault(section, []).append(label)
        if start is not None:
            end = sources.locate(span.path, span.end_line, span.end_column)
            stop = end.offset if end and end.row == start.row else len(start.row.text.rstrip())
            mark = Mark(start.offset, stop, label.message, label == self._finding.primary)
            self._marks.setdefault(section, {}).setdefault(start.row, []).append(mark)

    def _row(self, path: str, row: Row, marks: list[Mark]) -> Iterator[str]:
        width = max(self._view.width - self._gutter - len(" | "), _NARROWEST)
        for excerpt in excerpts(self._view.sources.pieces(path, row), marks, width):
            yield f"{self._margin(str(row.number))} {excerpt.text}".rstrip()
            for mark in excerpt.marks:
                underline = ("^" if mark.primary else "-") * (mark.end - mark.start)
                colour = COLOURS[self._finding.severity] if mark.primary else "blue"
                note = self._paint(f"{underline} {plain(mark.message)}".rstrip(), "bold", colour)
                yield f"{self._margin('')} {' ' * mark.start}{note}"

    def _margin(self, number: str, rule: str = "|") -> str:
        return self._paint(f"{number:>{self._gutter}} {rule}", "bold", "blue")


def _fix_line(finding: Finding) -> list[tuple[str, str]]:
    if not finding.fixes:
        return [("no fix", finding.withheld)] if finding.withheld else []
    fix = finding.fixes[0]
    return [("fix", f"{fix.description} (--fix{'' if fix.safe else ' --unsafe-fixes'})")]
