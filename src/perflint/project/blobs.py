"""A store of byte strings in the user's cache folder.

Nothing in it can change a result: an entry that is damaged, misplaced or written by another build
of perflint is a miss, and a store that cannot be written is merely empty.
"""

import contextlib
import hashlib
import os
import sys
import time
from functools import cache

from perflint.core.errors import Unreadable
from perflint.core.shipped import rules_folder
from perflint.project.disk import MIB, is_within, read_start

MOST_STORE_BYTES = 512 * MIB
MOST_ENTRY_BYTES = 128 * MIB
DAY_S = 24 * 3600
UNUSED_LIFE_S = 30 * DAY_S
_CHECKSUM_BYTES = 32
_ENTRY_SUFFIX = ".perflint"
_CACHE_TAG = "Signature: 8a477f597d28d172789f06886806bc55\n"  # tells backup tools to pass it by


def user_cache_folder() -> str:
    if chosen := os.environ.get("PERFLINT_CACHE_DIR"):
        return os.path.abspath(os.path.expanduser(chosen))
    import platformdirs

    return platformdirs.user_cache_dir("perflint", appauthor=False, opinion=False)


@cache
def build_stamp() -> bytes:
    """Changes with perflint's code and rules, the interpreter and the installed parsers."""
    package = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
    stamp = hashlib.sha256(sys.version.encode())
    for top in (package,) if is_within(rules_folder(), package) else (package, rules_folder()):
        for folder, subfolders, names in os.walk(top):
            subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
            for name in sorted(names):
                # By content, so that a fresh install of the same release keeps a restored cache.
                with contextlib.suppress(OSError), open(os.path.join(folder, name), "rb") as handle:
                    stamp.update(os.fsencode(name) + handle.read())
    stamp.update(repr(_installed_parsers()).encode())
    return stamp.digest()


def _installed_parsers() -> list[str]:
    """Names such as libcst-1.8.6.dist-info, which cost far less than importlib.metadata."""
    found = []
    for folder in sys.path:
        if folder.endswith("-packages"):
            with contextlib.suppress(OSError):
                found += os.listdir(folder)
    parsers = ("libcst-", "tree_sitter", "pyyaml-")
    return sorted(name for name in found if name.lower().startswith(parsers))


class Blobs:
    """With no folder, nothing is kept."""

    def __init__(self, folder: str | None = None) -> None:
        self.folder = folder

    @property
    def enabled(self) -> bool:
        return self.folder is not None

    def get(self, key: str | bytes) -> bytes | None:
        if not self.enabled:
            return None
        name, path = self._locate(key)
        try:
            status = os.stat(path)
            entry = read_start(path, min(status.st_size, MOST_ENTRY_BYTES))
        except (OSError, Unreadable):
            return None
        checksum, data = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
        if checksum != _checksum(name, data):
            return None
        if status.st_mtime < time.time() - DAY_S:
            with contextlib.suppress(OSError):
                os.utime(path)  # pruning goes by the last use
        return data

    def put(self, key: str | bytes, data: bytes) -> None:
        if not self.enabled or len(data) + _CHECKSUM_BYTES > MOST_ENTRY_BYTES:
            return
        name, path = self._locate(key)
        draft = f"{path}.{os.urandom(6).hex()}{_ENTRY_SUFFIX}"
        try:
            self._create_folder()
            with open(draft, "xb") as handle:
                handle.write(_checksum(name, data) + data)
            os.replace(draft, path)
        except OSError:
            with contextlib.suppress(OSError):
                os.remove(draft)

    def prune(self) -> None:
        """At most once a day, drop entries that are long unused or beyond the size limit."""
        if self.folder is None:
            return
        marker, now = os.path.join(self.folder, "CACHEDIR.TAG"), time.time()
        with contextlib.suppress(OSError):
            if os.stat(marker).st_mtime > now - DAY_S:
                return
            os.utime(marker)
            names = (name for name in os.listdir(self.folder) if name.endswith(_ENTRY_SUFFIX))
            paths = [os.path.join(self.folder, name) for name in names]
            entries = sorted(((os.lstat(p), p) for p in paths), key=lambda e: -e[0].st_mtime)
            total = 0
            for status, path in entries:
                total += status.st_size
                if total > MOST_STORE_BYTES or status.st_mtime < now - UNUSED_LIFE_S:
                    os.remove(path)

    def _locate(self, key: str | bytes) -> tuple[bytes, str]:
        spelt = key.encode("utf-8", "surrogatepass") if isinstance(key, str) else key
        name = hashlib.sha256(build_stamp() + spelt).digest()
        return name, os.path.join(self.folder or "", name[:20].hex() + _ENTRY_SUFFIX)

    def _create_folder(self) -> None:
        if self.folder is None or os.path.isdir(self.folder):
            return
        os.makedirs(self.folder, mode=0o700, exist_ok=True)
        for name, text in (("CACHEDIR.TAG", _CACHE_TAG), (".gitignore", "*\n")):
            with open(os.path.join(self.folder, name), "w", encoding="ascii") as handle:
                handle.write(text)


def _checksum(name: bytes, data: bytes) -> bytes:
    return hashlib.sha256(name + data).digest()
