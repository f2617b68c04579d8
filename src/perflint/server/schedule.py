"""Decides when to check, and does it off the event loop, so that no request waits on a job."""

from __future__ import annotations

import asyncio
import threading
import time
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

from perflint.core.errors import PerflintError
from perflint.server.checker import Buffers, Checker, Options, Result

if TYPE_CHECKING:
    from perflint.advice.fixing import Outcome

Value = TypeVar("Value")
PAUSE_S = 0.1  # in the typing, before a check starts
LULL_S = 0.5  # in the typing, before the jobs that are further from the edit are traced
SLOW_S = 1.0  # after this, a check no longer holds up the other files
POLL_S = 1.0  # many editors do not say when a file changes on disk


class Schedule:
    """`show` is given each result, with the one file that it is about if it is not about all."""

    def __init__(
        self,
        options: Options,
        show: Callable[[Result | None, str | None], None],
        complain: Callable[[str], None],
    ) -> None:
        self.buffers: dict[str, str] = {}
        self._options, self._show, self._complain = options, show, complain
        self._checker, self._aside = Checker(options), Checker(options)
        self._turn = asyncio.Lock()  # at the checker
        self._due = asyncio.Event()
        self._answered, self._settled = asyncio.Event(), asyncio.Event()
        self._edited: dict[str, None] = {}  # since the last check began, the latest last
        self._edited_at = 0.0
        self._reread = False
        self._fixes: dict[int, asyncio.Task[Outcome | None]] = {}
        self._tasks: set[asyncio.Task[Any]] = set()
        self._latest: Result | None = None
        self._problem = ""

    def start(self) -> None:
        self._spawn(self._check_when_due())
        self._spawn(self._watch_disk())

    def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        self._checker.close()
        self._aside.close()

    def edit(self, path: str, text: str | None) -> None:
        """None closes the buffer."""
        self.buffers.pop(path, None)
        self._edited.pop(path, None)
        if text is not None:
            self.buffers[path], self._edited[path] = text, None
        self._edited_at = time.monotonic()
        self._wake()

    def reread(self) -> None:
        self._reread = True
        self._wake()

    def look_at_disk(self) -> None:
        if not self._turn.locked() and self._checker.disk_changed():
            self._wake()

    async def answered(self, patience: float) -> None:
        """Waits for the first result since the latest edit."""
        await _awaited(self._answered, patience)

    async def settled(self, patience: float) -> None:
        """Waits until every job has been traced."""
        await _awaited(self._settled, patience)

    async def fix(self, result: Result, number: int, patience: float) -> Outcome | None:
        """The confirmed fix of a finding. One that takes too long is there at the next asking."""
        if result is not self._latest or not result.is_final:
            return None
        if not result.findings[number].fixes:
            return None
        if number not in self._fixes:
            self._fixes[number] = self._spawn(self._confirm(result, number))
        done, _ = await asyncio.wait([self._fixes[number]], timeout=patience)
        return done.pop().result() if done else None

    def _wake(self) -> None:
        self._answered.clear()
        self._settled.clear()
        self._due.set()

    def _spawn(self, work: Coroutine[Any, Any, Value]) -> asyncio.Task[Value]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _watch_disk(self) -> None:
        while True:
            await asyncio.sleep(POLL_S)
            self.look_at_disk()

    async def _check_when_due(self) -> None:
        while True:
            await self._due.wait()
            while (pause := self._edited_at + PAUSE_S - time.monotonic()) > 0:
                await asyncio.sleep(pause)
            async with self._turn:  # a fix that is being confirmed gives way while this is set
                self._due.clear()
            self._show(await self._check(), None)
            if not self._due.is_set():
                self._answered.set()
                await self._finish()

    async def _finish(self) -> None:
        """Traces the jobs that waited, until the next edit."""
        if self._latest and not self._latest.is_final:
            await _awaited(self._due, LULL_S)
            while self._latest and not self._latest.is_final and not self._due.is_set():
                await self._check()
            self._show(self._latest, None)
        if not self._due.is_set():
            self._settled.set()

    async def _check(self) -> Result | None:
        async with self._turn:
            self._latest, self._fixes = await self._result(), {}
        return self._latest

    async def _result(self) -> Result | None:
        if self._reread:
            self._checker.forget()
        buffers, slow = dict(self.buffers), list(self._edited)[-1:]
        self._reread, self._edited = False, {}
        beside = self._spawn(self._check_aside(slow))
        try:
            result = await _in_thread(lambda: self._checker.check(buffers))
        except Exception as error:
            self._report(error)
            return None
        finally:
            beside.cancel()
        self._problem = ""
        return result

    async def _check_aside(self, slow: list[str]) -> None:
        """While one check drags on, other files that are edited get checks of their own."""
        await asyncio.sleep(SLOW_S)
        answered: Buffers = {}
        while True:
            others = {path: self.buffers[path] for path in self._edited if path not in slow}
            if others and others != answered:
                self._aside, answered = Checker(self._options), others
                with suppress(Exception):  # the main check meets it too, and reports it
                    result = await _in_thread(lambda: _once(self._aside, answered))  # noqa: B023
                    for path in others:
                        self._show(result, path)
            await asyncio.sleep(PAUSE_S)

    async def _confirm(self, result: Result, number: int) -> Outcome | None:
        finding = result.findings[number]
        unsafe = not any(fix.safe for fix in finding.fixes)
        async with self._turn:
            try:
                return await _in_thread(
                    lambda: self._checker.fix(result, finding, unsafe, self._due.is_set)
                )
            except Exception as error:
                self._report(error)
                return None

    def _report(self, error: Exception) -> None:
        """Once, and not at every key. Another error's own text may quote a secret."""
        known = isinstance(error, PerflintError)
        problem = str(error) if known else f"internal error ({type(error).__name__})"
        if problem != self._problem:
            self._complain(problem)
        self._problem = problem


async def _awaited(event: asyncio.Event, patience: float) -> None:
    with suppress(TimeoutError):
        await asyncio.wait_for(event.wait(), patience)


def _once(checker: Checker, buffers: Buffers) -> Result | None:
    try:
        return checker.check(buffers)
    finally:
        checker.close()


def _in_thread(work: Callable[[], Value]) -> asyncio.Future[Value]:
    """A daemon, unlike an executor's threads, does not keep the server from exiting."""
    future: Future[Value] = Future()
    future.set_running_or_notify_cancel()

    def run() -> None:
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return asyncio.wrap_future(future)
