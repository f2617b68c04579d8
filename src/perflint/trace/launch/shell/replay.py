"""Turns the runs of a script into groups, so that a sweep's program is traced once."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

from perflint.core.command import Setting
from perflint.core.job import Cause, Group
from perflint.core.values import Bounds, Const, Origin, Value, number_of
from perflint.project.console_scripts import console_scripts
from perflint.trace.launch.commands.call import Call, Process, command_group
from perflint.trace.launch.commands.words import Word, outline, varied, varied_line
from perflint.trace.launch.shell.mounts import is_remounted
from perflint.trace.launch.shell.record import Run

# The most lines of one script that the same program is traced for.
MOST_LINES = 12
_NAMES_A_FILE = re.compile(r"\.(py|jl|sh|ipynb|sbatch|slurm|pbs)$")


@dataclass(slots=True, eq=False)
class _Batch:
    """The runs of one line that are alive together, and the time for which that holds."""

    runs: list[Run]
    count: Setting
    begins: float
    ends: float
    group: Group | None = None


def replay(runs: list[Run], process: Process, peers: bool = False) -> None:
    """`peers` says that the runs come from several members of the process's own group."""
    batches = [batch for same in _by_line(runs, process) for batch in _batches(same, peers)]
    moments = [(batch.begins, True, batch) for batch in batches]
    moments += [(batch.ends, False, batch) for batch in batches]
    branches: dict[int, int] = {}
    timeline = process.timeline
    for _, begins, batch in sorted(moments, key=lambda moment: moment[:2]):
        if not begins and batch.group:
            process.finish(batch.group)
            continue
        run = batch.runs[-1]
        arms = [(branches.setdefault(branch, timeline.tick()), arm) for branch, arm in run.arms]
        batch.group = command_group(_title(run), run.span, batch.count)
        origin = batch.count.value.origin
        is_throttled = origin.editable and all(origin != bound.origin for bound in run.passes)
        batch.group.defines_work = not is_throttled
        if run.call and is_remounted(run.call):
            batch.group.resources = run.call.resources
        with timeline.at(timeline.place._replace(arms=(*timeline.place.arms, *arms))):
            member = process.start(batch.group)
        if run.call:
            member.run(_common_call([each.call for each in batch.runs if each.call]))
        else:
            inner = [inner for each in batch.runs for inner in each.inner]
            replay(inner, member, peers or len(batch.runs) > 1)
        if batch.group.body.groups or batch.group.language:
            _explain(batch.count, member)


def _title(run: Run) -> str:
    return run.call.title if run.call else "background job"


def _explain(count: Setting, process: Process) -> None:
    if not isinstance(count.value, Const):
        reason = "the number of background jobs that run at once is not known"
        process.gap(count.site, reason, "limit them with `xargs -P` or `wait -n`", Cause.COUNT)


def _by_line(runs: list[Run], process: Process) -> Iterator[list[Run]]:
    """The runs that each line makes of each program."""
    programs: dict[tuple[str, str], dict[object, list[Run]]] = {}
    for run in runs:
        words = [word.outline for word in run.call.words] if run.call else [""]
        script = next((word for word in words[1:] if _NAMES_A_FILE.search(word)), "")
        if len(runs) > MOST_LINES and (not script or " " in script):
            script = _named_program(words, process)
        lines = programs.setdefault((words[0], script), {})
        lines.setdefault((run.site, tuple(arm for _, arm in run.arms)), []).append(run)
    for (_, script), lines in programs.items():
        found = list(lines.values())
        if len(found) <= MOST_LINES or not script:
            yield from found
            continue
        # A long list of experiments: those in the background add up, and the rest are sampled.
        overlapping = [line for line in found if _end(line[0]) > line[0].begins + 1]
        together = [run for line in overlapping for run in line if not run.arms]
        yield from filter(None, [sorted(together, key=lambda run: run.begins)])
        single = [line for line in found if line[0] not in together]
        half = MOST_LINES // 2
        largest = sorted(single[half:], key=lambda line: -max(map(_magnitude, line)))
        yield from single[:half] + largest[:half]
        if largest[half:]:
            reason = f"only {MOST_LINES} of the {len(single)} lines that run {script} are traced"
            process.gap(largest[half][0].span, reason.replace("\0", "*"), cause=Cause.LIMIT)


