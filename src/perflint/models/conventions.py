"""What the names in a program are taken to mean, from rules/conventions.yaml."""

import os
import re
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Literal

from perflint.core.shipped import rules_folder
from perflint.models.strict import load

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


def words_of(name: str) -> list[str]:
    """`trainDataLoader_2` as train, data, loader and 2."""
    return [word.lower() for word in _WORD.findall(name)]


@dataclass(frozen=True, eq=False, repr=False)
class Convention:
    means: str
    effect: str
    words: tuple[str, ...] = ()
    match: Literal["name", "first", "last", "anywhere"] = "name"
    plural: bool = False
    joined_to: tuple[str, ...] = ()
    unless: tuple[str, ...] = ()  # words that cancel it, wherever they stand
    pattern: str = ""  # in place of `words`: for all of the name's words, run together
    examples: tuple[str, ...] = ()  # of the pattern

    @cached_property
    def _search(self) -> re.Pattern[str]:
        """For a name's words, with a space on either side of each."""
        word = f"(?:{'|'.join(self.joined_to)})?(?:{'|'.join(self.words).replace('_', ' ')})"
        word += "(?:e?s)?" if self.plural else ""
        return re.compile(
            {"first": f"^ {word} ", "last": f" {word} $"}.get(self.match, f" {word} ")
        )

    def holds(self, name: str) -> bool:
        if self.pattern:
            return re.fullmatch(self.pattern, "".join(words_of(name))) is not None
        if self.match == "name":
            return name in self.words
        spaced = f" {' '.join(words_of(name))} "
        cancelled = any(f" {each.replace('_', ' ')} " in spaced for each in self.unless)
        return not cancelled and self._search.search(spaced) is not None


@dataclass(frozen=True, eq=False, repr=False)
class _Table:
    conventions: dict[str, Convention]


@cache
def conventions() -> dict[str, Convention]:
    return load(os.path.join(rules_folder(), "conventions.yaml"), _Table).conventions


@lru_cache(maxsize=65536)
def is_named(convention: str, name: str) -> bool:
    return conventions()[convention].holds(name)


def without(convention: str, name: str) -> str:
    """A name less its numbers and the words of a convention."""
    kept = (word for word in words_of(name) if not (word.isdigit() or is_named(convention, word)))
    return "_".join(kept)
