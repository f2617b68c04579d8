"""What the operating system tells of a process. Any process may vanish between two readings."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple, Protocol


class Status(NamedTuple):
    parent: int
    birth: float  # tells apart two processes with one pid
    cpu: float
    threads: int
    anonymous: int
    faults: int = 0
    reaped_cpu: float = 0  # of the children that it has waited for
    forked: bool = False  # and has not run another program since
    is_zombie: bool = False


class Sharing(NamedTuple):
    """Anonymous and shared memory. Files in the page cache are apart."""

    proportional: int  # of the anonymous pages, each divided among those who hold it
    private: int
    anonymous: int
    shared_memory: int = 0  # proportional too
    mapped: int = 0


class Demand(NamedTuple):
    """Since the last reading of a process."""

    seconds: float  # that its threads ran or waited to run
    threads: int  # that did so for much of the time
    cpus: frozenset[int]  # on which they may run


class Reader(Protocol):
    missing: list[str]

    def pids(self) -> Collection[int]: ...
    def status(self, pid: int) -> Status | None: ...
    def command(self, pid: int) -> list[str]: ...
    def sharing(self, pid: int) -> Sharing | None: ...
    def demand(self, pid: int, cpu: float, elapsed: float) -> Demand: ...
    def shm_files(self, pid: int) -> dict[int, int]: ...
    def busy_seconds(self) -> list[float]: ...
    def forget(self, pid: int) -> None: ...
