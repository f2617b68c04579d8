"""Sorts the paths of a call into projects, and into the files that they stand for."""

from __future__ import annotations

import os
from bisect import bisect_left
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from perflint.api.unsaved import CommandLine
from perflint.core.errors import PerflintError
from perflint.core.own_files import shown_path
from perflint.project.discovery import list_project, project_root, was_deleted
from perflint.project.disk import is_within
from perflint.project.kinds import Kind, kind_of


@dataclass(slots=True)
class Targets:
    """What was asked of one project."""

    root: str
    listing: Sequence[str] = ()
    found: set[str] = field(default_factory=set)  # under a named folder
    named: set[str] = field(default_factory=set)
    # Deleted files, and ignored ones such as .env: they matter only to the jobs that read them.
    watched: set[str] = field(default_factory=set)
    ignored: set[str] = field(default_factory=set)  # named, and not among the project's files
    folders: list[str] = field(default_factory=list)
    command: CommandLine | None = None  # the one job to judge, in place of those that files start


def gather(paths: Sequence[str], unsaved: Collection[str] = ()) -> list[Targets]:
    """Raises PerflintError for a path that neither exists nor has just been deleted."""
    by_root: dict[str, list[str]] = {}
    roots: dict[str, str] = {}
    for path in paths:
        folder = path if os.path.isdir(path) else os.path.dirname(path)
        if folder not in roots:
            roots[folder] = project_root(path)
        root = roots[folder]
        if path not in unsaved and not os.path.lexists(path) and not was_deleted(path, root):
            raise PerflintError(f"{shown_path(path)}: no such file or folder")
        by_root.setdefault(root, []).append(path if path in unsaved else _unlinked(path, root))
    return [t for root, within in by_root.items() for t in _in_project(root, within, unsaved)]


def for_command(command: CommandLine, paths: Sequence[str], unsaved: Collection[str]) -> Targets:
    """The project is that of the paths, and by default the one around the working directory."""
    projects = [t for t in gather(paths, unsaved) if t.folders or t.named or t.watched]
    if len(projects) > 1:
        raise PerflintError("a command runs in one project, and these paths lie in several")
    targets = projects[0] if projects else gather([command.cwd])[-1]
    targets.command = command
    return targets


def under(folder: str, listing: Sequence[str]) -> Sequence[str]:
    """The part of a sorted listing that lies in a folder."""
    start = folder.rstrip(os.sep) + os.sep
    end = start[:-1] + chr(ord(os.sep) + 1)
    return listing[bisect_left(listing, start) : bisect_left(listing, end)]


def _in_project(root: str, paths: list[str], unsaved: Collection[str]) -> list[Targets]:
    targets = Targets(root)
    paths = [path for path in paths if os.path.isdir(path) or kind_of(path) is not Kind.INERT]
    if not paths:
        return [targets]
    listing = list_project(root, paths)
    if unsaved:
        listing = sorted({*listing, *(path for path in unsaved if is_within(path, root))})
    targets.listing, listed = listing, set(listing)
    apart: dict[str, list[str]] = {}
    for path in paths:
        is_folder = os.path.isdir(path) and _stays_within(path, root)
        # An ignored folder that the user names, or works in, is a project of its own.
        home = path if is_folder else os.getcwd()
        is_inner = home != root and is_within(home, root) and is_within(path, home)
        if is_inner and not under(home, listing):
            apart.setdefault(home, []).append(path)
        elif is_folder:
            targets.folders.append(path)
            files = (file for file in under(path, listing) if kind_of(file) is not Kind.INERT)
            targets.found.update(_unlinked(f, root) if os.path.islink(f) else f for f in files)
        elif path in listed or (os.path.lexists(path) and not _is_plain_file(path, root)):
            targets.named.add(path)
        elif not os.path.exists(path):
            targets.watched.add(path)
        else:
            targets.ignored.add(path)
            if kind_of(path) not in (Kind.PYTHON, Kind.JULIA):
                targets.watched.add(path)
    inner = (t for home, within in apart.items() for t in _in_project(home, within, unsaved))
    return [targets, *inner]


def _is_plain_file(path: str, root: str) -> bool:
    return os.path.isfile(path) and _stays_within(path, root)


def _stays_within(path: str, root: str) -> bool:
    return is_within(os.path.realpath(path), os.path.realpath(root))


def _unlinked(path: str, root: str) -> str:
    """The file's own name in the project, so that a link to it is not checked a second time."""
    real, real_root = os.path.realpath(path), os.path.realpath(root)
    if not is_within(real, real_root) or not os.path.exists(real):
        return path
    return os.path.normpath(os.path.join(root, os.path.relpath(real, real_root)))
