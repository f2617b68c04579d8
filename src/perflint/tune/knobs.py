"""The settings that a trial may change, as a first run and the plan show them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from perflint.advice.layouts import THREAD_VARIABLES
from perflint.core.command import Setting
from perflint.core.events import Compute, SetThreads
from perflint.core.job import Job, walk
from perflint.core.spans import Span
from perflint.core.values import at_least
from perflint.runs import matching
from perflint.runs.groups import Group, all_groups, at_once
from perflint.runs.record import Count, Line, Process, Run
from perflint.tune.calls import statement_lines
from perflint.watch.diagnosis import pauses

Value: TypeAlias = int | str
WAIT_POLICY = "OMP_WAIT_POLICY"
UNSET, FROZEN, FROZEN_AND_RARE, RARE = "default", "freeze", "freeze, threshold", "threshold"
RAISED_THRESHOLD = 50_000
MOST_COUNTS = 4
LEAST_SHARE = 0.1  # of the job's work, below which a count is not worth trials
_JULIA_THREADS = re.compile(r"(?:-t|--threads=?)(\d*|auto)")


@dataclass(frozen=True, eq=False)
class Knob:
    kind: str  # a count's kind, or "policy", "collector" or "own"
    name: str
    current: Value
    choices: tuple[Value, ...] = ()  # for a knob that is no count
    least: int = 1
    # How a trial sets it. The first of these that is there is used.
    word: tuple[int, int, int] | None = None  # the index of a word of the command, and its part
    lines: tuple[Line, ...] = ()  # the calls whose argument the agent overrides
    variables: tuple[str, ...] = ()
    label: str = ""  # of the call: "DataLoader"
    parameter: str = ""
    setting: Setting | None = None  # as the plan traced it
    program: str = ""
    # What each unit of it asks of the machine.
    holders: int = 1  # the processes that each have this count
    holder: Group | None = field(default=None, repr=False)
    workers: Group | None = field(default=None, repr=False)
    busy: float = 1
    bytes_each: int = 0
    is_stream: bool = False

    @property
    def is_count(self) -> bool:
        return not self.choices


# The knobs that differ from the command as it stands, in the order of the knobs.
Layout: TypeAlias = tuple[tuple[Knob, Value], ...]


def value_of(knob: Knob, layout: Layout) -> Value:
    return dict(layout).get(knob, knob.current)


def describe(layout: Layout, knobs: Sequence[Knob]) -> str:
    """Knobs with one name are told apart by their lines."""

    def name(knob: Knob) -> str:
        is_shared = knob.lines and sum(other.name == knob.name for other in knobs) > 1
        return f"{knob.name}:{knob.lines[0].line}" if is_shared else knob.name

    return " ".join(f"{name(knob)}={value}" for knob, value in layout) or "as it stands"


def own_knobs(varied: Mapping[str, Sequence[str]]) -> list[Knob]:
    return [Knob("own", name, values[0], tuple(values)) for name, values in varied.items()]


def find_knobs(run: Run, job: Job | None, command: Sequence[str]) -> list[Knob]:
    groups = [group for group in all_groups(run) if group.role != "helper"]
    weighed = [found for group in groups for found in _counts(run, group, job, command)]
    ranked = sorted((e for e in weighed if e[0] >= LEAST_SHARE), key=lambda entry: -entry[0])
    merged: dict[object, Knob] = {}
    for _, knob in ranked:
        # Calls that take their count from one place change together.
        origin = knob.setting and knob.lines and knob.setting.value.origin.span
        same = (k for k, other in merged.items() if set(other.lines) & set(knob.lines))
        key = next(same, (knob.kind, origin or knob.lines or knob.variables))
        first = merged.setdefault(key, knob)
        merged[key] = replace(first, lines=tuple(dict.fromkeys((*first.lines, *knob.lines))))
    knobs = list(merged.values())[:MOST_COUNTS]
    has_openmp = any(k.kind == "threads" and k.label in ("torch", "OpenMP") for k in knobs)
    if has_openmp and WAIT_POLICY not in os.environ:
        program = next(knob.program for knob in knobs if knob.kind == "threads")
        choices = (UNSET, "PASSIVE")
        knobs.append(
            Knob("policy", WAIT_POLICY, UNSET, choices, variables=(WAIT_POLICY,), program=program)
        )
    return [*knobs, *_collector(run)]


def _counts(
    run: Run, group: Group, job: Job | None, command: Sequence[str]
) -> Iterator[tuple[float, Knob]]:
    """Each with the share of the job's work that it bears on."""
    total = sum(map(_work, run.processes)) or 1
    share = sum(map(_work, group.members)) / total
    kinds = ("threads", "pool", "tasks", "loader")
    by_line = {count.stack[0]: count for count in group.counts(*kinds) if count.stack}
    for line, count in by_line.items():
        setting, defines_work = _traced(job, count)
        if defines_work or (count.value < 1 and count.kind != "loader"):
            continue
        knob = _at_call(group, line, count, setting)
        if count.kind == "loader":
            yield _loader(run, group, knob)
        elif count.kind == "pool":
            yield from _pool(group, knob)
        else:
            below = sum(_work(m) for g in group.walk() for m in g.members) / total
            yield max(below, LEAST_SHARE), knob
    is_set = any(above.counts("threads") for above in group.lineage()[-2:])
    if not is_set and group.role != "loader" and group.insides:
        yield from ((share, knob) for knob in _by_variable(run, group, job, command))


