"""Findings that a project has accepted for now, so that only new and worse ones are reported."""

import contextlib
import json
import math
import os
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, NamedTuple

from perflint.core.errors import PerflintError
from perflint.core.finding import Finding, Severity
from perflint.core.hardware import Hardware
from perflint.core.own_files import read_own_file, shown_path
from perflint.core.report import Report
from perflint.core.spans import Span
from perflint.hardware.profiles import capacity
from perflint.report.baseline_machines import machine_of
from perflint.report.fingerprint import fingerprint, surroundings
from perflint.report.sources import Sources

VERSION = 1
_NUMBERS = ("demand", "budget", "copies")


class Entry(NamedTuple):
    path: str  # relative to the baseline's folder
    code: str
    fingerprint: str
    surroundings: str
    severity: str
    demand: float | None
    budget: float | None
    copies: float | None
    hardware: str

    @property
    def load(self) -> float:
        return (self.demand or 0) / (self.budget or 1)

    @property
    def excess(self) -> float:
        return (self.demand or 0) - (self.budget or 0)

    def accepts(self, found: "Entry") -> bool:
        """Whether a finding at the same place, on the same machine, is no worse than this."""
        graver = Severity[found.severity.upper()] > Severity[self.severity.upper()]
        if graver or (found.copies or 0) > (self.copies or math.inf):
            return False
        if self.demand is None or found.demand is None:
            return True
        # A count that rises along with its allocation keeps its load, and still does more harm.
        grew = found.demand > self.demand and found.excess > self.excess
        return not (grew or found.load > self.load)


class _Found(NamedTuple):
    finding: Finding
    entry: Entry
    earlier: Entry  # as release 0.1.0 would have stored it


# The findings that some files' jobs have on another machine.
Recheck = Callable[[Hardware, list[str]], Report]


def new_findings(report: Report, path: str, recheck: Recheck) -> list[Finding]:
    """The findings that the baseline lacks, or holds in a milder form."""
    if not os.path.lexists(path):
        raise PerflintError(
            f"{shown_path(path)}: no such baseline; write it with --update-baseline"
        )
    unused: dict[str, list[Entry]] = {}
    for entry in sorted(_read(path), key=lambda entry: entry.load):
        unused.setdefault(entry.fingerprint, []).append(entry)
    waiting = dict(enumerate(_found(report, path)))
    files = sorted({found.finding.primary.span.path for found in waiting.values()})

    @cache
    def found_on(capacity: str) -> dict[Span, list[Entry]]:
        machine, there = machine_of(capacity), dict[Span, list[Entry]]()
        for found in _found(recheck(machine, files), path) if machine else ():
            there.setdefault(found.finding.primary.span, []).append(found.entry)
        return there

    def accepts(entry: Entry, found: _Found) -> bool:
        """Demands follow the machine, so the code is compared on the one that was recorded."""
        here = found.entry
        if here.hardware == entry.hardware:
            return entry.accepts(here)
        if (here.demand, here.copies) == (entry.demand, entry.copies):
            return True
        same = found_on(entry.hardware).get(found.finding.primary.span, [])
        there = next((e for e in same if e.code == entry.code), next(iter(same), None))
        if there is None:  # it now fits there
            return (here.demand or 0) <= (entry.demand or 0)
        # The recorded machine is known only roughly, so its budget and severity are left aside.
        return entry.accepts(there._replace(severity=entry.severity, budget=entry.budget))

    # Of several look-alike lines, those whose neighbours are unchanged are the old ones.
    for same_neighbours in (True, False):
        for index, found in list(waiting.items()):
            stored = (
                entry
                for named in (found.entry, found.earlier)
                for entry in unused.get(named.fingerprint, ())
                if entry.surroundings == named.surroundings or not same_neighbours
            )
            if match := next((entry for entry in stored if accepts(entry, found)), None):
                unused[match.fingerprint].remove(match)
                del waiting[index]
    return [found.finding for found in waiting.values()]


def update(report: Report, path: str, was_checked: Callable[[str, str], bool]) -> int:
    """Record a report. Entries stay if this run could not have found them; returns how many.

    `was_checked` is given a rule's code and a file's absolute path.
    """
    found = _found(report, path)
    renewed = Counter(
        name for each in found for name in {each.entry.fingerprint, each.earlier.fingerprint}
    )
    neighbours = {named.surroundings for each in found for named in each[1:]}
    stored = _read(path) if os.path.isfile(path) and os.path.getsize(path) else []
    kept = []
    for entry in sorted(stored, key=lambda entry: entry.surroundings not in neighbours):
        renewed[entry.fingerprint] -= 1
        file = os.path.normpath(os.path.join(os.path.dirname(path), entry.path))
        if renewed[entry.fingerprint] < 0 and os.path.exists(file):
            kept += [] if was_checked(entry.code, file) else [entry]
    _write(path, [*(each.entry for each in found), *kept])
    return len(kept)


def _found(report: Report, path: str) -> list[_Found]:
    folder, sources = os.path.dirname(path), Sources(report.text)

    def entry(finding: Finding, earlier: bool) -> Entry:
        return Entry(
            shown_path(finding.primary.span.path, folder),
            finding.code,
            fingerprint(finding, sources, folder, earlier),
            surroundings(finding, sources, earlier),
            str(finding.severity),
            finding.evidence.demand,
            finding.evidence.budget,
            finding.evidence.copies,
            capacity(report.hardware),
        )

    return [_Found(f, entry(f, False), entry(f, True)) for f in report.findings]


def _read(path: str) -> list[Entry]:
    text = read_own_file(path)
    try:
        document = json.loads(text)
        if document["version"] != VERSION:
            raise PerflintError(
                f"{shown_path(path)}: baseline version {document['version']!r} is not {VERSION}; "
                "use the perflint that wrote it, or delete it and run --update-baseline"
            )
        return [_entry(fields) for fields in document["findings"]]
    except json.JSONDecodeError as error:
        raise PerflintError(f"{shown_path(path)}: not valid JSON at line {error.lineno}") from error
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise PerflintError(f"{shown_path(path)}: not a perflint baseline") from error


def _entry(fields: dict[str, Any]) -> Entry:
    entry = Entry(*(fields[name] for name in Entry._fields))
    for name, value in zip(Entry._fields, entry, strict=True):
        if not isinstance(value, int | float | None if name in _NUMBERS else str):
            raise TypeError(name)
    if entry.severity.upper() not in Severity.__members__:
        raise ValueError(entry.severity)
    return entry


def _write(path: str, entries: Iterable[Entry]) -> None:
    """Sorted and an entry a line, for small diffs; replaced whole, so a failure loses nothing."""
    lines = ",".join(sorted(f"\n    {json.dumps(entry._asdict())}" for entry in entries))
    target = os.path.realpath(path)
    draft = f"{target}.{os.getpid()}.tmp"
    try:
        with open(draft, "x", encoding="ascii", newline="\n") as handle:
            handle.write(f'{{\n  "version": {VERSION},\n  "findings": [{lines}\n  ]\n}}\n')
        os.replace(draft, target)
    except OSError as error:
        with contextlib.suppress(OSError):
            os.remove(draft)
        raise PerflintError(f"{shown_path(path)}: {error.strerror}") from error
