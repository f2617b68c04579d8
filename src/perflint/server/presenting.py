"""A result as diagnostics, hovers and inlay hints."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from lsprotocol import types
from pygls.workspace import PositionCodec

from perflint.core.finding import Finding, Label, Severity
from perflint.core.spans import Span
from perflint.models.rules import rule
from perflint.report import incomplete
from perflint.report.sanitise import markdown, plain
from perflint.report.view import details
from perflint.server.checker import Result
from perflint.server.places import Places, touches

SOURCE = "perflint"
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.NOTE: types.DiagnosticSeverity.Information,
}
_LINE = re.compile(r"\bline (\d+)")


class Presenter:
    """`buffers` are the editor's texts now, which may be newer than the result."""

    def __init__(
        self,
        result: Result,
        buffers: Mapping[str, str],
        codec: PositionCodec,
        uri_of: Callable[[str], str],
    ) -> None:
        self.result, self.buffers, self.uri_of = result, buffers, uri_of
        self.places = Places(result.view.report.text, buffers, codec)

    def diagnostics(self) -> dict[str, list[types.Diagnostic]]:
        """A finding shows at the place to edit, and once in each other open file that it marks."""
        by_path: dict[str, list[types.Diagnostic]] = {path: [] for path in self.buffers}
        for finding in self.result.findings:
            marked = {label.span.path: label for label in reversed(_labels(finding))}
            for path, label in marked.items():
                is_shown = label == finding.primary or path in self.buffers
                if is_shown and (diagnostic := self.diagnostic(finding, label)):
                    by_path.setdefault(path, []).append(diagnostic)
        for path, diagnostic in self._not_followed():
            by_path[path].append(diagnostic)
        return by_path

    def diagnostic(self, finding: Finding, label: Label) -> types.Diagnostic | None:
        if (place := self.places.range(label.span)) is None:
            return None
        related = [
            types.DiagnosticRelatedInformation(
                types.Location(self.uri_of(other.span.path), there), plain(other.message)
            )
            for other in _labels(finding)
            if other != label and (there := self.places.range(other.span))
        ]
        return types.Diagnostic(
            place,
            plain("; ".join(filter(None, (finding.message, finding.advice)))),
            _SEVERITIES[finding.severity],
            finding.code,
            source=SOURCE,
            related_information=related,
        )

    def findings_at(self, path: str, at: types.Range) -> Iterator[tuple[int, Label]]:
        """The number of each finding that marks a range, with that mark."""
        for number, finding in enumerate(self.result.findings):
            for label in _labels(finding):
                place = self.places.range(label.span) if label.span.path == path else None
                if place and touches(place, at):
                    yield number, label
                    break

    def hover(self, path: str, at: types.Position) -> types.Hover | None:
        found = list(self.findings_at(path, types.Range(at, at)))
        if not found:
            return None
        text = "\n\n---\n\n".join(_explained(self.result.findings[n]) for n, _ in found)
        content = types.MarkupContent(types.MarkupKind.Markdown, text)
        return types.Hover(content, self.places.range(found[0][1].span))

    def hints(self, path: str, within: types.Range) -> Iterator[types.InlayHint]:
        """Of the jobs and machines that meet at one count, the fullest speaks."""
        own = (tally for tally in self.result.tallies if tally.span.path == path)
        fullest = {tally.span: tally for tally in sorted(own, key=lambda tally: tally.fullness)}
        for span, tally in sorted(fullest.items()):
            if (place := self.places.range(span)) and touches(place, within):
                yield types.InlayHint(place.end, tally.text, padding_left=True)

    def _not_followed(self) -> Iterator[tuple[str, types.Diagnostic]]:
        view, unreadable = self.result.view, self.result.unreadable
        for path, reason in (dict(view.skipped) | dict(unreadable)).items():
            if path in self.buffers:
                named = _LINE.search(reason)
                row = min(int(named[1]) - 1, self.buffers[path].count("\n")) if named else 0
                start = types.Position(max(0, row), 0)
                kept = "; the findings are those of an earlier text" * (path in unreadable)
                yield path, _remark(types.Range(start, start), "skipped", reason + kept)
        for jobs in incomplete.by_gap(view.incomplete):
            span = incomplete.place_of(jobs[0])
            if span.path not in self.buffers:
                span = Span(jobs[0].entry, 1, 1, 1, 1)
            if span.path in self.buffers and (place := self.places.range(span)):
                text = f"{incomplete.titles(jobs)}: {incomplete.spelt(jobs[0].gaps[0])}"
                yield span.path, _remark(place, "incomplete", text)


def _labels(finding: Finding) -> tuple[Label, ...]:
    return (finding.primary, *finding.related)


def _remark(place: types.Range, code: str, text: str) -> types.Diagnostic:
    return types.Diagnostic(place, plain(text), types.DiagnosticSeverity.Hint, code, source=SOURCE)


def _explained(finding: Finding) -> str:
    about = rule(finding.code)
    lines = [f"**{finding.code} {about.name}**: {markdown(finding.message)}", ""]
    lines += [f"- **{heading}** {markdown(text)}" for heading, text in details(finding)]
    return "\n".join([*lines, "", about.explanation.strip()])