def _named_program(words: list[str], process: Process) -> str:
    """The script, module or installed command that a line comes to, also inside quoted text."""
    spelt = " ".join(words).split()
    files = process.tracing.files
    commands = files.memo("console scripts", lambda: console_scripts(files))
    module = (name for flag, name in pairwise(spelt) if flag == "-m" and name[0].isalpha())
    installed = (w for w in spelt if w in commands)
    return next(chain(module, installed, filter(_NAMES_A_FILE.search, reversed(spelt))), "")


def _batches(runs: list[Run], peers: bool) -> Iterator[_Batch]:
    alive: list[Run] = []
    fullest: list[Run] = []
    for run in runs:
        alive = [each for each in alive if _end(each) > run.begins] + [run]
        if _weight(alive) > _weight(fullest):
            fullest = alive
    count = _count(fullest, runs)
    if len(fullest) > 1 or peers:
        chosen = runs if peers else fullest
        shown = [run for run in chosen if run is not fullest[-1]] + [fullest[-1]]
        yield _Batch(shown, count, fullest[-1].begins, min(map(_end, fullest)))
        return
    # Of runs that take turns, the first and the one with the largest numbers tell the most.
    for run in dict.fromkeys([fullest[0], max(runs, key=_magnitude)]):
        yield _Batch([run], _count([run], runs), run.begins, _end(run))


def _end(run: Run) -> float:
    return math.inf if run.ends is None else run.ends


def _weight(runs: list[Run]) -> float:
    return sum(run.weight for run in runs) + any(run.unbounded for run in runs) / 2


def _magnitude(run: Run) -> int:
    if run.call is None:
        return max(map(_magnitude, run.inner), default=0)
    texts = [text for word in run.call.words for text in word.outline.split()]
    texts += (outline(text) for _, text in run.call.texts.values())
    numbers = (re.fullmatch(r"(?:.*=)?([0-9]{1,4})", text) for text in texts)
    return sum(int(number[1]) for number in numbers if number)


def _count(alive: list[Run], runs: list[Run]) -> Setting:
    peak, loop = sum(run.weight for run in alive), alive[-1].loop
    origin = Origin(loop, "background jobs")
    if any(run.unbounded for run in alive):
        return Setting("background jobs", Bounds(1, math.inf, origin), loop)
    if loop and any(run.doubtful and _end(run) < runs[-1].begins for run in runs):
        return Setting("background jobs", Bounds(peak, math.inf, origin), loop)
    if peak == 1:
        return Setting("", Const(1))
    limits: list[Value] = [limit for run in alive for limit in run.limits]
    for limit in limits:
        if number_of(limit) == peak and limit.origin.editable:
            name = limit.origin.label or "background jobs"
            return Setting(name, Const(peak, limit.origin), limit.origin.span)
    return Setting("background jobs", Const(peak, origin), loop or alive[-1].span)


def _common_call(calls: list[Call]) -> Call:
    """One call that stands for several: what differs between them is marked as differing."""
    last = calls[-1]
    if len(calls) == 1:
        return last
    alike = [call for call in calls if len(call.words) == len(last.words)]
    common = last.running(
        Word(varied_line(call.words[at].pieces for call in alike), word.site)
        for at, word in enumerate(last.words)
    )
    for name, setting in last.env.variables.items():
        if all(call.env.variables.get(name) is setting for call in calls):
            continue
        given = [word.pieces for call in calls if (word := call.variable(name))]
        if len(set(map(outline, given))) > 1:
            common = common.exporting(name, Word(varied(given), setting.site))
    return common
