"""Reads a Makefile into its variables and rules."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from typing import NamedTuple

from perflint.core.spans import Span
from perflint.project.files import Files
from perflint.trace.launch.commands.source import Source
from perflint.trace.launch.commands.words import Flags, Text
from perflint.trace.launch.make.functions import stem_of
from perflint.trace.launch.make.variables import Variables

MOST_FILES = 16
_LINE = re.compile(r"(?:\\\r?\n|[^\n])++")
_ASSIGNMENT = re.compile(
    r"\s*+(?P<words>(?:(?:export|override|private)\s++)*+)(?P<name>[\w.-]++)\s*+"
    r"(?P<operator>::?=|[?+!]?=)\s*+(?P<value>[^#]*+)"
)
_RULE = re.compile(r"(?P<targets>(?:\$\([^()]*+\)|[^:=#])++)::?(?P<needs>[^;#]*+);?")
_CONDITION = re.compile(r"\s*+(else\s++)?if(n?)(eq|def)\s*+([^#]*+)")
_OPERANDS = re.compile(r"""\((.*),(.*)\)\s*|["'](.*)["']\s+["'](.*)["']\s*""")


class Assignment(NamedTuple):
    words: str  # `export` and the like
    name: str
    operator: str
    text: Text
    statement: Span

    def apply(self, variables: Variables) -> None:
        fixed = "override" in self.words
        variables.assign(self.name, self.operator, self.text, self.statement, fixed)
        if "export" in self.words:
            variables.exported.add(self.name)


class Line(NamedTuple):
    text: Text
    span: Span


@dataclass(slots=True)
class Rule:
    needs: list[str] = field(default_factory=list)
    recipe: list[Line] = field(default_factory=list)
    assignments: list[Assignment] = field(default_factory=list)  # for this target alone
    stem: str = ""  # what `%` stands for


class Makefile:
    def __init__(self, path: str, variables: Variables, files: Files) -> None:
        self.variables, self.files = variables, files
        self.rules: dict[str, Rule] = {}
        self.paths: list[str] = []
        self.unread = ""  # an included file that is not in the project
        # For each open condition, whether each of its arms so far holds. None: it may.
        self._conditions: list[list[bool | None]] = []
        self._current: list[Rule] = []
        self._read(path)

    def _read(self, path: str) -> None:
        source = self.files.parse(path, Source)
        if source is None or path in self.paths or len(self.paths) >= MOST_FILES:
            return
        self.paths.append(path)
        defining: re.Match[str] | None = None
        for line in _LINE.finditer(source.text):
            start, end = line.start(), line.start() + len(line[0].rstrip())
            spelt = line[0].strip()
            if defining:
                if spelt.startswith("endef"):
                    self._define(defining, source, start)
                    defining = None
            elif line[0].startswith("\t") and self._current:
                for rule in self._current if self._holds() and spelt else ():
                    rule.recipe.append(Line(source.pieces(start + 1, end), source.span(start, end)))
            elif spelt.startswith("define "):
                defining = line
            elif not self._condition(source, start, end) and self._holds() is not False:
                self._statement(source, start, end)

    def _holds(self) -> bool | None:
        outcomes = [
            False if True in arms[:-1] else arms[-1] and (None if None in arms else True)
            for arms in self._conditions
        ]
        return False if False in outcomes else None if None in outcomes else True

    def _condition(self, source: Source, start: int, end: int) -> bool:
        keyword = source.text[start:end].partition("#")[0].strip()
        if found := _CONDITION.match(source.text, start, end):
            if not (found[1] and self._conditions):
                self._conditions.append([])
            outcome = self._test(found, source)
            self._conditions[-1].append(None if outcome is None else outcome != bool(found[2]))
        elif keyword == "else" and self._conditions:
            self._conditions[-1].append(True)
        elif keyword == "endif":
            del self._conditions[-1:]
        return bool(found) or keyword in ("else", "endif")

    def _test(self, condition: re.Match[str], source: Source) -> bool | None:
        if condition[3] == "def":
            return condition[4].strip() in self.variables.held
        start, end = condition.span(4)
        found = _OPERANDS.fullmatch(source.text, start, end) if end - start < 200 else None
        if found is None:
            return None
        groups = (1, 2) if found[1] is not None else (3, 4)
        left, right = (self.variables.spelt(source.pieces(*found.span(n))) for n in groups)
        # A wildcard stands for any number of files, and perhaps for none.
        return None if left is None or right is None or "*" in left + right else left == right

    def _define(self, header: re.Match[str], source: Source, end: int) -> None:
        name = header[0].split()[1].rstrip(":=")
        if self._holds() is not False:
            text = source.pieces(header.end() + 1, max(header.end() + 1, end - 1))
            self.variables.assign(name, "=", self._if_certain(text), source.span(*header.span()))

    def _if_certain(self, text: Text) -> Text:
        return text if self._holds() else (Flags("it is set under a condition of make's"),)

    def _statement(self, source: Source, start: int, end: int) -> None:
        keyword, *names = source.text[start:end].partition("#")[0].split() or [""]
        if assignment := self._assignment(source, start, end):
            self._current = []
            assignment.apply(self.variables)
        elif keyword in ("include", "-include", "sinclude"):
            for name in self._words(source, source.text.index(keyword, start) + len(keyword), end):
                path = os.path.normpath(os.path.join(os.path.dirname(self.paths[0]), name))
                if self.files.is_file(path):
                    self._read(path)
                elif keyword == "include":
                    self.unread = name
        elif keyword == "export":
            self.variables.exported.update(["*"] if "$" in "".join(names) else names or ["*"])
        elif rule := _RULE.match(source.text, start, end):
            self._rule(rule, source, end)

    def _assignment(self, source: Source, start: int, end: int) -> Assignment | None:
        found = _ASSIGNMENT.match(source.text, start, end)
        if found is None:
            return None
        first = found.start("value")
        last = first + len(found["value"].rstrip())
        text = self._if_certain(source.pieces(first, last))
        statement = source.span(found.start("words"), last)
        return Assignment(found["words"], found["name"], found["operator"], text, statement)

    def _rule(self, found: re.Match[str], source: Source, end: int) -> None:
        targets = self._words(source, *found.span("targets"))
        if ".EXPORT_ALL_VARIABLES" in targets:
            self.variables.exported.add("*")
        if "&" in targets or found["targets"].endswith("&"):
            targets = [targets[0].rstrip("&")]  # one run of the recipe makes them all
        self._current = [self.rules.setdefault(target, Rule()) for target in targets]
        assignment = self._assignment(source, found.start("needs"), end)
        for target, rule in zip(targets, self._current, strict=True):
            if assignment:
                rule.assignments.append(assignment)
                continue
            needs = " ".join(self._words(source, *found.span("needs")))
            pattern, static, others = needs.partition(":")
            if static and (stem := stem_of(pattern.strip(), target)):
                rule.stem, needs = stem, others.replace("%", stem)
            rule.needs += needs.split()
            if found[0].endswith(";") and found.end() < end:
                rule.recipe.append(
                    Line(source.pieces(found.end(), end), source.span(found.end(), end))
                )

    def _words(self, source: Source, start: int, end: int) -> list[str]:
        spelt = self.variables.spelt(source.pieces(start, end))
        spelt = source.text[start:end] if spelt is None else spelt
        return spelt.partition("#")[0].replace("\\", " ").split()
