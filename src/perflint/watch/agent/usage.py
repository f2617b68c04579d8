"""This process's memory, page faults and threads, as cheaply as they can be read."""

from __future__ import annotations

import os

from .state import private_import

_resource = private_import("resource")
_STATM = "/proc/self/statm"
HAS_PROC = os.path.exists(_STATM)
_PAGE = os.sysconf("SC_PAGE_SIZE") if HAS_PROC else 0


class Usage:
    def __init__(self) -> None:
        self._statm = -1
        self._identity = (0, 0)

    def open(self) -> None:
        """The file stays open: to open it for each reading would let the job move on meanwhile."""
        if HAS_PROC:
            self.close()
            self._statm = os.open(_STATM, os.O_RDONLY)
            self._identity = self._identify()

    def close(self) -> None:
        # The job may have closed the descriptor, and used its number again.
        if self._statm >= 0 and self._identify() == self._identity:
            os.close(self._statm)
        self._statm = -1

    def anonymous(self) -> int:
        """Resident bytes that no file backs. Without /proc, the most that was ever resident."""
        if not HAS_PROC:
            return int(_resource.getrusage(_resource.RUSAGE_SELF).ru_maxrss) if _resource else 0
        try:
            _, resident, shared, _, _, _, _ = os.pread(self._statm, 128, 0).split()
            return (int(resident) - int(shared)) * _PAGE
        except (OSError, ValueError):
            self.open()
            _, resident, shared = os.pread(self._statm, 128, 0).split()[:3]
            return (int(resident) - int(shared)) * _PAGE

    def _identify(self) -> tuple[int, int]:
        try:
            status = os.fstat(self._statm)
        except OSError:
            return (0, 0)
        return status.st_dev, status.st_ino


def faults_and_kernel_time() -> tuple[int, float]:
    if _resource is None:
        return 0, 0.0
    usage = _resource.getrusage(_resource.RUSAGE_SELF)
    return usage.ru_minflt, usage.ru_stime


def thread_count() -> int:
    return os.stat("/proc/self/task").st_nlink - 2 if HAS_PROC else 0


def bytes_read() -> int:
    try:
        with open("/proc/self/io", "rb", buffering=0) as handle:
            return int(handle.read(64).split()[1])
    except (FileNotFoundError, PermissionError):
        return 0
