"""What the agent does only in a trial of `perflint tune`: it changes counts, and stops the job."""

from __future__ import annotations

import gc
import os

from .patching import after_import, wrap
from .state import sleep, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .patching import Call
    from .state import Stack

MOST_MARKS = 256
MOST_COMPARED = 512
TRACKERS = ("wandb", "mlflow", "comet_ml", "neptune", "clearml", "aim", "swanlab")
_ABANDONED = 125


class _Progress:
    stopping = False
    heap_seen = False
    stride = 1
    boundaries = 0


_progress = _Progress()


def is_on() -> bool:
    return "trial" in state.settings


def is_timed() -> bool:
    return bool(_setting("timed"))


def _setting(name: str) -> Any:
    return state.settings.get("trial", {}).get(name)


def note(name: str, value: Any) -> None:
    state.trial[name] = value


def override(call: Call, position: int, name: str, stack: Stack) -> None:
    """Gives a call the count that this trial has for its line."""
    value = (_setting("overrides") or {}).get(stack[0]) if stack else None
    if value is not None:
        if name == "num_workers" and value == 0:
            call.kwargs.pop("prefetch_factor", None)
        call.set(position, name, value)


def at_boundary() -> None:
    """Called after each batch and each step."""
    if not is_on():
        return
    marks = state.trial.setdefault("marks", [])
    work = state.work
    mark = (state.last_step, work["batches"], work["samples"], work["steps"])
    _progress.boundaries += 1
    # The last mark is always the latest. The earlier ones are thinned evenly.
    if marks and (_progress.boundaries - 1) % _progress.stride:
        marks[-1] = mark
    else:
        marks.append(mark)
    if len(marks) > MOST_MARKS:
        state.trial["marks"] = marks[::2]
        _progress.stride *= 2
    if _progress.stopping:
        _halt()


def _halt() -> None:
    """Waits to be killed. To raise would run the job's handlers, which may save a checkpoint."""
    note("halted", True)
    while state.active:
        sleep(0.05)
    abandon()


def abandon() -> None:
    """A trial must not outlive the tuner."""
    if is_on():
        os._exit(_ABANDONED)


def look(stack: Stack) -> None:
    """From the agent's thread."""
    if not is_on():
        return
    _progress.stopping = os.path.exists(os.path.join(state.spool, "stop"))
    heap, threshold = _setting("collector") or (None, 0)
    if (heap or threshold) and "collector" not in state.trial:
        path, first, last = heap or ("", 0, 0)
        building = any(file == path and first <= line <= last for file, line in stack)
        if not heap or (_progress.heap_seen and stack and not building):
            if heap:
                gc.freeze()
            if threshold:
                gc.set_threshold(threshold)
            note("collector", True)
        _progress.heap_seen = _progress.heap_seen or building


def hold_variables() -> None:
    """The trial's values win over those that the job's script or its own code would set."""
    variables = _setting("variables") or {}

    def before(call: Call) -> None:
        if (value := variables.get(os.fsdecode(call.args[0]))) is not None:
            call.set(1, "value", value)

    if variables:
        os.environ.update(variables)
        wrap(os, "putenv", before)


def resumes() -> None:
    """An optimiser is given a saved state. Wrappers do that with a fresh one too, unsaved."""
    path = state.trial.get("loaded")
    if path and not any((path + os.sep).startswith(at + os.sep) for at in _setting("readable")):
        note("resumed", path)
        _halt()


@after_import("torch.serialization")
def _serialization(module: Any) -> None:
    def before(call: Call) -> None:
        source = call.get(0, "f")
        path = os.path.realpath(source if isinstance(source, (str, os.PathLike)) else source.name)
        # What this trial saved itself is no earlier run's.
        note("loaded", path if os.stat(path).st_mtime < _setting("began") else None)

    if is_on():
        wrap(module, "load", before)


@after_import(*TRACKERS)
def _tracker(module: Any) -> None:
    if _setting("refuse_trackers"):
        note("tracker", module.__name__)
        _halt()


def sample_stream(batch: Any, current: Any) -> None:
    """Counts the samples of a pass that have come before, among its first few hundred."""
    seen = vars(current).setdefault("seen", [])
    if is_on() and len(seen) < MOST_COMPARED:
        seen += [hash(sample) for sample in zip(*_columns(batch))]
        current.row["repeated"] = 1 - len(set(seen)) / len(seen) if seen else 0.0


def _columns(batch: Any) -> list[list[str]]:
    """For each field of a batch, a short text that stands for each sample."""
    if isinstance(batch, dict):
        batch = list(batch.values())
    if isinstance(batch, (list, tuple)):
        if all(isinstance(item, (str, bytes, int, float)) for item in batch):
            return [[repr(item)[:256] for item in batch[:64]]]
        return [column for field in batch[:8] for column in _columns(field)]
    if getattr(batch, "ndim", 0):
        rows = batch[:64].reshape(min(len(batch), 64), -1)
        return [[repr(row) for row in rows[:, :: max(1, rows.shape[1] // 61)].tolist()]]
    return [[repr(batch)[:256]]]
