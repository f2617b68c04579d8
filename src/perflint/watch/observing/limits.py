"""The counters of a job's cgroups, and the space in /dev/shm."""

import os

from perflint.hardware import cgroups
from perflint.hardware.system_files import SystemFiles


class FilesOf(SystemFiles):
    """The kernel's files as they concern another process."""

    def __init__(self, pid: int, root: str = "/") -> None:
        super().__init__(root)
        self._pid = pid

    def locate(self, path: str) -> str:
        return super().locate(path.replace("/proc/self/cgroup", f"/proc/{self._pid}/cgroup"))


class Limits:
    def __init__(self, system: SystemFiles) -> None:
        self._system = system
        unified, memory = list(cgroups.groups(system, "")), list(cgroups.groups(system, "memory"))
        self._cpu_files = [f"{at}/cpu.stat" for at in (*unified, *cgroups.groups(system, "cpu"))]
        kills = [f"{at}/memory.events" for at in unified]
        kills += [f"{at}/memory.oom_control" for at in memory]
        # The job's own group has the longest path. Without one, the machine's counter must do.
        counted = [path for path in kills if "oom_kill " in system.text(path)]
        self._kill_file = max(counted, key=len, default="/proc/vmstat")
        self._periods, self._kills = self._read_periods(), self._read_kills()

    def throttled(self) -> float | None:
        """The share of periods since the start in which the tightest quota ran out."""
        pairs = zip(self._read_periods(), self._periods, strict=True)
        spans = [(now[0] - then[0], now[1] - then[1]) for now, then in pairs]
        return max((cut / periods for periods, cut in spans if periods > 0), default=None)

    def has_killed(self) -> bool:
        """Whether the kernel has killed a process for memory since the last call."""
        before, self._kills = self._kills, self._read_kills()
        return self._kills > before

    def shm(self) -> tuple[int, int]:
        """The bytes in use, by anyone, and in all."""
        if not os.path.isdir(folder := self._system.locate("/dev/shm")):
            return 0, 0
        status = os.statvfs(folder)
        total = status.f_blocks * status.f_frsize
        return total - status.f_bfree * status.f_frsize, total

    def _read_periods(self) -> list[tuple[int, int]]:
        field = self._system.field
        return [
            (field(path, "nr_periods") or 0, field(path, "nr_throttled") or 0)
            for path in self._cpu_files
        ]

    def _read_kills(self) -> int:
        return self._system.field(self._kill_file, "oom_kill") or 0
