"""Names a finding in a way that survives moved lines, indentation and retuned numbers."""

import hashlib
import re
from collections import Counter

from perflint.core.finding import Finding
from perflint.core.own_files import shown_path
from perflint.report.masking.lines import suspects_on_line
from perflint.report.masking.public import OnlyNumbers
from perflint.report.masking.ranges import masked, syntax_of
from perflint.report.masking.suspects import MOST_EXAMINED
from perflint.report.sources import Sources
from perflint.report.view import View

_INCIDENTAL = re.compile(r"(?<=\S)\s+#.*|\b\d[\d_.]*|[\s\"']")


def fingerprint(finding: Finding, sources: Sources, folder: str, earlier: bool = False) -> str:
    """Alike for findings of one rule on look-alike lines of one file.

    `earlier` gives it as release 0.1.0 stored it, when fewer values were masked.
    """
    path = shown_path(finding.primary.span.path, folder)
    return _digest(finding.code, path, _line(finding, sources, 0, earlier))


def surroundings(finding: Finding, sources: Sources, earlier: bool = False) -> str:
    """Tells look-alike lines apart for as long as their neighbours stay."""
    return _digest(*(_line(finding, sources, distance, earlier) for distance in (-1, 1)))[:8]


def unique_fingerprints(view: View) -> list[str]:
    """One for each finding, numbered where they are alike."""
    seen: Counter[str] = Counter()
    unique = []
    for finding in view.findings:
        shared = fingerprint(finding, view.sources, view.repository)
        seen[shared] += 1
        unique.append(f"{shared}:{seen[shared]}")
    return unique


def _line(finding: Finding, sources: Sources, distance: int, earlier: bool) -> str:
    span = finding.primary.span
    spot, rows = sources.locate(span.path, span.line, span.column), sources.rows(span.path)
    if spot is None or not 0 <= spot.row.position + distance < len(rows):
        return ""
    # Secrets are masked first: a short one could be guessed from its hash.
    row = rows[spot.row.position + distance]
    if earlier:
        above = rows[row.position - 1].text if row.position else ""
        hidden = suspects_on_line(row.text, above, syntax_of(span.path))
    else:
        hidden = sources.hidden(span.path, row, OnlyNumbers())
    return _INCIDENTAL.sub("", masked(row.text[: MOST_EXAMINED + 1], hidden))


def _digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="backslashreplace")).hexdigest()[:20]
