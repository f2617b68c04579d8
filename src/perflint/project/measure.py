"""Sizes of data on disk, from directory entries and plain-text headers. Nothing is unpickled.

Data often lies outside the project, or behind a link. Only numbers leave this module.
"""

import glob
import itertools
import json
import math
import os
import re
import stat

from perflint.core.data import Size
from perflint.core.errors import Unreadable
from perflint.project.disk import MIB, read_start
from perflint.project.weights import parameters_by_config

MOST_ENTRIES = 20_000  # a larger folder is sized by this many, which gives a lower bound
MOST_MATCHES = 256
MOST_HEADER_BYTES = 16 * MIB
ON_DISK = "on disk"
_NPY_SHAPE = re.compile(rb"'shape':\s*\(([\d,L ]{0,400})\)")
_NPY_ITEM = re.compile(rb"'descr':\s*'[<>|=]?([biufcSU])(\d{1,9})'")
_LFS_POINTER = re.compile(rb"version https://git-lfs\S+\r?\n(?:.*\n)*?size (\d{1,18})\s")


def measure(path: str) -> Size | None:
    """Of the files that a `*` may stand for, the smallest."""
    if "*" not in path:
        return _measure_one(path)
    folder, name = os.path.split(path)
    if "*" in folder or not name.strip("*"):
        return None  # too little is known to say which files are meant
    pattern = "*".join(map(glob.escape, path.split("*")))
    paths = list(itertools.islice(glob.iglob(pattern), MOST_ENTRIES))
    sizes = filter(None, map(_measure_one, sorted(paths)[:MOST_MATCHES]))
    return min(sizes, key=lambda size: size.bytes or 0, default=None)


def _measure_one(path: str) -> Size | None:
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode):
            total = _folder_bytes(path)
            return Size(total, source=ON_DISK, parameters=_parameters(path)) if total else None
        # An empty file is a placeholder, or one of the kernel's, and tells nothing.
        if not stat.S_ISREG(status.st_mode) or not status.st_size:
            return None
        return _from_header(path, status.st_size) or Size(bytes=status.st_size, source=ON_DISK)
    except (OSError, ValueError, Unreadable):
        return None


def _parameters(folder: str) -> int | None:
    """Of a model's own folder, or of the snapshots in a hub's cache."""
    inner = sorted(os.listdir(folder))[:1] if os.path.basename(folder) == "snapshots" else []
    try:
        config = json.loads(
            read_start(os.path.realpath(os.path.join(folder, *inner, "config.json")), MIB)
        )
    except (OSError, ValueError, RecursionError, Unreadable):
        return None
    return parameters_by_config(config) if isinstance(config, dict) else None


def _folder_bytes(top: str) -> int:
    total, seen = 0, 0
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        seen += 1 + len(names)
        for name in sorted(names)[:MOST_ENTRIES]:
            # A folder that holds only a README or a .gitkeep is waiting for its data.
            if not name.lower().startswith((".", "readme")):
                path = os.path.join(folder, name)
                total += os.path.getsize(path) if os.path.isfile(path) else 0
        if seen > MOST_ENTRIES:
            break
    return total


def _from_header(path: str, file_bytes: int) -> Size | None:
    if file_bytes < 1024 and (pointer := _LFS_POINTER.match(read_start(path, 1024))):
        return Size(bytes=int(pointer[1]), source=ON_DISK)
    if path.endswith(".npy"):
        return _npy(read_start(path, 4096), file_bytes)
    if path.endswith(".safetensors"):
        return _safetensors(path)
    return None


def _npy(header: bytes, file_bytes: int) -> Size | None:
    shape = _NPY_SHAPE.search(header)
    if not header.startswith(b"\x93NUMPY") or shape is None:
        return None
    lengths = [int(length) for length in re.findall(rb"\d{1,18}", shape[1])]
    total = file_bytes  # for records, and for objects, which are pickled
    if item := _NPY_ITEM.search(header):
        total = math.prod(lengths) * int(item[2]) * (4 if item[1] == b"U" else 1)
    if total >= 2**63:
        return None
    return Size(bytes=total, records=lengths[0] if lengths else None, source=ON_DISK)


def _safetensors(path: str) -> Size | None:
    length = int.from_bytes(read_start(path, 8), "little")
    if length > MOST_HEADER_BYTES:
        return None
    try:
        tensors = json.loads(read_start(path, 8 + length)[8:])
        tensors.pop("__metadata__", None)
        total = max(int(tensor["data_offsets"][1]) for tensor in tensors.values())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError):
        return None
    return Size(bytes=total, source=ON_DISK) if 0 <= total < 2**63 else None
