"""The usual names of the counts that a job is given."""

import os
import re
from dataclasses import dataclass
from functools import cache, lru_cache

from perflint.core.shipped import rules_folder
from perflint.models.strict import load

Words = tuple[str, ...]
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")


@dataclass(frozen=True)
class Workers:
    nouns: Words
    fillers: Words
    loaders: Words
    stages: Words
    beside: Words
    other_sections: Words
    other_neighbours: Words


@dataclass(frozen=True)
class Configs:
    inherits: Words
    flags: Words
    outputs: Words


@dataclass(frozen=True)
class Programs:
    verbs: Words
    launchers: Words
    tools: Words
    recorders: Words
    recording: Words


@dataclass(frozen=True)
class Code:
    pools: Words
    rank_starters: Words
    rank_counts: Words
    model_groups: dict[str, Words]


@dataclass(frozen=True)
class StatedNames:
    workers: Workers
    ranks: Words
    own_ranks: Words
    counts: Words
    configs: Configs
    programs: Programs
    code: Code


@cache
def stated_names() -> StatedNames:
    return load(os.path.join(rules_folder(), "stated.yaml"), StatedNames)


@lru_cache(maxsize=16384)
def plain(name: str) -> str:
    """One spelling for `--num-workers`, `NUM_WORKERS` and `numWorkers`."""
    return "_".join(_WORD.findall(name)).lower()


def has_word(name: str, words: Words) -> bool:
    return any(word in words for word in plain(name).split("_"))
