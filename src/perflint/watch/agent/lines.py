"""Short traces of the main thread, which weigh the page faults and the memory of single lines.

Sampling cannot do that: an operator holds the interpreter until the next line has begun.

The trace is set through the C interface. Before Python 3.11, one set by `sys.settrace` copies each
frame's variables, which keeps dead tensors alive and can undo another thread's assignment.
PyObject_IsTrue serves as the C function, both for the trace and for the pending call that sets it
on the main thread: it calls `__bool__`, and hands any exception on to the job, as a signal needs.
"""

from __future__ import annotations

import sys

from . import trial, usage
from .patching import safely
from .stacks import IMPORT, MODEL, OWN, absolute, describe, kind_of
from .state import clock, state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

MOST_LINES = 200
REPORTED = 8
LONGEST_SECONDS = 1.5
# A trace ends when its events are reckoned to have cost this much.
BUDGET_SECONDS, EVENT_SECONDS, READING_SECONDS = 0.012, 0.5e-6, 5e-6
COSTLY_FAULTS = 16
_MEASURES = ("passes", "faults", "kernel", "worst", "net", "copied", "read")
_COMPREHENSIONS = ("<listcomp>", "<dictcomp>", "<setcomp>")
_RETURN = (lambda value: value).__code__.co_code[-2]


def _hook(action: Callable[[], bool]) -> object:
    """An object whose truth is an action. It can be called, in case a job sets it as its trace."""
    return type("Hook", (), {"__bool__": staticmethod(action), "__call__": lambda *_: None})()


