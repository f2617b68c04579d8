"""What a job starts, what that needs, and what to set."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

from perflint.advice import recommendations
from perflint.advice.asking.request import Request, requests
from perflint.advice.outline import Node, outline
from perflint.advice.recommendations import Recommendation
from perflint.advice.remarks import Remark, clamped_counts
from perflint.advice.solver import Solution, solve
from perflint.advice.tallies import Tally, tallies
from perflint.checks.budget import memory_budget
from perflint.checks.cpu.common import arithmetic
from perflint.checks.labels import assumptions
from perflint.checks.memory_demand import memory_of, size_of
from perflint.checks.merge import merge
from perflint.checks.overrun import Overrun, scopes
from perflint.checks.process import Process, process_tree
from perflint.checks.registry import check_all
from perflint.checks.severity import why_elsewhere
from perflint.core.data import DataKind
from perflint.core.events import Load
from perflint.core.finding import Evidence, Finding, Severity
from perflint.core.hardware import Hardware
from perflint.core.incomplete import gaps_of, incomplete
from perflint.core.job import Cause, Gap, Job, Role
from perflint.core.units import plural
from perflint.project.files import Files


class Gauge(NamedTuple):
    """A demand beside its budget. Demands are lower bounds."""

    now: Evidence
    after: float | None  # with the recommendations applied
    arithmetic: str
    budget: str


class Plan(NamedTuple):
    entry: str
    name: str
    cpu: Gauge
    memory: Gauge
    tree: Node
    unresolved: tuple[Gap, ...]  # the gravest first
    recommended: tuple[Recommendation, ...]
    assumptions: tuple[str, ...]
    notes: tuple[str, ...]
    memory_findings: tuple[Finding, ...]  # what no count cures
    hardware: Hardware
    requests: tuple[Request, ...]
    remarks: tuple[Remark, ...]  # unlike the notes, they leave it true that the job fits
    tallies: tuple[Tally, ...]
    guesses: tuple[Gap, ...]  # from names, where they may hide a finding

    @property
    def complete(self) -> bool:
        return all(gap.cause is Cause.ASIDE for gap in self.unresolved)


def plan(job: Job, files: Files) -> Plan:
    root = process_tree(job)
    solution = solve(root)
    recommended = [recommendations.for_grant(grant, files) for grant in solution.grants]
    for change in solution.changes.values():
        recommended.append(recommendations.for_change(change, solution, files))
    recommended += [recommendations.for_fault(fault, files) for fault in solution.other_faults()]
    values = [knob.value for knob in solution.demand.knobs()]
    asked = tuple(requests(solution, complete=incomplete(job) is None))
    remarks = [*clamped_counts(root), *(remark for entry in asked for remark in entry.remarks)]
    gaps = [*gaps_of(job), *_unknown_sizes(root)]
    return Plan(
        entry=job.entry,
        name=job.name,
        cpu=_cpu(solution),
        memory=_memory(solution),
        tree=outline(root),
        unresolved=tuple(dict.fromkeys(gap for gap in gaps if not gap.is_guess)),
        recommended=tuple({entry[:4]: entry for entry in recommended}.values()),
        assumptions=assumptions(root, values),
        notes=tuple(_notes(solution)),
        memory_findings=tuple(
            finding
            for finding in merge(check_all(root))
            if finding.code.startswith("MEM") and finding.severity > Severity.NOTE
        ),
        hardware=job.resources.hardware,
        requests=asked,
        remarks=tuple(dict.fromkeys(remarks)),
        tallies=tuple(dict.fromkeys(tallies(solution.demand))),
        guesses=tuple(gap for gap in gaps if gap.is_guess),
    )


def _cpu(solution: Solution) -> Gauge:
    """The scope that is fullest."""
    demand = solution.demand
    peaks = [Overrun(scope, scope.peak(demand, {}), None) for scope in scopes(demand.root)]
    if not peaks:
        threads = demand.peak(demand.root, {}).threads({})
        return Gauge(Evidence(threads, None, "threads"), None, "", "the allocation is not known")
    fullest = max(peaks, key=lambda peak: peak.moment.threads({}) / peak.budget.cpus)
    scope = fullest.scope
    after = scope.peak(demand, solution.caps).threads(solution.caps) * scope.replicas
    now = Evidence(fullest.demand, scope.budget.cpus * scope.replicas, "threads")
    return Gauge(now, after, arithmetic(fullest), scope.budget.describe(scope.replicas))


def _memory(solution: Solution) -> Gauge:
    root = solution.demand.root

    def fullness(process: Process) -> tuple[float, float]:
        budget = memory_budget(process).bytes or math.inf
        return memory_of(root, {}, process) / budget, -budget

    limited = {process.resources.memory: process for process in reversed(list(root.walk()))}
    fullest = max(limited.values(), key=fullness)
    budget, now = memory_budget(fullest), memory_of(root, {}, fullest)
    after = memory_of(root, solution.caps, fullest)
    text = "bulk data of known size" if now else "no bulk data of known size"
    return Gauge(
        Evidence(now or None, budget.bytes, "bytes"), after or None, text, budget.describe()
    )


def _unknown_sizes(root: Process) -> Iterator[Gap]:
    for process in root.walk():
        for load in process.events(Load):
            data = load.data
            weighs = process.copies > 1 and data.kind is not DataKind.MEMORY_MAP and not data.varies
            if weighs and load.kept and data.source and not size_of(data):
                hint = f'declare "{data.source}" = {{ size = "..." }} under [tool.perflint.sizes]'
                yield Gap(load.span, f"the size of {data.source} is not known", hint, Cause.ASIDE)


def _notes(solution: Solution) -> Iterator[str]:
    root = solution.demand.root
    if reason := why_elsewhere(root):
        yield reason
    if not solution.fits:
        yield "no count makes this fit: start fewer commands at a time"
    if any(change.budget is None for change in solution.changes.values()):
        yield "a count is lowered only so that the copies of data fit in memory"
    nodes = root.resources.hardware.numa_nodes or 1
    ranks = max((p.copies for p in root.walk() if p.role is Role.RANKS), default=0)
    if nodes > 1 and ranks > 1 and root.resources.cpuset is None:
        each = plural(math.ceil(ranks / nodes), "rank")
        yield f"bind {each} to each of the {nodes} NUMA nodes (numactl --cpunodebind=N --membind=N)"
