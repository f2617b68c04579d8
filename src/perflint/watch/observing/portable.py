"""Reads processes through psutil, on systems without Linux's /proc."""

import os
from collections.abc import Collection

import psutil

from perflint.watch.observing.readings import Demand, Sharing, Status


class PortableReader:
    def __init__(self) -> None:
        self.missing = [
            "only Linux shows threads that wait for a CPU, so oversubscription is not judged",
            "only Linux shows copy-on-write, /dev/shm, throttling, kills for memory "
            "and the page faults of single lines",
        ]

    def pids(self) -> Collection[int]:
        return psutil.pids()

    def status(self, pid: int) -> Status | None:
        try:
            process = psutil.Process(pid)
            with process.oneshot():
                times, size = process.cpu_times(), process.memory_info().rss
                cpu, threads = times.user + times.system, process.num_threads()
                return Status(process.ppid(), process.create_time(), cpu, threads, size)
        except psutil.Error:
            return None

    def command(self, pid: int) -> list[str]:
        try:
            return psutil.Process(pid).cmdline()
        except psutil.Error:
            return []

    def sharing(self, pid: int) -> Sharing | None:
        try:
            memory = psutil.Process(pid).memory_full_info()
        except psutil.Error:
            return None
        return Sharing(memory.uss, memory.uss, memory.rss)

    def demand(self, pid: int, cpu: float, elapsed: float) -> Demand:
        return Demand(cpu, round(cpu / elapsed), frozenset(range(os.cpu_count() or 1)))

    def shm_files(self, pid: int) -> dict[int, int]:
        return {}

    def busy_seconds(self) -> list[float]:
        return [times.user + times.system for times in psutil.cpu_times(percpu=True)]

    def forget(self, pid: int) -> None:
        return
