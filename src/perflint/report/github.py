"""GitHub Actions: annotations, and a job summary in Markdown."""

from perflint.core.finding import Finding, Severity
from perflint.core.own_files import shown_path
from perflint.core.spans import Span
from perflint.models.rules import rule_name
from perflint.report import incomplete
from perflint.report.sanitise import markdown, plain
from perflint.report.view import View, details, explained

LARGEST_SUMMARY_BYTES = 1_000_000  # GitHub drops a summary of more than 1 MiB
_COMMANDS = {Severity.ERROR: "error", Severity.WARNING: "warning", Severity.NOTE: "notice"}


def render(view: View) -> str:
    lines = [_annotation(finding, view) for finding in _worst_first(view.findings)]
    for path, reason in view.skipped:
        top = Span(path, 1, 1, 1, 1)
        lines.append(_command("warning", "skipped", top, f"not checked: {plain(reason)}", view))
    for job in view.incomplete:
        text = plain(incomplete.sentence(job, view.repository))
        lines.append(_command("notice", "incomplete", incomplete.place_of(job), text, view))
    return "".join(lines)


def summary(view: View) -> str:
    parts = [f"## perflint\n\n{markdown(view.closing_line())}\n\n"]
    parts += [_section(finding, view) for finding in _worst_first(view.findings)]
    parts += [
        f"Skipped {markdown(shown_path(path, view.repository))}: {markdown(reason)}\n\n"
        for path, reason in view.skipped
    ]
    parts += [
        f"{markdown(view.where(incomplete.place_of(job), view.repository))}: "
        f"{markdown(incomplete.sentence(job, view.repository))}\n\n"
        for job in view.incomplete
    ]
    size = 0
    for index, part in enumerate(parts):
        size += len(part.encode())
        if size > LARGEST_SUMMARY_BYTES:
            return "".join(parts[:index]) + f"{len(parts) - index} more are in the step's log.\n"
    return "".join(parts)


def _worst_first(findings: list[Finding]) -> list[Finding]:
    """GitHub shows only the first ten annotations of each severity."""

    def gravity(finding: Finding) -> tuple[int, float]:
        demand, budget = finding.evidence.demand, finding.evidence.budget
        return -finding.severity, -(demand / budget if demand and budget else 0)

    return sorted(findings, key=gravity)


def _annotation(finding: Finding, view: View) -> str:
    places = [
        f"{view.where(label.span, view.repository)}: {plain(label.message)}"
        for label in (finding.primary, *finding.related)
    ]
    title, text = f"{finding.code} {rule_name(finding.code)}", [explained(finding), *places]
    return _command(_COMMANDS[finding.severity], title, finding.primary.span, "\n".join(text), view)


def _command(level: str, title: str, span: Span, message: str, view: View) -> str:
    properties: dict[str, object] = {
        "title": f"perflint {title}",
        "file": shown_path(span.path, view.repository),
        "line": span.line,
        "endLine": span.end_line,
    }
    if span.line == span.end_line:  # GitHub refuses columns on several lines
        properties |= {"col": span.column, "endColumn": max(span.column, span.end_column - 1)}
    listed = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
    return f"::{level} {listed}::{_data(message)}\n"


def _data(text: str) -> str:
    return plain(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")


def _section(finding: Finding, view: View) -> str:
    lines = [f"### {finding.severity} {finding.code}: {markdown(finding.message)}", ""]
    for label in (finding.primary, *finding.related):
        place = markdown(view.where(label.span, view.repository))
        lines.append(f"- **at** {place} {markdown(label.message)}".rstrip())
    lines += [f"- **{heading}** {markdown(text)}" for heading, text in details(finding)]
    return "\n".join(lines) + "\n\n"
