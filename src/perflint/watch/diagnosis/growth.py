"""MEM008: memory that keeps growing."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from perflint.core.finding import Evidence, Finding, Label, Severity
from perflint.core.units import format_bytes
from perflint.runs.record import Inside, Level, Line, Process, Stack
from perflint.watch.diagnosis.case import Case, duration

LEAST_RISE = 25 * 10**6  # of the floor, from each quarter of the run to the next
SHORTEST_SECONDS = 1.0
HARMLESS_SECONDS = 7 * 86400  # if the memory lasts longer than this
_LINES_SEARCHED = 25
_ASSIGNED = re.compile(r"\s*(\w+)\s*=[^=]")


class Growth(NamedTuple):
    rate: float  # bytes each second
    seconds: float


def growing(case: Case) -> dict[Process, Growth]:
    ended_well = case.run.exit_status == 0
    suspects = (p for p in case.run.processes if not (ended_well and _only_loaded(p.inside)))
    found = ((process, _growth(process)) for process in suspects)
    return {process: growth for process, growth in found if growth is not None}


def check(case: Case, growths: Mapping[Process, Growth]) -> Iterator[Finding]:
    run = case.run
    for group in case.groups:
        members = [member for member in group.members if member in growths]
        if not members:
            continue
        worst = max(members, key=lambda member: growths[member].rate)
        rate, seconds = growths[worst]
        killed = any(member.id == run.killed for member in members)
        # A worker that ends gives its memory back, so only those that last can exhaust it.
        lasts = any(member.ended >= 0.8 * run.seconds for member in members)
        together = [m for m in members if m.started <= worst.ended <= m.ended + 1]
        total = sum(growths[member].rate for member in together)
        left = max(0, (run.memory_limit or float("inf")) - run.memory) / total
        message = f"memory grows by {format_bytes(total * 60)} a minute"
        if killed:
            message += ", until the kernel killed the process"
        elif run.memory_limit and lasts:
            message += f", and will run out in {duration(left)}"
        demand = f"{group.each} gained {format_bytes(rate * seconds)} in {duration(seconds)}"
        if per_step := _per_step(worst.inside, rate):
            demand += f", or {format_bytes(per_step)} on each step"
        is_harmful = lasts and (left < HARMLESS_SECONDS or not run.memory_limit)
        yield case.finding(
            "MEM008",
            Severity.ERROR if killed else Severity.WARNING if is_harmful else Severity.NOTE,
            message,
            [*_lines(case, worst.inside), *case.start_labels(group)],
            evidence=Evidence(run.memory, run.memory_limit, "bytes"),
            demand=demand,
            budget=case.memory_budget,
            advice="keep a number and not the tensor (`.item()`), bound the list or cache, "
            "or write results out as they come",
            assumptions=() if killed else ("the growth goes on; a bounded cache would stop",),
        )


def _only_loaded(inside: Inside | None) -> bool:
    """Whether its memory came from one long call, and not from steps."""
    if inside is None or inside.first_step is not None:
        return False
    sites = [site for site in inside.sites if site.activity != "import"]
    once = sum(site.peak for site in sites if 0 < site.visits <= 2)
    return once > 0.8 * sum(site.peak for site in sites)


def _growth(process: Process) -> Growth | None:
    inside = process.inside
    begins = max(inside.imports_until, inside.first_step or 0) if inside else process.started
    ends = (inside and inside.exiting) or process.ended
    levels = [level for level in process.floors if begins <= level.time <= ends]
    whole = len(levels)
    # A process frees its memory as it exits.
    while len(levels) > 0.75 * whole and levels[-1].bytes < 0.9 * max(x.bytes for x in levels):
        levels.pop()
    # It may begin only after a long load.
    return _steady_rise(levels) or _steady_rise(levels[len(levels) // 2 :])


def _steady_rise(levels: Sequence[Level]) -> Growth | None:
    if len(levels) < 8 or (seconds := levels[-1].time - levels[0].time) < SHORTEST_SECONDS:
        return None
    quarters, eighths = _floors(levels, 4), _floors(levels, 8)
    rises = [after.bytes - before.bytes for before, after in pairwise(quarters)]
    tail = [level.bytes for level in levels[-max(3, len(levels) // 8) :]]
    late = min(eighths[-1].bytes - eighths[-2].bytes, max(tail) - min(tail))
    has_levelled = late < max(rises[1:]) / 12
    if min(rises) < LEAST_RISE or has_levelled:
        return None
    # The first quarter may hold the end of a load.
    spent = max(quarters[-1].time - quarters[1].time, seconds / 4)
    return Growth((quarters[-1].bytes - quarters[1].bytes) / spent, seconds)


def _floors(levels: Sequence[Level], parts: int) -> list[Level]:
    """The least in each of some equal stretches of time."""
    times = [level.time for level in levels]
    length = (times[-1] - times[0]) / parts
    cuts = [*(bisect_left(times, times[0] + length * part) for part in range(parts)), len(times)]
    stretches = (levels[first : max(end, first + 1)] for first, end in pairwise(cuts))
    return [min(stretch, key=lambda level: level.bytes) for stretch in stretches]


def _per_step(inside: Inside | None, rate: float) -> float:
    if inside is None or inside.first_step is None or inside.last_step is None:
        return 0
    return rate * (inside.last_step - inside.first_step) / max(inside.steps or inside.batches, 1)


def _lines(case: Case, inside: Inside | None) -> list[Label]:
    if inside is None:
        return []
    # What a line holds now, beyond what it usually held, is what it has gone on gaining.
    sites = [site for site in inside.sites if site.stack and site.peak >= LEAST_RISE]
    sites.sort(key=lambda site: ((site.last or site.peak) - site.held, site.gained), reverse=True)
    # A sample gives all that came since the last one to its line, even to one that only sleeps.
    sampled = [site.stack for site in sites if "sleep(" not in case.source(site.stack[0])]
    traced = _traced(inside)
    gained = sum(line.net for line in inside.lines)
    # Where lines free much, the allocator hands it to others, and no single measure is sure.
    is_clear = traced and -sum(min(line.net, 0) for line in inside.lines) < gained / 4
    stack, *rest = (traced if is_clear else [*traced, *sampled]) or [[]]
    others = [other for other in rest if other[0] != stack[0]][:1]
    labels = case.labels(stack, "what this line allocates is kept")
    keepers = [label for line in stack[:2] for label in _keepers(case, line)]
    doubts = [
        label for other in others for label in case.labels(other[:1], "or what this one does")
    ]
    return [*labels[:1], *keepers[:2], *doubts, *labels[1:]]


def _traced(inside: Inside) -> list[Stack]:
    """The lines that gained, once each line that frees has cancelled one of about its size."""
    gains = sorted((line for line in inside.lines if line.net > 0), key=lambda line: -line.net)
    for freed in sorted(line.net for line in inside.lines if line.net < 0):
        match = min(gains, key=lambda line: abs(line.net + freed), default=None)
        if match is not None and 0.7 < match.net / -freed < 1.4:
            gains.remove(match)
    # A line that ran once was loading, and not leaking.
    repeated = [line for line in gains if line.passes != 1 and line.net >= LEAST_RISE / 100]
    # The allocator may hand one line what another freed. The leak is the one that gains most often.
    large = [line for line in repeated if line.net >= repeated[0].net / 4]
    return [line.stack for line in sorted(large, key=lambda line: -line.passes)]


def _keepers(case: Case, line: Line) -> Iterator[Label]:
    """Later lines that put what a line assigned, or what is made from it, into something else."""
    assigned = _ASSIGNED.match(case.source(line))
    names = [assigned[1]] if assigned else []
    for number in range(line.line + 1, line.line + _LINES_SEARCHED if names else 0):
        text, value = case.source(Line(line.path, number)), rf".*\b(?:{'|'.join(names)})\b"
        if re.match(r"\s*(?:def|class|function) ", text):
            return
        if re.search(rf"(?:\b(?:append|extend|add|push!)\(|\+=|\]\s*=){value}(?!\.item)", text):
            yield case.label(Line(line.path, number), "which may be what keeps it")
        elif (made := _ASSIGNED.match(text)) and re.match(value, text[made.end() - 1 :]):
            names.append(made[1])
