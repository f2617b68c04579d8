"""SARIF 2.1.0, for code scanning."""

import re
from typing import Any
from urllib.parse import quote

from perflint.core.finding import Finding, Fix
from perflint.core.own_files import shown_path
from perflint.core.shipped import version
from perflint.core.spans import Span
from perflint.hardware.profiles import to_report
from perflint.models.rules import Rule, all_rules
from perflint.report import incomplete, rule_text
from perflint.report.fingerprint import unique_fingerprints
from perflint.report.line_hash import line_hash
from perflint.report.sanitise import plain
from perflint.report.view import View, explained, to_json


def render(view: View) -> str:
    rules = all_rules()
    results = [
        _result(finding, view)
        | {
            "ruleIndex": list(rules).index(finding.code),
            "partialFingerprints": {
                "perflint/v1": fingerprint,
                "primaryLocationLineHash": line_hash(finding.primary.span, view.sources)
                or fingerprint,
            },
        }
        for finding, fingerprint in zip(view.findings, unique_fingerprints(view), strict=True)
    ]
    notifications = [
        {
            "level": "warning",
            "message": _message(f"skipped: {plain(reason)}"),
            "locations": [{"physicalLocation": {"artifactLocation": _artifact(path, view)}}],
        }
        for path, reason in view.skipped
    ]
    notifications += [
        {
            "level": "note",
            "message": _message(plain(incomplete.sentence(job, view.repository))),
            "locations": [_location(incomplete.place_of(job), "", view)],
        }
        for job in view.incomplete
    ]
    driver = {"name": "perflint", "version": version(), "rules": list(map(_rule, rules.values()))}
    run = {
        "tool": {"driver": driver},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"hardware": to_report(view.report.hardware)},
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return to_json({"$schema": schema, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": " ".join(rule.explanation.split("\n\n")[0].split())},
        "help": {"text": rule_text.as_text(rule), "markdown": rule_text.as_markdown(rule)},
        "defaultConfiguration": {"level": rule.severity},
        "properties": {"tags": ["performance"]},
    }


def _result(finding: Finding, view: View) -> dict[str, Any]:
    return {
        "ruleId": finding.code,
        "level": str(finding.severity),
        "message": _with_links(finding, view),
        "locations": [_location(finding.primary.span, finding.primary.message, view)],
        "relatedLocations": [
            {"id": number, **_location(span, message, view)}
            for number, (span, message) in enumerate(finding.related, start=1)
        ],
        "fixes": [
            _fix(fix, view)
            for fix in dict.fromkeys(finding.fixes)
            # An edit's text is source code, which a notebook would have to store as JSON.
            if fix.edits and not any(edit.span.path.endswith(".ipynb") for edit in fix.edits)
        ],
    }


def _with_links(finding: Finding, view: View) -> dict[str, str]:
    """Code scanning leads to a related location only from a link in the message."""
    lines = [_message(explained(finding))["text"]]
    for number, (span, message) in enumerate(finding.related, start=1):
        place = plain(f"{shown_path(span.path, view.repository)}:{span.line}")
        link = "[{}]({})".format(re.sub(r"[][\\]", r"\\\g<0>", place), number)
        lines.append(f"{link}: {_message(plain(message))['text']}" if message else link)
    return {"text": "\n".join(lines)}


def _message(text: str) -> dict[str, str]:
    """In SARIF's plain text, "[words](target)" is a link."""
    return {"text": text.replace("](", "\\](")}


def _location(span: Span, message: str, view: View) -> dict[str, Any]:
    place = {"artifactLocation": _artifact(span.path, view), "region": _region(span)}
    return {"physicalLocation": place} | ({"message": _message(plain(message))} if message else {})


def _artifact(path: str, view: View) -> dict[str, str]:
    uri = quote(shown_path(path, view.repository), errors="surrogateescape")
    return {"uri": uri, "uriBaseId": "%SRCROOT%"}


def _region(span: Span) -> dict[str, int]:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), span[1:], strict=True))


def _fix(fix: Fix, view: View) -> dict[str, Any]:
    by_path: dict[str, list[object]] = {}
    for edit in fix.edits:
        replacement = {"deletedRegion": _region(edit.span), "insertedContent": {"text": edit.text}}
        by_path.setdefault(edit.span.path, []).append(replacement)
    return {
        "description": _message(plain(fix.description)),
        "artifactChanges": [
            {"artifactLocation": _artifact(path, view), "replacements": replacements}
            for path, replacements in by_path.items()
        ],
        "properties": {"safe": fix.safe},
    }
