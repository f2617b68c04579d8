"""The private folder through which the agents get their settings and hand back their snapshots."""

from __future__ import annotations

import contextlib
import json
import marshal
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

_INJECT = os.path.join(os.path.dirname(os.path.dirname(os.path.abspath(__file__))), "inject")
_OLDEST_MARSHAL = 2  # which every Python reads
_LARGEST_BYTES = 2**22
# These start their command on this machine, where it can find the agent's file.
_LOCAL_WRAPPERS = ("env", "nice", "nohup", "numactl", "stdbuf", "taskset", "time", "timeout")


class Spool:
    def __init__(
        self, settings: Mapping[str, object] | None = None, parent: str | None = None
    ) -> None:
        """Raises OSError."""
        self.folder = tempfile.mkdtemp(prefix="perflint-", dir=parent)
        self.epoch = time.monotonic()
        self._stamps: dict[str, tuple[int, int]] = {}
        known = {"epoch": self.epoch, "watcher": os.getpid(), **(settings or {})}
        try:
            with open(os.path.join(self.folder, "settings"), "wb") as handle:
                marshal.dump(known, handle, _OLDEST_MARSHAL)
        except OSError:
            self.close()
            raise

    def environment(self, base: Mapping[str, str]) -> dict[str, str]:
        path = os.pathsep.join(filter(None, (_INJECT, base.get("PYTHONPATH"))))
        return {**base, "PYTHONPATH": path, "PERFLINT_WATCH": self.folder}

    def fresh(self) -> Iterator[tuple[int, dict[str, Any]]]:
        """Each snapshot that was written since the last call, with its process's pid."""
        try:
            entries = [entry for entry in os.scandir(self.folder) if entry.name.endswith(".json")]
        except OSError:
            return
        for entry in entries:
            try:
                status = entry.stat()
                stamp = (status.st_mtime_ns, status.st_ino)
                if self._stamps.get(entry.name) == stamp:
                    continue
                self._stamps[entry.name] = stamp
                with open(entry.path, "rb") as handle:
                    text = os.fsdecode(handle.read(_LARGEST_BYTES))
                yield int(entry.name.removesuffix(".json")), json.loads(text)
            except (OSError, ValueError):
                continue

    def discard(self, pid: int) -> None:
        self._stamps.pop(f"{pid}.json", None)
        for suffix in (".json", ".part"):
            with contextlib.suppress(OSError):
                os.unlink(os.path.join(self.folder, f"{pid}{suffix}"))

    def ask_to_stop(self) -> None:
        """In a trial, each process then halts at its next step."""
        with contextlib.suppress(OSError):
            open(os.path.join(self.folder, "stop"), "wb").close()

    def close(self) -> None:
        """An agent that finds the folder gone switches itself off."""
        shutil.rmtree(self.folder, ignore_errors=True)


def with_julia_agent(command: Sequence[str]) -> list[str]:
    """Julia has no variable that loads a file, so the command itself must name the agent."""
    names = [os.path.basename(word).removesuffix(".exe") for word in command]
    is_remote = any(word.startswith("--machine-file") for word in command)
    if "julia" not in names or names[0] not in ("julia", *_LOCAL_WRAPPERS) or is_remote:
        return list(command)
    after = names.index("julia") + 1
    if any(name.startswith(("python", "srun", "ssh", "docker", "mpi")) for name in names[:after]):
        return list(command)
    after += after < len(command) and command[after].startswith("+")  # juliaup's channel
    return [*command[:after], "-L", os.path.join(_INJECT, "load.jl"), *command[after:]]
