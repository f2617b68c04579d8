"""Finds the model for a library's name. Bundled files are read only when a job imports them."""

from __future__ import annotations

import fnmatch
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from perflint.core.errors import PerflintError
from perflint.core.shipped import rules_folder
from perflint.models.framework import Framework, bundled_frameworks
from perflint.models.library import Call, Library, Runtime
from perflint.models.strict import load, read_yaml

PinnedVersion = Callable[[str], tuple[int, ...] | None]
NOT_RUNTIMES = ("serial", "none")
_CLAUSE = re.compile(r"\s*(>=|<)\s*(\d+(?:\.\d+)*)\s*")


class Catalogue:
    """The bundled models, with a project's own (files or folders) taking precedence."""

    def __init__(self, project_models: Sequence[str] = ()) -> None:
        self.project_files = [file for path in project_models for file in _yaml_files(path)]
        frameworks = list(filter(_describes_a_framework, self.project_files))
        libraries = [path for path in self.project_files if path not in frameworks]
        self._own_frameworks = [load(path, Framework) for path in frameworks]
        self._own = [load(path, Library) for path in libraries]
        self._matches: dict[str, list[tuple[Library, Call]]] = {}
        self._canonical: dict[str, str] = {}
        self._runtimes: dict[str, Runtime] | None = None
        for path, library in zip(libraries, self._own, strict=True):
            self.validate(library, path)

    @property
    def runtimes(self) -> dict[str, Runtime]:
        if self._runtimes is None:
            sources = [_bundled_runtimes(), *self._own]
            self._runtimes = {k: v for library in sources for k, v in library.runtimes.items()}
        return self._runtimes

    @property
    def frameworks(self) -> list[Framework]:
        return [*self._own_frameworks, *bundled_frameworks()]

    def libraries(self, package: str) -> list[Library]:
        own = [library for library in self._own if library.library == package]
        bundled = _bundled("stdlib" if package in sys.stdlib_module_names else package)
        return [*own, bundled] if bundled else own

    def bundled(self) -> list[Library]:
        return [library for name in sorted(_bundled_names()) if (library := _bundled(name))]

    def canonical(self, name: str) -> str:
        """The spelling that models use for a qualified name."""
        if name not in self._canonical:
            self._canonical[name] = name  # ends a cycle of aliases
            for library in self.libraries(name.partition(".")[0]):
                for prefix in sorted(library.aliases, key=len, reverse=True):
                    if name == prefix or name.startswith(prefix + "."):
                        target = library.aliases[prefix] + name[len(prefix) :]
                        self._canonical[name] = self.canonical(target)
                        return self._canonical[name]
        return self._canonical[name]

    def call(self, name: str, pinned: PinnedVersion) -> Call | None:
        """The first entry for a canonical name that fits the pinned release. Exact names win."""
        if name not in self._matches:
            entries = [
                (library, call)
                for library in self.libraries(name.partition(".")[0])
                for call in library.calls
            ]
            exact = [entry for entry in entries if name in entry[1].names]
            self._matches[name] = exact + [e for e in entries if _globs(e[1].names).match(name)]
        for library, call in self._matches[name]:
            if not call.versions:
                return call
            if fits(pinned(library.distribution or library.library), call.versions):
                return call
        return None

    def validate(self, library: Library, path: str) -> None:
        """Refuse references to runtimes that do not exist, stray names and bad version ranges."""
        for name in _runtime_names(library):
            if name not in self.runtimes and name not in NOT_RUNTIMES:
                known = ", ".join(sorted(self.runtimes))
                raise PerflintError(f"{path}: unknown runtime `{name}`; use one of {known}")
        prefix = "" if library.library == "stdlib" else f"{library.library}."
        for call in library.calls:
            if stray := next((name for name in call.names if not name.startswith(prefix)), None):
                raise PerflintError(f"{path}: `{stray}` does not start with `{prefix}`")
            if call.versions and not all(map(_CLAUSE.fullmatch, call.versions.split(","))):
                raise PerflintError(f"{path}: versions `{call.versions}` must look like >=1.2,<2")


def fits(version: tuple[int, ...] | None, versions: str) -> bool:
    """Whether a release lies in a range. With no pin, the release is the newest."""
    for op, bound in _CLAUSE.findall(versions):
        limit = tuple(map(int, bound.split(".")))
        reached = version is None or (*version, 0, 0)[: len(limit)] >= limit
        if reached != (op == ">="):
            return False
    return True


def has_pin(requirement: str, pinned: PinnedVersion) -> bool:
    """Whether a project pins a name, within the range if one follows it."""
    version = pinned(_CLAUSE.split(requirement)[0])
    return bool(version) and fits(version, requirement)


def _runtime_names(library: Library) -> Iterator[str]:
    yield from library.loads
    yield from library.threads_on_import
    yield from filter(None, (runtime.replaced_by for runtime in library.runtimes.values()))
    for call in library.calls:
        yield from call.set_threads.runtimes if call.set_threads else ()
        yield from call.pool.child_threads if call.pool else ()
        yield from filter(None, [call.returns.threads_of])
        for compute in (call.compute, call.pool and call.pool.compute):
            if compute:
                yield compute.runtime


def _describes_a_framework(path: str) -> bool:
    document = read_yaml(path)
    return isinstance(document, dict) and not document.keys().isdisjoint(("framework", "programs"))


def _yaml_files(path: str) -> list[str]:
    if not os.path.exists(path):
        raise PerflintError(f"models: {path} does not exist")
    if not os.path.isdir(path):
        return [path]
    names = sorted(name for name in os.listdir(path) if name.endswith((".yaml", ".yml")))
    return [os.path.join(path, name) for name in names]


class _Globs:
    """The patterns among an entry's names, compiled only for names that could match."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._patterns = [(re.split(r"[*\[]", name)[0], name) for name in names if "*" in name]

    def match(self, name: str) -> bool:
        # A star never crosses a dot, so `torch.nn.*` does not swallow methods.
        return any(
            name.startswith(prefix)
            and name.count(".") == pattern.count(".")
            and fnmatch.fnmatchcase(name, pattern)
            for prefix, pattern in self._patterns
        )


_globs = cache(_Globs)


@cache
def _bundled_names() -> frozenset[str]:
    names = os.listdir(os.path.join(rules_folder(), "libraries"))
    return frozenset(name.removesuffix(".yaml") for name in names if name.endswith(".yaml"))


@cache
def _bundled(name: str) -> Library | None:
    if name not in _bundled_names():
        return None
    return load(os.path.join(rules_folder(), "libraries", f"{name}.yaml"), Library)


@cache
def _bundled_runtimes() -> Library:
    return load(os.path.join(rules_folder(), "runtimes.yaml"), Library)
