"""The settings that govern each file. A monorepo has several."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from perflint.api.tasks import Setup
from perflint.core.hardware import Hardware
from perflint.core.own_files import read_own_file
from perflint.hardware.profiles import Choice, choose_machines
from perflint.project.discovery import matches
from perflint.project.disk import is_within
from perflint.report.selection import Selection
from perflint.settings import SETTINGS_FILES, Settings, load_settings

if TYPE_CHECKING:
    from perflint.runs.filling import Recorded


class Configuration:
    def __init__(
        self,
        hardware: Sequence[Hardware | str],
        select: Iterable[str] | None,
        ignore: Iterable[str] | None,
        config: str | None,
        runs: Iterable[str] = (),
    ) -> None:
        self.runs = tuple(map(_recorded, runs))
        self._hardware = hardware
        self._select = None if select is None else _listed(select)
        self._ignore = _listed(ignore or ())
        self._explicit = load_settings(".", config) if config is not None else None
        self._by_folder: dict[str, Settings] = {}
        self._excluding: dict[tuple[str, str], list[Settings]] = {}
        self._choices: dict[object, list[Choice]] = {}
        self._selections: dict[str | None, Selection] = {}

    def of_folder(self, folder: str) -> Settings:
        if self._explicit is not None:
            return self._explicit
        if folder not in self._by_folder:
            parent = os.path.dirname(folder)
            marks = (os.path.join(folder, name) for name in (*SETTINGS_FILES, ".git"))
            inherits = parent in self._by_folder and not any(map(os.path.exists, marks))
            self._by_folder[folder] = self._by_folder[parent] if inherits else load_settings(folder)
        return self._by_folder[folder]

    def of_file(self, path: str) -> Settings:
        return self.of_folder(os.path.dirname(path))

    def is_excluded(self, path: str, root: str) -> bool:
        """By its own settings, or by those of a project around its own."""
        excluders = self._excluders(os.path.dirname(path), root)
        return any(matches(path, settings.root, settings.exclude) for settings in excluders)

    def choices(self, settings: Settings) -> list[Choice]:
        """At least one machine."""
        key = settings.hardware and (settings.hardware, settings.root)
        if key not in self._choices:
            self._choices[key] = choose_machines(self._hardware, settings.hardware, settings.root)
        return self._choices[key]

    def selection(self, settings: Settings) -> Selection:
        if settings.path not in self._selections:
            self._selections[settings.path] = Selection(settings, self._select, self._ignore)
        return self._selections[settings.path]

    def wants(self, code: str, path: str) -> bool:
        return self.selection(self.of_file(path)).wants(code, path)

    def setups(self, settings: Settings, everyone: Sequence[Settings]) -> list[Setup]:
        """A job that starts a sub-project's code also has that project's sizes and models."""
        others = (s for s in everyone if s.path != settings.path)
        nested = [s for s in others if settings.path is None or is_within(s.root, settings.root)]
        models = tuple(dict.fromkeys(model for s in (settings, *nested) for model in s.models))
        sizes = [(s.root, s.sizes) for s in nested if s.sizes]
        own = (settings.root if settings.sizes else "", settings.sizes)
        digest = _digest(models)
        machines = (choice.hardware for choice in self.choices(settings))
        return [Setup(machine, models, digest, (own, *sizes), self.runs) for machine in machines]

    def _excluders(self, folder: str, root: str) -> list[Settings]:
        """The settings with an `exclude`, from the root down. An excluded folder's are not read."""
        if (folder, root) not in self._excluding:
            is_inner = folder != root and is_within(folder, root)
            found = self._excluders(os.path.dirname(folder), root) if is_inner else []
            if not any(matches(folder + os.sep, s.root, s.exclude) for s in found):
                own = self.of_folder(folder)
                found = [*found, own] if own.exclude and own not in found else found
            self._excluding[folder, root] = found
        return self._excluding[folder, root]


def _recorded(path: str) -> Recorded:
    from perflint.runs.filling import Recorded

    return Recorded.read(path)


def _listed(selectors: Iterable[str]) -> tuple[str, ...]:
    return (selectors,) if isinstance(selectors, str) else tuple(selectors)


def _digest(models: Sequence[str]) -> str:
    if not models:
        return ""
    from perflint.models.catalogue import Catalogue

    texts = [(path, read_own_file(path)) for path in Catalogue(models).project_files]
    return hashlib.sha256(ascii(texts).encode()).hexdigest()