def _at_call(group: Group, line: Line, count: Count, setting: Setting | None) -> Knob:
    origin = setting.value.origin if setting else None
    is_named = origin and origin.span and re.fullmatch(r"[\w.-]+", origin.label)
    return Knob(
        count.kind,
        origin.label if origin and is_named else count.name,
        count.value,
        least=count.least,
        lines=(line,),
        label=count.label,
        parameter=count.name,
        setting=setting,
        program=group.program,
        holders=group.copies,
        holder=group,
        busy=_duty(group.members) / (count.value if count.kind == "tasks" else 1),
    )


def _loader(run: Run, group: Group, knob: Knob) -> tuple[float, Knob]:
    everything = [x for process in run.processes if process.inside for x in process.inside.loaders]
    own = [
        x for inside in group.insides for x in inside.loaders if tuple(x.stack[:1]) == knob.lines
    ]
    workers = _started_at(group, knob)
    waited = sum(loader.waited for loader in own)
    if workers is not None:
        busy, size = _duty(workers.members), max(member.own for member in workers.members)
    else:  # a forked worker may come to copy much of its parent
        # Time that it waited for a CPU would be work on a quiet machine.
        wanted, got = (sum(getattr(m, name) for m in group.members) for name in ("runnable", "cpu"))
        computing = sum(loader.busy for loader in own) * max(1, wanted / (got or 1))
        busy = min(1, computing / waited) if waited else 1
        size = max(member.own for member in group.members) // 2
    share = sum(x.batches for x in own) / (sum(x.batches for x in everything) or 1)
    is_stream = any(loader.stream for loader in own)
    return share, replace(knob, workers=workers, busy=busy, bytes_each=size, is_stream=is_stream)


def _pool(group: Group, knob: Knob) -> Iterator[tuple[float, Knob]]:
    if (workers := _started_at(group, knob)) is not None:
        size = (
            sum(max(m.own for m in g.members) * g.copies for g in workers.walk()) // workers.copies
        )
        lasted = max(m.ended for m in workers.members) - min(m.started for m in workers.members)
        share = lasted / max(max(m.ended - m.started for m in group.members), 1e-3)
        yield share, replace(knob, workers=workers, busy=_duty(workers.members), bytes_each=size)


def _started_at(group: Group, knob: Knob) -> Group | None:
    return next((child for child in group.children if tuple(child.stack[:1]) == knob.lines), None)


