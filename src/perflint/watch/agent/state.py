"""What the agent has learnt in this process, and the file through which the watcher reads it."""

from __future__ import annotations

import marshal
import os
import sys
import time
from _json import encode_basestring_ascii

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Stack = tuple[tuple[str, int], ...]  # the job's own lines, innermost first

MOST_ENTRIES = 64
MOST_CHILDREN = 512
# Taken now, since a job may replace them: gevent and freezegun do.
clock, sleep, thread_time, getpid = time.monotonic, time.sleep, time.thread_time, os.getpid


def private_import(name: str) -> Any:
    """A module of the standard library, which the job may still shadow with one of its own."""
    known = name in sys.modules
    try:
        module = __import__(name)
    except ImportError:
        return None
    if not known:
        del sys.modules[name]
    return module


class State:
    def __init__(self) -> None:
        self.spool = ""
        self.settings: dict[str, Any] = {}
        self.active = False
        self.may_trace = True
        self.reset()

    def connect(self, spool: str) -> None:
        with open(os.path.join(spool, "settings"), "rb") as handle:
            self.settings = marshal.load(handle)
        self.spool = spool
        self.check_watcher()
        self.active = True

    def reset(self) -> None:
        """A forked child reports only what it does itself."""
        self.pid = getpid()
        self.counts: dict[Any, dict[str, Any]] = {}
        self.loaders: dict[Any, dict[str, Any]] = {}
        self.children: dict[int, dict[str, Any]] = {}
        self.work = {"batches": 0, "samples": 0, "steps": 0}
        self.first_step: float | None = None
        self.last_step: float | None = None
        self.trial: dict[str, Any] = {}
        self.urgent = False  # something happened that the watcher should hear of soon

    def now(self) -> float:
        """Seconds since the job began."""
        return float(clock() - self.settings["epoch"])

    def check_watcher(self) -> None:
        if os.name == "posix":
            os.kill(self.settings["watcher"], 0)

    def write(self, snapshot: dict[str, Any]) -> None:
        """Each snapshot replaces the last, whole or not at all."""
        path = os.path.join(self.spool, str(self.pid))
        with open(path + ".part", "wb", buffering=0) as handle:
            data = as_json(snapshot).encode()
            if handle.write(data) != len(data):
                return
        os.replace(path + ".part", path + ".json")


def remember(table: dict[Any, Any], key: Any, value: Any, most: int = MOST_ENTRIES) -> None:
    """Keeps the newest entries."""
    table[key] = value
    if len(table) > most:
        table.pop(next(iter(table.copy())), None)


def as_json(value: Any) -> str:
    """Containers are copied first, since the job's threads may be adding to them."""
    if isinstance(value, str):
        return encode_basestring_ascii(value)
    if isinstance(value, dict):
        return "{" + ",".join([f'"{k}":{as_json(v)}' for k, v in value.copy().items()]) + "}"
    if isinstance(value, (list, tuple)):
        return "[" + ",".join([as_json(item) for item in tuple(value)]) + "]"
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return repr(round(value, 5))


state = State()
