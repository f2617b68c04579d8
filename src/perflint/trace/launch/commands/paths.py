"""Finds the project file that a command means, though no one recorded where it is run from."""

from __future__ import annotations

import os
from collections.abc import Iterator
from typing import NamedTuple

from perflint.project.disk import is_within
from perflint.project.files import Files
from perflint.trace.launch.commands.call import Call
from perflint.trace.launch.commands.words import Word

_COPIED_PARTS = 2


class Found(NamedTuple):
    path: str
    cwd: str  # the folder from which the command's spelling leads to the file


def find_file(given: Word, call: Call, files: Files) -> Found | None:
    spelt = given.text
    if spelt is None:
        return _by_ending(given.suffix.partition("/")[2], call, files)
    if not spelt or "\0" in spelt or "\n" in spelt:
        return None
    if os.path.isabs(spelt) or spelt.startswith("~"):
        for path in (*mounted(spelt, call.mounts), os.path.normpath(spelt)):
            if files.is_file(path):
                return Found(path, call.cwd)
        return _by_ending(spelt, call, files)
    for base in bases(call, files):
        if files.is_file(path := os.path.normpath(os.path.join(base, spelt))):
            return Found(path, base)
    if _is_absent_folder(call.cwd, files):
        return None
    ending = os.path.normpath(spelt)
    matches = [] if ending.startswith("..") else files.find(ending)
    matches = [path for path in matches if is_within(path, call.cwd)] or matches
    if len(matches) == 1:
        return Found(matches[0], matches[0][: -len(ending) - 1])
    # A script may first copy the code into a folder for the run, as in `exp/a/code/tools/train.py`.
    parts = ending.split(os.sep)
    is_copy = len(parts) > _COPIED_PARTS and parts[0] != ".." and ending.endswith(".py")
    copied = os.path.join(call.cwd, *parts[-_COPIED_PARTS:])
    return Found(copied, call.cwd) if is_copy and files.is_file(copied) else None


def find_folder(spelt: str, call: Call, files: Files) -> str | None:
    if os.path.isabs(spelt):
        candidates = [*mounted(spelt, call.mounts), spelt]
    else:
        candidates = [os.path.join(base, spelt) for base in bases(call, files)]
    return next(filter(files.is_dir, map(os.path.normpath, candidates)), None)


def bases(call: Call, files: Files) -> Iterator[str]:
    """The working folder, then the other folders that the command may be started from."""
    yield call.cwd
    if _is_absent_folder(call.cwd, files):
        return
    for folder in (call.cwd, os.path.dirname(call.span.path)):
        while is_within(folder, files.root):
            yield folder
            if folder == os.path.dirname(folder):
                break
            folder = os.path.dirname(folder)


def mounted(path: str, mounts: tuple[tuple[str, str], ...]) -> list[str]:
    """Where a container's path may be in the project, the closest and latest mount first."""
    path = os.path.normpath(path)
    fitting = [mount for mount in reversed(mounts) if is_within(path, mount[0])]
    return [
        os.path.normpath(os.path.join(host, os.path.relpath(path, inner)))
        for inner, host in sorted(fitting, key=lambda mount: -len(mount[0]))
    ]


def _is_absent_folder(cwd: str, files: Files) -> bool:
    """After `cd` into a checkout that we lack, `train.py` is not the project's own."""
    return is_within(cwd, files.root) and not files.is_dir(cwd)


def _by_ending(spelt: str, call: Call, files: Files) -> Found | None:
    """A path on another machine, or below an unknown folder, that ends like one of ours."""
    parts = [part for part in spelt.split("/") if part not in ("", ".", "..", "~")]
    if not parts or "." not in parts[-1] or {"site-packages", "bin", "etc"} & set(parts[:-1]):
        return None
    named = files.find(parts[-1])
    for first in range(len(parts)):
        ending = os.sep.join(parts[first:])
        matches = [path for path in named if path.endswith(os.sep + ending)]
        near = (os.path.join(base, ending) for base in bases(call, files))
        path = matches[0] if len(matches) == 1 else next((p for p in near if p in matches), None)
        if path:
            return Found(path, call.cwd)
    return None
