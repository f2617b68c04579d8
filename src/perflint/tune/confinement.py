"""Linux's means of keeping a process from changing anything. None of them needs privileges.

An overlay gives a folder a private layer that takes all writes. Landlock refuses writes anywhere
else. A network namespace leaves only the loopback device.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import socket
import stat
import struct
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

_NEW_MOUNTS, _NEW_USER, _NEW_NETWORK = 0x20000, 0x10000000, 0x40000000
_BIND, _RECURSIVE, _PRIVATE = 0x1000, 0x4000, 0x40000
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_SET_DEATH_SIGNAL, _NO_NEW_PRIVILEGES = 1, 38
# Landlock's rights: to write a file, to remove and make entries, to move them, and to truncate.
_WRITE, _ENTRIES, _REFER, _TRUNCATE = 1 << 1, 0x1FF0, 1 << 13, 1 << 14
_SET_FLAGS, _SET_ADDRESS, _UP_AND_RUNNING = 0x8914, 0x8916, 0x41


@dataclass(frozen=True)
class Confinement:
    layers: Sequence[tuple[str, str]] = ()  # a folder, and the folder of its private layer
    writable: Sequence[str] | None = None  # for real; None leaves all writes alone
    addresses: Sequence[str] | None = None  # which loopback also answers; None leaves the network

    def enter(self) -> None:
        """In the child, between fork and exec. Raises OSError."""
        if sys.platform != "linux":
            return
        here = os.getcwd()
        if self.layers or self.addresses is not None:
            _unshare(_NEW_MOUNTS | (0 if self.addresses is None else _NEW_NETWORK))
            _call("mount", None, b"/", None, _RECURSIVE | _PRIVATE, None)
            self._mount_layers()
            os.chdir(here)
        if self.addresses is not None:
            _raise_loopback(self.addresses)
        if self.writable is not None:
            _allow_only([*self.writable, *(folder for folder, _ in self.layers)])
        _call("prctl", _SET_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0)

    def _mount_layers(self) -> None:
        covered = [
            (path, os.open(path, os.O_PATH))
            for path in sorted(self.writable or ())
            if any(path.startswith(folder + os.sep) for folder, _ in self.layers)
        ]
        for folder, layer in self.layers:
            # By descriptor, since the options cannot hold every character of a path.
            parts = (folder, f"{layer}/upper", f"{layer}/work")
            names = [f"/proc/self/fd/{os.open(part, os.O_PATH)}" for part in parts]
            options = "lowerdir={},upperdir={},workdir={}".format(*names).encode()
            try:
                _call(
                    "mount", b"overlay", os.fsencode(folder), b"overlay", 0, options + b",userxattr"
                )
            except OSError:  # before Linux 5.11
                _call("mount", b"overlay", os.fsencode(folder), b"overlay", 0, options)
        for path, original in covered:
            source = f"/proc/self/fd/{original}".encode()
            _call("mount", source, os.fsencode(path), None, _BIND | _RECURSIVE, None)


def prepare_layer(layer: str, folder: str, hidden: Sequence[str]) -> None:
    """What is hidden is marked as deleted in the layer. The folder itself is never touched."""
    os.makedirs(f"{layer}/upper")
    os.makedirs(f"{layer}/work")
    for path in hidden:
        mark = os.path.join(layer, "upper", os.path.relpath(path, folder))
        os.makedirs(os.path.dirname(mark), exist_ok=True)
        os.mknod(mark, stat.S_IFCHR, 0)


def landlock_version() -> int:
    if sys.platform != "linux":
        return 0
    return max(0, int(_libc().syscall(_CREATE_RULESET, None, 0, 1)))


def own_addresses() -> list[str]:
    """Ranks often meet at the address of the machine's own name."""
    with contextlib.suppress(OSError):
        return [a for a in socket.gethostbyname_ex(socket.gethostname())[2] if a[:4] != "127."]
    return []


@cache
def _libc() -> Any:
    return ctypes.CDLL(None, use_errno=True)


def _call(name: str, *arguments: object) -> int:
    words = [ctypes.c_long(a) if isinstance(a, int) else a for a in arguments]
    if (result := int(getattr(_libc(), name)(*words))) < 0:
        raise OSError(ctypes.get_errno(), name)
    return result


def _unshare(kinds: int) -> None:
    user, group = os.geteuid(), os.getegid()
    with contextlib.suppress(OSError):
        _call("unshare", kinds)
        return
    _call("unshare", kinds | _NEW_USER)
    maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
    for name, text in maps.items():
        with open(f"/proc/self/{name}", "w") as handle:
            handle.write(text)


def _raise_loopback(addresses: Sequence[str]) -> None:
    import fcntl

    with socket.socket() as control:
        fcntl.ioctl(control, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP_AND_RUNNING))
        for number, address in enumerate(addresses):
            name, packed = f"lo:{number}".encode(), socket.inet_aton(address)
            fcntl.ioctl(
                control, _SET_ADDRESS, struct.pack("16sH2x4s16x", name, socket.AF_INET, packed)
            )


def _allow_only(paths: Sequence[str]) -> None:
    version = landlock_version()
    on_files = _WRITE | (_TRUNCATE if version >= 3 else 0)
    rights = on_files | _ENTRIES | (_REFER if version >= 2 else 0)
    ruleset = _call("syscall", _CREATE_RULESET, struct.pack("Q", rights), 8, 0)
    for path in filter(os.path.exists, paths):
        allowed = rights if os.path.isdir(path) else on_files
        _call(
            "syscall",
            _ADD_RULE,
            ruleset,
            1,
            struct.pack("=Qi", allowed, os.open(path, os.O_PATH)),
            0,
        )
    _call("prctl", _NO_NEW_PRIVILEGES, 1, 0, 0, 0)
    _call("syscall", _RESTRICT_SELF, ruleset, 0)
