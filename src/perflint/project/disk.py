"""Careful reading: regular files inside the project, up to a limit."""

import os
import stat
from typing import Literal

from perflint.core.errors import Unreadable

MIB = 2**20
MOST_BYTES = 8 * MIB
MOST_NOTEBOOK_BYTES = 128 * MIB  # outputs, which are never analysed, make up most of a notebook
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)

Kind = Literal["file", "folder", "other", "none"]


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)


def relative(path: str, folder: str) -> str:
    """A path within a folder, spelt with `/`."""
    return path[len(folder) :].lstrip(os.sep).replace(os.sep, "/")


class Disk:
    def __init__(self, root: str) -> None:
        self.root = root
        self._real_root = os.path.realpath(root)
        self._real_folders: dict[str, str] = {}

    def holds(self, path: str) -> bool:
        """Whether a path stays in the project once links and `..` are followed."""
        if "\0" in path or not is_within(path, self.root):
            return False
        folder, name = os.path.split(path)
        try:
            if name == os.pardir or os.path.islink(path):
                return is_within(os.path.realpath(path), self._real_root)
            if folder not in self._real_folders:
                self._real_folders[folder] = os.path.realpath(folder)
        except (OSError, ValueError):
            return False
        return is_within(os.path.join(self._real_folders[folder], name), self._real_root)

    def kind(self, path: str) -> Kind:
        try:
            # Most paths are missing, which is quicker to learn than where their links lead.
            mode = os.stat(path).st_mode if is_within(path, self.root) else None
        except (OSError, ValueError):
            return "none"
        if mode is None or not self.holds(path):
            return "none"
        return "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "other"

    def names(self, folder: str) -> list[str]:
        try:
            return os.listdir(folder) if self.holds(folder) else []
        except (OSError, ValueError):
            return []

    def read(self, path: str) -> bytes:
        """A whole file. Raises Unreadable."""
        limit = MOST_NOTEBOOK_BYTES if path.endswith(".ipynb") else MOST_BYTES
        size = self._size(path)
        if size > limit:
            reason = f"it is {size / MIB:,.1f} MiB, over the limit of {limit // MIB} MiB"
            raise Unreadable(path, reason)
        return read_start(path, size)

    def head(self, path: str, count: int) -> bytes:
        """Raises Unreadable."""
        return read_start(path, min(count, self._size(path)))

    def _size(self, path: str) -> int:
        if not self.holds(path):
            raise Unreadable(path, "it leads outside the project")
        try:
            status = os.stat(path)
        except (OSError, ValueError) as error:
            raise Unreadable(path, _cause(error)) from error
        if not stat.S_ISREG(status.st_mode):
            what = "a folder" if stat.S_ISDIR(status.st_mode) else "not a regular file"
            raise Unreadable(path, f"it is {what}")
        return status.st_size


def read_start(path: str, count: int) -> bytes:
    """Up to `count` bytes. It never waits, even if a pipe has taken the file's place."""
    try:
        with open(os.open(path, _READ_FLAGS), "rb") as handle:
            return handle.read(count) or b""
    except OSError as error:
        raise Unreadable(path, _cause(error)) from error


def _cause(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error).lower()