class Tracer:
    def __init__(self, memory: usage.Usage) -> None:
        self._memory = memory
        self._begin_hook, self._event_hook = _hook(self._begin), _hook(self._event)
        # Now, and not from the agent's thread: a fork would inherit the import's lock.
        self._api: Any = safely(_c_interface) if usage.HAS_PROC else None
        self._running = False
        self.reset()

    def reset(self) -> None:
        if self._running and sys.gettrace() is self._event_hook:
            sys.settrace(None)
        self._running = self._asked = False
        self._lines: dict[tuple[str, int], dict[str, Any]] = {}
        self._current: dict[str, Any] | None = None
        self._place = ("", 0)
        self._born = self._due = clock()
        self.seconds = self._spent = self._hushed = 0.0

    def ask(self) -> None:
        """Traces take at most 3% of the time at first, and after 20 seconds 0.2%."""
        if self._asked or self._running or clock() < self._due:
            return
        if state.may_trace and self._api and not trial.is_timed():
            self._asked = True
            add_pending_call, _, is_true, pointer = self._api
            add_pending_call(is_true, pointer(id(self._begin_hook)))

    def report(self) -> list[dict[str, Any]]:
        rows = list(self._lines.values())
        chosen: dict[int, dict[str, Any]] = {}
        for measure in ("copied", "kernel", "net"):
            ranked = sorted([(abs(row[measure]), index) for index, row in enumerate(rows)])
            chosen.update({index: rows[index] for amount, index in ranked[-REPORTED:] if amount})
        return list(chosen.values())

    def _begin(self) -> bool:
        try:
            self._set_trace(sys._getframe().f_back)
        finally:
            # Only now: Python 3.11 spins on a pending call that is added while one sets a trace.
            self._asked = False
        return False

    def _set_trace(self, frame: FrameType | None) -> None:
        if sys.gettrace() is not None or sys.getprofile() is not None:
            self._due = clock() + 5  # a debugger, a profiler or coverage is at work
        elif state.active and state.may_trace:
            try:
                self._mark, self._read = self._measure(), usage.bytes_read()
            except OSError as error:
                if error.errno is None:
                    raise  # a signal handler's
                return
            self._ends, self._spent, self._running = clock() + LONGEST_SECONDS, 0.0, True
            self._enter(frame)
            _, set_trace, is_true, pointer = self._api
            set_trace(is_true, pointer(id(self._event_hook)))

    def _event(self) -> bool:
        frame = sys._getframe(1)
        kind = kind_of(frame.f_code.co_filename)
        self._spent += EVENT_SECONDS
        if kind == OWN:
            code = frame.f_code
            returns = code.co_code[max(frame.f_lasti, 0)] == _RETURN
            if returns or (code.co_filename, frame.f_lineno) != self._place:
                self._spent += READING_SECONDS
                if self._hushed:  # which still ran more slowly
                    self._spent, self._hushed = self._spent + (clock() - self._hushed) / 4, 0.0
                self._leave()
                self._enter(frame.f_back if returns else frame)
                if clock() > self._ends:
                    self._end()
            elif code.co_name in _COMPREHENSIONS and frame.f_trace_lines:
                frame.f_trace_lines = False  # or its passes would use up the whole trace
                self._hushed = clock()
        elif kind == MODEL and self._current is not None:
            self._current["activity"] = "model"
        if self._spent > BUDGET_SECONDS or kind == IMPORT or not (state.active and state.may_trace):
            self._end()
        return False

    def _end(self) -> None:
        if self._running:
            sys.settrace(None)
            self._running, self._current, self._hushed = False, None, 0.0
            self.seconds += self._spent
            age = clock() - self._born
            self._due = clock() + self._spent * min(30 + 25 * age, 500)

    def _measure(self) -> tuple[int, int, float]:
        return (self._memory.anonymous(), *usage.faults_and_kernel_time())

    def _enter(self, frame: FrameType | None) -> None:
        while frame is not None and kind_of(frame.f_code.co_filename) != OWN:
            frame = None if frame.f_code.co_name == "_bootstrap" else frame.f_back
        self._current, self._place = None, ("", 0)
        if frame is not None:
            self._place = key = (frame.f_code.co_filename, frame.f_lineno or 0)
            self._current = self._lines.get(key)
            if self._current is None and key[1] and self._has_room():
                stack, _, activity = describe(frame)
                self._current = self._lines[key] = {
                    "stack": stack or ((absolute(key[0]), key[1]),),
                    "activity": activity,
                    **dict.fromkeys(_MEASURES, 0),
                }

    def _has_room(self) -> bool:
        if len(self._lines) >= MOST_LINES:
            self._lines = {k: row for k, row in self._lines.items() if row["faults"] or row["net"]}
        return len(self._lines) < MOST_LINES

    def _leave(self) -> None:
        try:
            before, self._mark = self._mark, self._measure()
            row, grown, faults = self._current, self._mark[0] - before[0], self._mark[1] - before[1]
            if row is None:
                return
            row["net"] += grown
            if grown <= 0:
                row["copied"] += faults  # a page that is copied on write adds nothing to the size
            if faults >= COSTLY_FAULTS:
                earlier, self._read = self._read, usage.bytes_read()
                row["read"] += self._read - earlier
                row["passes"] += 1
                row["faults"] += faults
                row["kernel"] += self._mark[2] - before[2]
                row["worst"] = max(row["worst"], self._mark[2] - before[2])
        except OSError as error:
            if error.errno is None:
                raise
            self._spent = BUDGET_SECONDS


def _c_interface() -> tuple[Any, Any, Any, Any]:
    """Without the `ctypes` package, whose own imports the job's folder could shadow."""
    c: Any = __import__("_ctypes")
    pointer = type("Pointer", (c._SimpleCData,), {"_type_": "P"})
    flags = c.FUNCFLAG_CDECL | c.FUNCFLAG_PYTHONAPI
    members = {"_flags_": flags, "_restype_": None, "_argtypes_": (pointer, pointer)}
    function, python = type("Function", (c.CFuncPtr,), members), c.dlopen(None)
    names = ("Py_AddPendingCall", "PyEval_SetTrace", "PyObject_IsTrue")
    add_pending_call, set_trace, is_true = (c.dlsym(python, name) for name in names)
    return function(add_pending_call), function(set_trace), pointer(is_true), pointer
