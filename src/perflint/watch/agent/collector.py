"""Times the collector's pauses without running any Python code inside a collection.

A signal that arrives during a pause is handled in the next Python code to run. Were that a
callback of ours, the interpreter would discard the KeyboardInterrupt. So the callback is put
together from built-in parts alone.
"""

from __future__ import annotations

import gc
from _collections import deque  # type: ignore[import-not-found]
from _functools import partial  # type: ignore[import-not-found]
from _operator import neg

from .state import thread_time


class Pauses:
    def __init__(self) -> None:
        self._stamps = deque(maxlen=1 << 15)  # CPU times: negated at a start, plain at a stop
        self._began: float | None = None
        starts = map(self._stamps.append, map(neg, iter(thread_time, None)))
        stops = map(self._stamps.append, iter(thread_time, None))
        # The collector calls callback(phase, info), which is getattr(phases, phase, info).
        phases = {"start": property(partial(next, starts)), "stop": property(partial(next, stops))}
        self._callback = partial(getattr, type("Phases", (), phases)())

    def begin(self) -> None:
        self._stamps.clear()
        self._began = None
        if self._callback not in gc.callbacks:
            gc.callbacks.append(self._callback)

    def end(self) -> None:
        if self._callback in gc.callbacks:
            gc.callbacks.remove(self._callback)

    def drain(self) -> tuple[float, int, float]:
        """The seconds, the number and the longest of the pauses since the last call."""
        seconds, count, longest = 0.0, 0, 0.0
        for _ in range(len(self._stamps)):
            stamp = self._stamps.popleft()
            if stamp < 0:
                self._began = -stamp
            elif self._began is not None:
                pause, self._began = max(0.0, stamp - self._began), None
                seconds, count, longest = seconds + pause, count + 1, max(longest, pause)
        return seconds, count, longest
