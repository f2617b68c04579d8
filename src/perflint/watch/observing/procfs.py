"""Reads processes from Linux's /proc. A sandbox may lack any of its files."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Collection

from perflint.watch.observing.readings import Demand, Sharing, Status

_FORKED_NO_EXEC = 0x40
_AGENT_THREAD = b"perflint-agent\n"
_BUSY_SHARE = 0.1
_NO_SHARING = "smaps_rollup cannot be read, so pages that processes share may count twice"


class ProcReader:
    def __init__(self, root: str = "/proc") -> None:
        self._root = root
        self._page, self._ticks = os.sysconf("SC_PAGE_SIZE"), os.sysconf("SC_CLK_TCK")
        # By process and thread: seconds run or waited so far, or None for the agent's own thread.
        self._threads: dict[int, dict[str, float | None]] = {}
        self._has_schedstat = len(self._read("self/schedstat").replace(b"0", b"").split()) > 0
        self.missing = [] if self._read("self/smaps_rollup") else [_NO_SHARING]
        if not self._has_schedstat:
            self.missing.append("the kernel has no schedstat, so runnable threads are only sampled")

    def pids(self) -> Collection[int]:
        return [int(name) for name in os.listdir(self._root) if name.isdecimal()]

    def status(self, pid: int) -> Status | None:
        fields = self._read(f"{pid}/stat").rpartition(b") ")[2].split()
        sizes = self._read(f"{pid}/statm").split()
        if len(fields) < 20 or len(sizes) < 3:
            return None
        return Status(
            parent=int(fields[1]),
            birth=int(fields[19]),
            cpu=(int(fields[11]) + int(fields[12])) / self._ticks,
            threads=int(fields[17]),
            anonymous=(int(sizes[1]) - int(sizes[2])) * self._page,
            faults=int(fields[7]),
            reaped_cpu=(int(fields[13]) + int(fields[14])) / self._ticks,
            forked=bool(int(fields[6]) & _FORKED_NO_EXEC),
            is_zombie=fields[0] == b"Z" and int(fields[17]) <= 1,
        )

    def command(self, pid: int) -> list[str]:
        return os.fsdecode(self._read(f"{pid}/cmdline")).removesuffix("\0").split("\0")

    def sharing(self, pid: int) -> Sharing | None:
        rows = (line.split() for line in self._read(f"{pid}/smaps_rollup").splitlines()[1:])
        sizes = {row[0]: int(row[1]) * 1024 for row in rows if len(row) == 3}
        if b"Pss:" not in sizes:
            return None
        anonymous = sizes.get(b"Anonymous:", 0)
        # Before Linux 5.3 the proportional size is not told apart by kind.
        proportional = sizes.get(b"Pss_Anon:", min(sizes[b"Pss:"], anonymous))
        private = min(sizes.get(b"Private_Dirty:", 0), proportional)
        shared, mapped = sizes.get(b"Pss_Shmem:", 0), sizes.get(b"Pss_File:", 0)
        return Sharing(proportional, private, anonymous, shared, mapped)

    def demand(self, pid: int, cpu: float, elapsed: float) -> Demand:
        before = self._threads.get(pid, {})
        now: dict[str, float | None] = {}
        seconds, busy, cpus = 0.0, 0, set()
        for thread in self._names(f"{pid}/task"):
            folder = f"{pid}/task/{thread}"
            earlier = before.get(thread, 0.0)
            if earlier is None or (not earlier and self._read(f"{folder}/comm") == _AGENT_THREAD):
                now[thread] = None
                continue
            total = self._runnable(folder, earlier, elapsed)
            now[thread], share = total, min(max(total - earlier, 0), elapsed)
            seconds += share
            if share > _BUSY_SHARE * elapsed:
                busy += 1
                with contextlib.suppress(OSError):
                    cpus |= os.sched_getaffinity(int(thread))
        self._threads[pid] = now
        return Demand(max(seconds, cpu - 1 / self._ticks), busy, frozenset(cpus))

    def shm_files(self, pid: int) -> dict[int, int]:
        """Sizes by inode. Queued batches are unlinked and unmapped, so only this shows them."""
        sizes = {}
        for name in self._names(f"{pid}/fd"):
            with contextlib.suppress(OSError):
                if os.readlink(path := f"{self._root}/{pid}/fd/{name}").startswith("/dev/shm/"):
                    status = os.stat(path)
                    sizes[status.st_ino] = status.st_blocks * 512
        return sizes

    def busy_seconds(self) -> list[float]:
        rows = (line.split() for line in self._read("stat", 1 << 17).splitlines()[1:])
        busy = {
            int(row[0][3:]): sum(map(int, row[1:4])) / self._ticks
            for row in rows
            if row and row[0].startswith(b"cpu")
        }
        return [busy.get(cpu, 0.0) for cpu in range(max(busy, default=-1) + 1)]

    def forget(self, pid: int) -> None:
        self._threads.pop(pid, None)

    def _runnable(self, folder: str, earlier: float, elapsed: float) -> float:
        if self._has_schedstat:
            return sum(map(int, self._read(f"{folder}/schedstat").split()[:2])) / 1e9
        is_runnable = self._read(f"{folder}/stat").rpartition(b") ")[2].startswith(b"R")
        return earlier + elapsed * is_runnable

    def _names(self, folder: str) -> list[str]:
        try:
            return os.listdir(f"{self._root}/{folder}")
        except OSError:
            return []

    def _read(self, name: str, most: int = 1 << 14) -> bytes:
        try:
            descriptor = os.open(f"{self._root}/{name}", os.O_RDONLY)
            try:
                return os.read(descriptor, most)
            finally:
                os.close(descriptor)
        except OSError:
            return b""
