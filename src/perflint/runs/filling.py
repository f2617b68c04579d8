"""`--run`: gives a traced job the measured counts and sizes that its source leaves unknown."""

from __future__ import annotations

import hashlib
import statistics
from collections.abc import Sequence
from dataclasses import dataclass, field

from perflint.checks.memory_demand import captured_by, held_by, size_of
from perflint.checks.process import Process, process_tree
from perflint.core import job as traced
from perflint.core.data import Data, DataKind
from perflint.core.events import Allocate, Compute, SetThreads
from perflint.core.job import Transfer
from perflint.core.own_files import shown_path
from perflint.core.spans import Span
from perflint.core.values import Const, Value, at_least, number_of
from perflint.runs import matching, sources, storage
from perflint.runs.groups import Group, all_groups
from perflint.runs.record import Run

_SMALLEST_BYTES = 10**6


@dataclass(frozen=True)
class Recorded:
    """A record, with its places moved to today's files."""

    name: str
    changes: tuple[str, ...]
    run: Run = field(repr=False)
    digest: str = ""  # which stands for the run in a cache's keys

    @classmethod
    def read(cls, path: str) -> Recorded:
        run = storage.load(path)
        changes = tuple(sources.relocate(run, path))
        return cls(shown_path(path), changes, run, hashlib.sha256(ascii(run).encode()).hexdigest())


def fill(job: traced.Job, records: Sequence[Recorded]) -> None:
    """From the record with the most memory among those that ran the job's programs."""
    programs = {matching.program_of(above) or job.entry for above, _ in traced.walk(job.body)}
    known = [r for r in records if programs & {g.program for g in all_groups(r.run)}]
    if known:
        _Filler(job, max(known, key=lambda record: record.run.memory)).fill()


class _Filler:
    def __init__(self, job: traced.Job, record: Recorded) -> None:
        self._job, self._record = job, record
        self._groups = all_groups(record.run)
        self._note = f"measured in {record.name}"
        self._top = Span(job.entry, 1, 1, 1, 1)
        self._settled: set[Span | None] = set()
        self._counted: set[Group] = set()

    def fill(self) -> None:
        job = self._job
        for above, body in traced.walk(job.body):
            self._fill_counts(body, matching.program_of(above) or job.entry)
        matched = {process: self._groups_of(process) for process in process_tree(job).walk()}
        self._counted = {group for found in matched.values() for group in found}
        for process, found in matched.items():
            if found:
                self._fill_memory(process, max(found, key=_own))
        self._fill_shared()
        job.gaps[:] = [
            gap
            for gap in job.gaps
            if gap.cause is not traced.Cause.COUNT or gap.span not in self._settled
        ]
        job.assumptions.append(f"what the source leaves unknown is as {self._note}")
        job.assumptions += self._record.changes

    def _measured(self, amount: int, unknown: Value) -> Const:
        return Const(amount, unknown.origin._replace(label=self._note, editable=False))

    def _fill_counts(self, body: traced.Body, program: str) -> None:
        for group in body.groups:
            if not isinstance(group.count.value, Const):
                amount = matching.measure(matching.expected_group(group), self._groups)
                if amount is not None:
                    value = self._measured(amount, group.count.value)
                    group.count = group.count._replace(value=value)
                    self._settled |= {group.span, group.count.site}
        for event in body.events:
            if not isinstance(event, Compute | SetThreads) or (pool := event.pool) is None:
                continue
            if not isinstance(pool.threads, Const):
                amount = matching.measure(matching.expected_threads(event, program), self._groups)
                if amount is not None:
                    value = self._measured(amount, pool.threads)
                    setting = pool.setting and pool.setting._replace(value=value)
                    event.pool = pool._replace(threads=value, setting=setting)
                    self._settled |= {event.span, setting and setting.site}

    def _groups_of(self, process: Process) -> list[Group]:
        group = process.group
        if group is None:  # a script that is a job of its own
            return [top for top in self._groups if top.program == self._job.entry][:1]
        # A launcher's node may name the same program as the ranks below it.
        is_launcher = any(inner.program == group.program != "" for inner in process.body.groups)
        if is_launcher and not process.body.events:
            return []
        return matching.groups_for(matching.expected_group(group), self._groups)

    def _fill_memory(self, process: Process, measured: Group) -> None:
        """Each member gets its measured private memory, by line where the source explains it."""
        held: dict[Data, int] = {}
        lines = set()
        for event in matching.holdings(process.body):
            data, size = event.data, matching.held_at(matching.expected_data(event), measured)
            if size < _SMALLEST_BYTES or event.span[:2] in lines:
                continue
            lines.add(event.span[:2])
            held[data] = size
            if number_of(data.bytes) is None:
                # A shard shrinks as its holders multiply.
                share = measured.size / max(process.count, 1) if data.varies else 1
                data.bytes = Const(max(int(size * share), at_least(data.bytes)))
                data.size_note = self._note
        rest = _own(measured) + self._unplanned_below(measured) // measured.copies
        copied = [c.data for c in captured_by(process) if c.transfer is not Transfer.PER_TASK]
        for data in (*(data for data, _ in held_by(process)), *copied):
            then = held.get(data, size_of(data))
            rest -= then if data.varies else min(then, size_of(data))
        self._add(
            process.body,
            process.group.span if process.group else self._top,
            "interpreter, libraries and the rest",
            rest,
        )

    def _unplanned_below(self, group: Group) -> int:
        """Processes that the plan lacks still multiply with those that start them."""
        children = [child for child in group.children if child not in self._counted]
        unplanned = [c for c in children if self._counted.isdisjoint(c.walk()) and group.copies > 1]
        below = [inner for child in unplanned for inner in child.walk()]
        self._counted.update(below)
        return sum(member.own_at_peak or 0 for inner in below for member in inner.members)

    def _fill_shared(self) -> None:
        """What no member holds alone counts once: launchers and shared memory."""
        run = self._record.run
        members = (member for group in self._counted for member in group.members)
        rest = run.memory - sum(member.own_at_peak or 0 for member in members)
        self._add(self._job.body, self._top, "launchers and shared memory", rest)

    def _add(self, body: traced.Body, span: Span, label: str, size: int) -> None:
        if size >= _SMALLEST_BYTES:
            data = Data(
                DataKind.OTHER, span, label, Const(size), source=label, size_note=self._note
            )
            body.events.append(Allocate(span=span, data=data))


def _own(group: Group) -> int:
    """A member's, when the job was at its largest if the group was there then."""
    at_peak = [m.own_at_peak for m in group.members if m.own_at_peak is not None]
    return int(statistics.mean(at_peak or [member.own for member in group.members]))
