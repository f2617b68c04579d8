"""A run with its source at hand, and the parts that every measured finding is made of."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable, Iterator
from functools import cached_property

from perflint.api.unsaved import COMMAND_NAME
from perflint.checks.labels import related
from perflint.core.finding import Evidence, Finding, Label, Severity
from perflint.core.spans import Span
from perflint.core.units import format_bytes, format_count, plural
from perflint.project.files import Files
from perflint.report.sources import Sources
from perflint.runs import matching
from perflint.runs.groups import Group, all_groups
from perflint.runs.record import Expected, Line, Run, Stack

# Wasted memory warns from the larger of these.
MATERIAL_BYTES, MATERIAL_SHARE = 100 * 10**6, 0.003
BUSY_NEIGHBOURS = 0.25  # of the job's CPUs


class Case:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.groups = [group for group in all_groups(run) if group.role != "helper"]
        self._command_path = os.path.join(run.cwd, COMMAND_NAME)
        self._sources = Sources(self.text)

    def text(self, path: str) -> str:
        """Raises Unreadable."""
        if path == self._command_path:
            return command_line(self.run)
        real = os.path.realpath(path)
        return Files(os.path.dirname(real)).text(real)

    def source(self, line: Line) -> str:
        rows = self._sources.rows(line.path)
        return rows[line.line - 1].text if 0 < line.line <= len(rows) else ""

    def label(self, line: Line, message: str) -> Label:
        text = self.source(line)
        first, number = len(text) - len(text.lstrip()) + 1, max(line.line, 1)
        return Label(
            Span(line.path, number, first, number, max(len(text.rstrip()) + 1, first)), message
        )

    def labels(self, stack: Stack, message: str) -> list[Label]:
        """A line, and then those that led to it."""
        known = [line for line in stack if line.line]
        return [
            self.label(line, "called from here" if n else message) for n, line in enumerate(known)
        ]

    def start_labels(self, group: Group) -> Iterator[Label]:
        """Where each group that multiplies a process is started, and given its size."""
        for above in reversed(group.lineage()):
            if above.size > 1 or above.role == "loader":
                message = above.counted(above.size)
                yield from self.labels(above.stack[:1], message)
                yield from self.origin_labels(self.expected_for(above), message)

    def expected_for(self, group: Group) -> Expected | None:
        starts = (entry for entry in self.expected if entry.kind not in ("threads", "data"))
        return next((e for e in starts if group in matching.groups_for(e, self.groups)), None)

    def expected_at(self, kind: str, stack: Stack) -> Expected | None:
        return next((e for e in self.expected if e.kind == kind and matching.meets(e, stack)), None)

    def origin_labels(self, entry: Expected | None, message: str) -> list[Label]:
        return self.labels([entry.origin], message) if entry and entry.origin else []

    @property
    def expected(self) -> list[Expected]:
        return self.run.prediction.entries if self.run.prediction else []

    @property
    def material_bytes(self) -> float:
        return max(MATERIAL_BYTES, MATERIAL_SHARE * (self.run.memory_limit or 0))

    @property
    def memory_budget(self) -> str:
        limit, peak = self.run.memory_limit, format_bytes(self.run.memory)
        return f"{format_bytes(limit)} of memory; the job's peak was {peak}" if limit else ""

    def cpu_budget(self, cpus: float) -> str:
        machine = self.run.hardware
        if cpus >= machine.logical_cpus:
            return f"{plural(cpus, 'CPU')} ({plural(machine.physical_cores, 'core')})"
        kind = "a quota" if cpus == machine.cpu_quota else "the affinity mask"
        return f"{plural(cpus, 'CPU')} ({kind} on a host of {machine.logical_cpus})"

    @cached_property
    def neighbours(self) -> tuple[str, ...]:
        """A caution for findings that other work can sway."""
        others = self.run.mean("others")
        if others < BUSY_NEIGHBOURS * self.run.cpus:
            return ()
        held = format_count(round(others, 1))
        return (f"other work held {held} of the job's CPUs, and is not counted in these numbers",)

    def finding(
        self,
        code: str,
        severity: Severity,
        message: str,
        labels: Iterable[Label],
        *,
        evidence: Evidence,
        demand: str,
        advice: str,
        budget: str = "",
        assumptions: tuple[str, ...] = (),
    ) -> Finding:
        """With no line to name, it marks the command."""
        first, *others = [*labels] or [self.label(Line(self._command_path, 1), "")]
        return Finding(
            code=code,
            severity=severity,
            message=f"measured: {message}",
            primary=first,
            related=related(first.span, others),
            evidence=evidence,
            demand=demand,
            budget=budget,
            advice=advice,
            assumptions=assumptions,
        )


def command_line(run: Run) -> str:
    return " ".join(word if "***" in word else shlex.quote(word) for word in run.command)


def duration(seconds: float) -> str:
    for unit, length, least in (("days", 86400, 2), ("h", 3600, 2), ("min", 60, 2), ("s", 1, 0.1)):
        if seconds >= least * length:
            amount = seconds / length
            return f"{format_count(round(amount, 1 if amount < 10 else None))} {unit}"
    return f"{format_count(round(seconds * 1000, 1))} ms"


def percent(share: float) -> str:
    return f"{min(share, 1):.0%}"


def about(number: float) -> str:
    return format_count(round(number, 1))
