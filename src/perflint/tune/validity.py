"""Whether a trial ran as its layout says, and did the same work as the command as it stands."""

from __future__ import annotations

import os
import re

from perflint.core.errors import PerflintError
from perflint.runs.record import Count, Loader, Run
from perflint.tune.guard import Guard, listed
from perflint.tune.knobs import Knob, Layout, Value
from perflint.tune.trial import Attempt

MORE_REPEATS = 0.2  # of the samples, beyond what the first run repeated
_REFUSED = re.compile(r"Permission denied|cannot be opened|Read-only file|EACCES")
_OFFLINE = re.compile(r"Network is unreachable|name resolution|Name or service|Connection refused")


def objection(layout: Layout, attempt: Attempt, first: Attempt) -> str:
    """Empty if the trial counts."""
    if attempt.noted("resumed") or attempt.noted("tracker"):
        return "reached for a checkpoint or a tracker"
    for knob, value in layout:
        if not _took_effect(knob, value, attempt, first):
            return f"{knob.name} did not take effect"
        if knob.is_stream and _repeats(knob, int(value), attempt, first):
            return "repeats data: the IterableDataset does not share its stream among the workers"
    return ""


def why_it_failed(attempt: Attempt, guard: Guard) -> str:
    """Where the guard may be the cause, the words that say so and how to lift it."""
    output = attempt.output[-8000:]
    if _REFUSED.search(output) and guard.is_sealed:
        return "; it wrote where a trial may not: name what may be written with --writable PATH"
    if _OFFLINE.search(output) and guard.addresses is not None:
        return "; trials have no network, so that none reaches a tracker: --network allows it"
    needed = [path for path in guard.hidden if os.path.basename(path) in output] or guard.hidden
    if needed:
        return (
            f"; {listed(needed)} was hidden so that no trial resumes from it: "
            "if the job needs it, allow that with --readable PATH"
        )
    return ""


def hides_resumed(attempt: Attempt, guard: Guard) -> bool:
    """Whether the job began to resume, from a file that is now hidden. Raises if it cannot be."""
    if trackers := attempt.noted("tracker"):
        raise PerflintError(
            f"the job imports {trackers[0]}, and this system cannot cut a trial off from its "
            "server; switch the tracker off, and give --network"
        )
    paths = attempt.noted("resumed")
    if paths and not guard.hide(paths[0]):
        raise PerflintError(
            f"the job resumes from {listed(paths[:1])}; point it at a spare folder, or allow that "
            "with --readable PATH"
        )
    return bool(paths)


def _took_effect(knob: Knob, value: Value, attempt: Attempt, first: Attempt) -> bool:
    if knob.kind == "collector":
        return bool(attempt.noted("collector"))
    if not knob.is_count:
        return True
    seen = {count.value for count in _counts(knob, attempt.run)}
    if knob.lines:
        return seen == {value}
    if seen:
        return max(seen) == value  # a loader's workers have one thread whatever is set
    # A runtime that tells nothing still starts or lacks its threads.
    (now, widest), (then, _) = _threads(attempt.run), _threads(first.run)
    return now != then or widest == value


def _counts(knob: Knob, run: Run) -> list[Count]:
    insides = [process.inside for process in run.processes if process.inside]
    if knob.lines:
        counts = (count for inside in insides for count in inside.counts if count.stack)
        return [c for c in counts if c.kind == knob.kind and c.stack[0] in knob.lines]
    own = (count for i in insides if i.program == knob.program for count in i.counts)
    return [count for count in own if count.kind == "default" and count.label == knob.label]


def _threads(run: Run) -> tuple[int, int]:
    processes = run.processes
    return max(p.threads for p in processes), max(p.busy_threads for p in processes)


def _repeats(knob: Knob, workers: int, attempt: Attempt, first: Attempt) -> bool:
    """Its samples recur, its passes grow longer, or no worker asked which one it is."""
    now, then = _loaders(knob, attempt.run), _loaders(knob, first.run)
    repeated = (
        max(x.repeated for x in now) - max((x.repeated for x in then), default=0) if now else 0
    )
    passes = [max((x.longest_pass for x in loaders), default=0) for loaders in (now, then)]
    has_grown = passes[1] > 0 and passes[0] > 1.5 * passes[1] + workers
    is_blind = workers > max(1, int(knob.current)) and not attempt.noted("asked_worker_info")
    return repeated > MORE_REPEATS or has_grown or is_blind


def _loaders(knob: Knob, run: Run) -> list[Loader]:
    loaders = (x for process in run.processes if process.inside for x in process.inside.loaders)
    return [loader for loader in loaders if loader.stack and loader.stack[0] in knob.lines]