def _by_variable(run: Run, group: Group, job: Job | None, command: Sequence[str]) -> Iterator[Knob]:
    """The threads of a process whose code sets none."""
    found = group.counts("default")
    work = [
        event.pool
        for above, body in (walk(job.body) if job else ())
        for event in body.events
        if isinstance(event, Compute) and event.pool and matching.program_of(above) == group.program
    ]
    is_threaded = any(
        m.cpu > 0.5 and m.runnable > 1.3 * (m.ended - m.started) for m in group.members
    )
    if not found and not work and (not is_threaded or group.counts("tasks", "pool")):
        return
    label = found[0].label if found else work[0].runtime if work else "OpenMP"
    setting = next((pool.setting for pool in work if pool.explicit), None)
    # MKL and OpenBLAS follow OpenMP's variable unless their own is set.
    own = [pool.remedy.variable for pool in work if pool.remedy.variable not in THREAD_VARIABLES]
    named = {*os.environ, *(pool.setting.name for pool in work if pool.setting and pool.explicit)}
    own = [THREAD_VARIABLES[0], *filter(None, own), *sorted(named & {*THREAD_VARIABLES})]
    variables = (found[0].name,) if label == "Julia" else tuple(dict.fromkeys(own))
    given = os.environ.get(variables[0], "")
    planned = max((at_least(pool.threads) for pool in work), default=0)
    default = int(given) if given.isdecimal() else planned or run.hardware.usable_cpus or 1
    word = _julia_word(command) if label == "Julia" else None
    yield Knob(
        "threads",
        "--threads" if word else variables[0],
        found[0].value if found else default,
        word=word,
        variables=variables,
        label=label,
        setting=setting,
        program=group.program,
        holders=at_once(group.members),
        holder=group,
        busy=_duty(group.members),
    )


def _julia_word(command: Sequence[str]) -> tuple[int, int, int] | None:
    for index, word in enumerate(command[:-1]):
        if word.endswith(".jl"):
            break
        if match := _JULIA_THREADS.fullmatch(word):
            return (index, *match.span(1)) if match[1] else (index + 1, 0, len(command[index + 1]))
    return None


def _collector(run: Run) -> Iterator[Knob]:
    paused = [process for process in run.processes if pauses.severity_of(process)]
    inside = paused[0].inside if paused else None
    if inside is None or not inside.runtime.startswith("Python"):
        return
    heap, trigger = pauses.heap(inside), pauses.trigger(inside)
    own = [line for line in heap.stack if line not in trigger.stack] if heap and trigger else []
    extent = statement_lines(own[-1]) if own else None
    if extent is None:
        yield Knob("collector", "gc", UNSET, (UNSET, RARE), program=inside.program)
    else:
        lines = tuple(Line(own[-1].path, number) for number in extent)
        yield Knob("collector", "gc", UNSET, (UNSET, FROZEN, FROZEN_AND_RARE), lines=lines)


def _work(process: Process) -> float:
    """Its CPU time, without that of its imports."""
    return process.inside.cpu if process.inside and process.inside.imports_until else process.cpu


def _duty(members: Sequence[Process]) -> float:
    """How much of its time a process wants a CPU, leaving out its imports and its own loading."""
    wanted = lived = 0.0
    for member in members:
        inside = member.inside
        imports = max(0, inside.imports_until - member.started) if inside else 0
        loading = sum(loader.busy for loader in inside.loaders) if inside else 0
        wanted += max(0, member.runnable - imports - loading)
        lived += max(0, member.ended - member.started - imports)
    return min(1, wanted / lived) if lived > 0.5 else 1


def _traced(job: Job | None, count: Count) -> tuple[Setting | None, bool]:
    """The setting behind a call's count, and whether that count defines the experiment."""
    for _, body in walk(job.body) if job else ():
        for group in body.groups if count.kind != "threads" else ():
            if _holds(group.span, count.stack[0]):
                return group.count, group.defines_work or group.environments
        for loader in body.serial_loaders if count.kind == "loader" else ():
            if _holds(loader.span, count.stack[0]):
                return loader.workers, False
        for event in body.events if count.kind == "threads" else ():
            if isinstance(event, SetThreads) and _holds(event.span, count.stack[0]):
                return event.pool.setting, False
    return None, False


def _holds(span: Span, line: Line) -> bool:
    return span.path == line.path and span.line <= line.line <= span.end_line
