"""Faulty Julia projects, each with the edit that fixes it. `#! CODE` marks a line to report."""

import textwrap
from typing import NamedTuple

import support

from perflint.core.finding import Severity


class Pair(NamedTuple):
    files: dict[str, str]
    edits: tuple[str, ...]  # old text, new text, old text, ...

    def faulty(self):
        return {name: textwrap.dedent(text).lstrip("\n") for name, text in self.files.items()}

    def fixed(self):
        files = self.faulty()
        for old, new in zip(self.edits[::2], self.edits[1::2], strict=True):
            (name,) = (name for name, text in files.items() if old in text)
            files[name] = files[name].replace(old, new)
        return files

    def marks(self):
        return {
            (f"{name}:{number}", line.rpartition("#! ")[2])
            for name, text in self.faulty().items()
            for number, line in enumerate(text.split("\n"), 1)
            if "#! " in line
        }


def warnings(files, hardware):
    return [f for f in support.check(files, hardware) if f.severity >= Severity.WARNING]


def script(text, *edits):
    return Pair({"main.jl": text}, edits)


class Case(NamedTuple):
    """One script, checked on 16 cores, 32 logical CPUs and 128 GiB."""

    text: str
    code: str = ""  # the rule that it must raise
    launch: str = ""

    def findings(self, **others):
        prelude = "using LinearAlgebra, Statistics, Random, Serialization\n"
        files = {"main.jl": prelude + textwrap.dedent(self.text), **others}
        if self.launch:
            files["run.sh"] = self.launch + "\n"
        return warnings(files, support.machine(16, 32, 128))

    def codes(self):
        return {finding.code for finding in self.findings()}
