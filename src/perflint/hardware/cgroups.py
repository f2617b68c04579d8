"""The CPU quota and memory limit that cgroups, version 1 or 2, put on this process."""

import posixpath
import re
from collections.abc import Iterator

from perflint.hardware.system_files import SystemFiles, positive

_UNIFIED = ""  # version 2 names no controller


def cpu_quota(system: SystemFiles) -> float | None:
    """In CPUs, and possibly fractional."""
    pairs = []
    for folder in groups(system, _UNIFIED):
        quota, _, period = system.text(f"{folder}/cpu.max").partition(" ")
        pairs.append((positive(quota), positive(period)))
    for folder in groups(system, "cpu"):
        prefix = f"{folder}/cpu.cfs"
        pairs.append((system.number(f"{prefix}_quota_us"), system.number(f"{prefix}_period_us")))
    return min((quota / period for quota, period in pairs if quota and period), default=None)


def memory_limit(system: SystemFiles) -> int | None:
    """In bytes. Version 1 spells "no limit" as a number beyond any machine's memory."""
    limits = [system.number(f"{folder}/memory.max") for folder in groups(system, _UNIFIED)]
    for folder in groups(system, "memory"):
        limits.append(system.number(f"{folder}/memory.limit_in_bytes"))
        # This one also covers ancestors that a container cannot see.
        limits.append(system.field(f"{folder}/memory.stat", "hierarchical_memory_limit"))
    return min((limit for limit in limits if limit and limit < 2**60), default=None)


def groups(system: SystemFiles, controller: str) -> Iterator[str]:
    """The folder of this process's group and of each visible ancestor: any of them may limit."""
    group = _own_group(system, controller)
    if group is None:
        return
    for mounted_group, mount_point in _mounts(system, controller):
        yield mount_point
        below = posixpath.relpath(group, mounted_group)
        # A container may be told its group's path on the host, and see only that group.
        while below not in ("", ".") and not below.startswith(".."):
            yield posixpath.join(mount_point, below)
            below = posixpath.dirname(below)


def _own_group(system: SystemFiles, controller: str) -> str | None:
    for line in system.text("/proc/self/cgroup").splitlines():
        fields = line.split(":", 2)
        if len(fields) == 3 and controller in fields[1].split(","):
            return fields[2] or "/"
    return None


def _mounts(system: SystemFiles, controller: str) -> Iterator[tuple[str, str]]:
    """Which group is mounted where. Folder names vary, so only the mount table can say."""
    for line in system.text("/proc/self/mountinfo").splitlines():
        mount, _, filesystem = (part.split() for part in line.partition(" - "))
        if len(mount) < 5 or len(filesystem) < 3:
            continue
        if controller == _UNIFIED:
            matches = filesystem[0] == "cgroup2"
        else:
            matches = filesystem[0] == "cgroup" and controller in filesystem[2].split(",")
        if matches:
            yield _unescape(mount[3]), _unescape(mount[4])


def _unescape(path: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), path)
