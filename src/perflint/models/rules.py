"""The rules' names, explanations and examples."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from perflint.core.errors import PerflintError
from perflint.core.shipped import rules_folder
from perflint.models.strict import load

FAMILIES = ("cpu", "mem", "gc", "sup")


@dataclass(frozen=True)
class Example:
    """A small project that has the fault, and the same project without it."""

    language: Literal["python", "julia"]
    hardware: dict[str, int]  # a hardware profile
    faulty: dict[str, str]  # each file's text, by its name
    fixed: dict[str, str]  # the files that differ


@dataclass(frozen=True)
class Rule:
    code: str
    name: str
    severity: Literal["note", "warning", "error"]  # the gravest that it reports
    summary: str
    explanation: str
    quiet: tuple[str, ...]  # what looks alike and gets no finding
    examples: tuple[Example, ...] = field(default=())
    evidence: str = ""  # what following the advice was measured to gain, with the method
    measured: bool = False  # only `perflint watch` reports it


@cache
def _files() -> dict[str, str]:
    """Each rule's file, by code. A file is named CODE-name.yaml, so listing needs no parsing."""
    folders = (os.path.join(rules_folder(), family) for family in FAMILIES)
    return {
        name.partition("-")[0]: os.path.join(folder, name)
        for folder in filter(os.path.isdir, folders)
        for name in sorted(os.listdir(folder))
        if name.endswith(".yaml")
    }


def rule_codes() -> list[str]:
    return list(_files())


def rule_name(code: str) -> str:
    return os.path.basename(_files()[code]).partition("-")[2].removesuffix(".yaml")


@cache
def rule(code: str) -> Rule:
    path = _files()[code]
    found = load(path, Rule)
    if (found.code, found.name) != (code, rule_name(code)):
        raise PerflintError(f"{path}: the file must be named {found.code}-{found.name}.yaml")
    return found


def all_rules() -> dict[str, Rule]:
    return {code: rule(code) for code in _files()}
