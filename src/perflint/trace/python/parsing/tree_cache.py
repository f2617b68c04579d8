"""The syntax tree of a Python file or notebook, parsed only if its content is new."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from perflint.core.errors import Unreadable
from perflint.project.blobs import Blobs
from perflint.project.files import Files
from perflint.trace.python.parsing.syntax import Block
from perflint.trace.python.parsing.tree_codec import decode, encode


def load_tree(path: str, files: Files) -> Block | None:
    """None, with the file reported as skipped, if it cannot be read."""
    loaded = files.parse(path, _Loader(files.blobs))
    if loaded is None:
        return None
    if loaded.problem:
        files.skip(path, loaded.problem)
    return loaded.tree


class _Loaded(NamedTuple):
    tree: Block | None
    problem: str  # why all or part of the file is missing from the tree


@dataclass(frozen=True, slots=True)
class _Loader:
    """Equal for one store, so that `Files.parse` knows it for the same parser."""

    blobs: Blobs

    def __call__(self, path: str, text: str) -> _Loaded:
        is_notebook = path.lower().endswith(".ipynb")
        if not self.blobs.enabled:
            return _lowered(path, text, is_notebook)
        key = ("notebook:" if is_notebook else "tree:") + text
        if (stored := self.blobs.get(key)) is not None:
            problem, _, tree = stored.partition(b"\0")
            return _Loaded(decode(tree) if tree else None, problem.decode())
        loaded = _lowered(path, text, is_notebook)
        tree = b"" if loaded.tree is None else encode(loaded.tree)
        self.blobs.put(key, loaded.problem.encode() + b"\0" + tree)
        return loaded


def _lowered(path: str, text: str, is_notebook: bool) -> _Loaded:
    if not text.strip():
        return _Loaded((), "")
    try:
        if is_notebook:
            from perflint.trace.python.parsing.notebook import lower_notebook

            return _Loaded(*lower_notebook(path, text))
        from perflint.trace.python.parsing.lowering import lower

        return _Loaded(lower(path, text), "")
    except Unreadable as error:
        return _Loaded(None, error.reason)
