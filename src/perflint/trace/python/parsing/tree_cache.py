"""The syntax tree of a Python file or notebook, parsed only if its content is new."""

from __future__ import annotations

import hashlib
import marshal
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from perflint.core.errors import Unreadable
from perflint.project.blobs import Blobs
from perflint.project.files import Files
from perflint.project.kinds import Kind, kind_of
from perflint.trace.python.parsing.outlines import moved_lines, parts_of, with_bodies
from perflint.trace.python.parsing.syntax import Block, Function
from perflint.trace.python.parsing.tree_codec import decode, encode
from perflint.trace.roots import Revision


def load_outline(path: str, files: Files) -> Block | None:
    """A tree for tracing. The result rests on its outline, and on each body that is asked for.

    None, with the file reported as skipped, if it cannot be read.
    """
    return files.memo((path, load_outline), lambda: _outline(path, files))


def load_tree(path: str, files: Files) -> Block | None:
    """A tree of plain tuples throughout. The result rests on the file's whole text."""

    def whole() -> Block | None:
        module = _module(path, files)
        return module and with_bodies(module.part(0), module.part)

    return files.memo((path, load_tree), whole)


def may_mention(path: str, word: str, files: Files) -> bool:
    """Whether a module's code may hold a word, in any case. Comments and docstrings do not count.

    The result then rests on no body that lacks the word, for as long as it does.
    """

    def search() -> bool:
        if kind_of(path) is not Kind.PYTHON or load_outline(path, files) is None:
            return True
        with files.recording():  # the outline has noted what this rests on
            module = _module(path, files)
        assert module is not None
        files.note_part(path, module.version, word)
        holding = [n for n in range(len(module.parts)) if module.holds(n, word)]
        for number in holding:
            files.note_part(path, module.version, number)
        return bool(holding)

    return files.memo((path, word, may_mention), search)


def body_may_mention(function: Function, word: str) -> bool:
    """For a function of a module that `may_mention` has been asked about, with the same word."""
    return not isinstance(function.held, _Body) or function.held.holds(word)


def revision(path: str, since: str, files: Files) -> Revision | None:
    """How a file differs from a stored version of it. None if the two cannot be compared."""
    old, new = _stored(since, files.blobs), _module(path, files)
    if old is None or new is None or old.problem or new.problem:
        return None
    if moved_lines(old.part(0), new.part(0)) is None:
        return None
    parts = range(len(old.parts))
    lines = [moved_lines(old.part(n), new.part(n)) for n in parts]
    written = b"".join(new.spelt(n) for n in parts if lines[n] is None)
    return Revision(new.version, lines, written)


class _Module(NamedTuple):
    version: str  # names the content, and its entry in the cache
    problem: str  # why all or part of the file is missing from the tree
    parts: Sequence[Block | bytes]  # none if the file cannot be parsed

    def part(self, number: int) -> Block:
        found = self.parts[number]
        return decode(found) if isinstance(found, bytes) else found

    def spelt(self, number: int) -> bytes:
        """Bytes that hold each name and string of a part, in lower case."""
        found = self.parts[number]
        return (found if isinstance(found, bytes) else encode(found)).lower()

    def holds(self, number: int, word: str) -> bool:
        return word.encode() in self.spelt(number)


class _Body:
    """Stands in the outline for a function's body, which cannot be had without being noted."""

    __slots__ = ("_block", "_files", "_module", "_number", "_path")

    def __init__(self, path: str, module: _Module, number: int, files: Files) -> None:
        self._path, self._module, self._number, self._files = path, module, number, files
        self._block: Block | None = None

    def __call__(self) -> Block:
        self._files.note_part(self._path, self._module.version, self._number)
        if self._block is None:
            self._block = self._module.part(self._number)
        return self._block

    def holds(self, word: str) -> bool:
        return self._module.holds(self._number, word)


def _outline(path: str, files: Files) -> Block | None:
    module = _module(path, files)
    if module is None:
        return None
    if not module.problem and not _is_notebook(path):
        files.rest_on_parts(path)
    files.note_part(path, module.version, 0)
    return with_bodies(module.part(0), lambda number: _Body(path, module, number, files))


def _module(path: str, files: Files) -> _Module | None:
    module = files.parse(path, _Loader(files.blobs))
    if module is not None and module.problem:
        files.skip(path, module.problem)
    return module if module is not None and module.parts else None


@dataclass(frozen=True, slots=True)
class _Loader:
    """Equal for one store, so that `Files.parse` knows it for the same parser."""

    blobs: Blobs

    def __call__(self, path: str, text: str) -> _Module:
        content = f"{_is_notebook(path)}:{text}".encode("utf-8", "surrogatepass")
        version = hashlib.sha256(content).hexdigest()[:32]
        if (stored := _stored(version, self.blobs)) is not None:
            return stored
        tree, problem = _lowered(path, text)
        parts = [] if tree is None else parts_of(tree)
        if not self.blobs.enabled:
            return _Module(version, problem, parts)
        # Most bodies are never entered, and as bytes they take a tenth of the memory.
        encoded = list(map(encode, parts))
        self.blobs.put(f"tree:{version}", marshal.dumps((problem, encoded)))
        return _Module(version, problem, encoded)


def _stored(version: str, blobs: Blobs) -> _Module | None:
    blob = blobs.get(f"tree:{version}")
    return None if blob is None else _Module(version, *marshal.loads(blob))


def _is_notebook(path: str) -> bool:
    return path.lower().endswith(".ipynb")


def _lowered(path: str, text: str) -> tuple[Block | None, str]:
    if not text.strip():
        return (), ""
    try:
        if _is_notebook(path):
            from perflint.trace.python.parsing.notebook import lower_notebook

            return lower_notebook(path, text)
        from perflint.trace.python.parsing.lowering import lower

        return lower(path, text), ""
    except Unreadable as error:
        return None, error.reason
