"""Finds the model of the program that a command runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import NamedTuple

from perflint.core.command import Command
from perflint.core.values import text_of
from perflint.models.framework import Framework
from perflint.trace.context import Tracing
from perflint.trace.installed.recipe import Recipe


class Installed(NamedTuple):
    framework: Framework
    title: str  # the words that name the program
    recipe: Recipe


def is_modelled(head: Sequence[str], tracing: Tracing) -> bool:
    """A quick test, before the command is put together."""
    programs = (program for each in tracing.catalogue.frameworks for program in each.programs)
    return any(_starts(head, name.split()[: len(head)]) for p in programs for name in p.names)


def find_installed(head: Sequence[str], command: Command, tracing: Tracing) -> Installed | None:
    """`head` spells the command's first word as models do: `acme`, or `python -m acme`."""
    words = [*head, *(text_of(each) or "" for each in command.argv[1:4])]
    for framework in tracing.catalogue.frameworks:
        for program in framework.programs:
            for name in map(str.split, program.names):
                if len(name) < len(head) or not _starts(words, name):
                    continue
                argv = (*command.argv[:1], *command.argv[1 + len(name) - len(head) :])
                recipe = Recipe(program, replace(command, argv=argv), tracing.files)
                if recipe.holds(program.when, program.unless):
                    return Installed(framework, " ".join(words[: len(name)]), recipe)
    return None


def _starts(words: Sequence[str], name: Sequence[str]) -> bool:
    return len(words) >= len(name) and all(map(fnmatchcase, words, name))
