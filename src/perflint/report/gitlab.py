"""GitLab's Code Quality report."""

from collections import Counter

from perflint.core.finding import Severity
from perflint.core.own_files import shown_path
from perflint.core.spans import Span
from perflint.report import incomplete
from perflint.report.fingerprint import unique_fingerprints
from perflint.report.sanitise import plain
from perflint.report.view import View, explained, to_json

_SEVERITIES = {Severity.ERROR: "critical", Severity.WARNING: "major", Severity.NOTE: "info"}


def render(view: View) -> str:
    issues = []
    for finding, fingerprint in zip(view.findings, unique_fingerprints(view), strict=True):
        text, severity = explained(finding).replace("\n", "; "), _SEVERITIES[finding.severity]
        issues.append(_issue(finding.code, text, severity, fingerprint, finding.primary.span, view))
    for path, reason in view.skipped:
        fingerprint = f"skipped:{plain(shown_path(path, view.repository))}"
        text, top = f"not checked: {plain(reason)}", Span(path, 1, 1, 1, 1)
        issues.append(_issue("skipped", text, "info", fingerprint, top, view))
    seen: Counter[str] = Counter()
    for job in view.incomplete:
        title = incomplete.title(job, view.repository)
        seen[title] += 1
        fingerprint = f"incomplete:{plain(title)}:{seen[title]}"
        text, span = plain(incomplete.sentence(job, view.repository)), incomplete.place_of(job)
        issues.append(_issue("incomplete", text, "info", fingerprint, span, view))
    return to_json(issues)


def _issue(
    name: str, text: str, severity: str, fingerprint: str, span: Span, view: View
) -> dict[str, object]:
    return {
        "type": "issue",
        "check_name": name,
        "description": text,
        "categories": ["Performance"],
        "severity": severity,
        "fingerprint": fingerprint,
        "location": {
            "path": shown_path(span.path, view.repository),
            "lines": {"begin": span.line, "end": span.end_line},
        },
    }
