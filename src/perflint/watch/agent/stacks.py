"""Tells the job's own lines from those of its libraries."""

from __future__ import annotations

import gc
import os
import sys
from _operator import methodcaller
from _thread import get_ident

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType

    from .state import Stack

OWN, LIBRARY, IMPORT, MODEL, WAITING, WORKER_ROOT, AGENT = range(7)
DEPTH = 4
AGENT_FOLDER = os.path.dirname(__file__)
_STANDARD = os.path.dirname(os.__file__) + os.sep
_SCRIPTS = os.path.dirname(sys.executable or "")
_STARTED_IN = os.getcwd()
# Memory taken under these is a network's weights, activations and device runtime, not data.
_MODEL_PARTS = (
    *(f"/torch/{part}/" for part in ("nn", "autograd", "optim", "cuda", "distributed", "amp")),
    *("/torch/_dynamo/", "/torch/_inductor/", "/keras/", "/jax/_src/", "/tensorflow/python/eager/"),
)
_WAITS = ("threading.py", "queue.py", "selectors.py", os.path.join("concurrent", "futures", ""))
_kinds: dict[str, int] = {}
_call = methodcaller("__call__")


def kind_of(filename: str) -> int:
    kind = _kinds.get(filename)
    if kind is None:
        kind = _classify(filename)
        if len(_kinds) < 20_000:
            _kinds[filename] = kind
    return kind


def _classify(filename: str) -> int:
    if filename.startswith("<"):
        return IMPORT if "importlib._bootstrap" in filename else LIBRARY
    if filename.startswith(AGENT_FOLDER):
        return AGENT
    if "site-packages" in filename or "dist-packages" in filename:
        posix = filename.replace(os.sep, "/")
        return MODEL if any(part in posix for part in _MODEL_PARTS) else LIBRARY
    if filename.startswith(_STANDARD):
        name = filename[len(_STANDARD) :]
        if name == os.path.join("multiprocessing", "process.py"):
            return WORKER_ROOT
        return WAITING if name.startswith(_WAITS) else LIBRARY
    is_script = os.path.dirname(filename) == _SCRIPTS != _STARTED_IN
    # Compiled extensions and generated code name files that are not there.
    return OWN if not is_script and os.path.isfile(absolute(filename)) else LIBRARY


def absolute(filename: str) -> str:
    if os.path.isabs(filename) and "/." not in filename:
        return filename
    return os.path.normpath(os.path.join(_STARTED_IN, filename))


def describe(frame: FrameType | None) -> tuple[Stack, str, str]:
    """The job's own lines, the library that the innermost one calls, and what that is doing.

    The activity is "import", "model" or empty.
    """
    lines: list[tuple[str, int]] = []
    callee, activity = None, ""
    while frame is not None:
        code = frame.f_code
        kind = kind_of(code.co_filename)
        if kind == OWN:
            line = (absolute(code.co_filename), frame.f_lineno or code.co_firstlineno)
            # On its `def` line a function has done nothing yet.
            has_begun = line[1] != code.co_firstlineno or code.co_name.startswith("<")
            if has_begun and len(lines) < DEPTH and line not in lines:
                lines.append(line)
        elif kind == WORKER_ROOT and code.co_name == "_bootstrap":
            break  # the frames beyond are the parent's, as they stood at the fork
        elif kind == IMPORT and not lines:
            activity = "import"
        elif kind != AGENT:
            if kind == MODEL and not activity:
                activity = "model"
            if not lines and code.co_filename[:1] != "<":
                callee = frame
        frame = frame.f_back
    if activity == "import":
        return (), "", activity
    library = str(callee.f_globals.get("__name__", "")).partition(".")[0] if callee else ""
    return tuple(lines), library, activity


def program() -> str:
    """The job's own script, if that is what this process runs."""
    main = getattr(sys.modules.get("__main__"), "__dict__", {}).get("__file__")
    return absolute(main) if isinstance(main, str) and kind_of(main) == OWN else ""


def caller() -> Stack:
    return describe(sys._getframe(1))[0]


def called_by_job() -> bool:
    """Whether the job's own code made the call that the agent is wrapping."""
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and kind_of(frame.f_code.co_filename) == AGENT:
        frame = frame.f_back
    return frame is not None and kind_of(frame.f_code.co_filename) == OWN


def busy_thread(main: int) -> tuple[Stack, str, str]:
    """The main thread, unless it only waits for another that runs the job's code."""
    if get_ident() == main:
        return (), "", ""  # the process is exiting
    if sys.version_info < (3, 12) and gc.isenabled():
        # A collection inside _current_frames can deadlock. No other thread runs between these.
        frames = list(map(_call, (gc.disable, sys._current_frames, gc.enable)))[1]
    else:
        frames = sys._current_frames()
    # This frame must not hold itself: the cycle would keep the job's variables alive.
    del frames[get_ident()]
    first = frames.pop(main, None)
    if first is None or kind_of(first.f_code.co_filename) == WAITING:
        for frame in list(frames.values())[:16]:
            if kind_of(frame.f_code.co_filename) not in (WAITING, AGENT):
                found = describe(frame)
                if found[0]:
                    return found
    return describe(first)
