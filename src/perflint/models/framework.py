"""The vocabulary of rules/frameworks/: installed programs that a recipe and a launch line drive."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import cache
from typing import ClassVar, TypeAlias

from perflint.core.shipped import rules_folder
from perflint.models.library import Reading
from perflint.models.strict import load

# A key, or a variable as `$NAME`, with the values that it may have. `*` is any that is given.
Conditions: TypeAlias = dict[str, tuple[str | bool | int, ...]]
OPERAND = "operand"


@dataclass(frozen=True)
class Count:
    """One place that a count may come from. Of a list, the first that is present wins."""

    SHORTHAND: ClassVar[str] = "const"

    key: tuple[str, ...] = ()  # on the command line, or else in the config
    flag: tuple[str, ...] = ()  # on the command line alone
    env: str = ""
    hardware: Reading = ""
    const: int | None = None
    when: Conditions = field(default_factory=dict)  # absent unless all of these hold
    unless: Conditions = field(default_factory=dict)  # absent if any of these holds
    items: bool = False  # the value lists devices, and the count is their number
    words: dict[str, Reading] = field(default_factory=dict)  # values that are not numbers
    times: tuple[Count, ...] = ()  # each of these that is present
    over: tuple[Count, ...] = ()  # divided by this, and at least 1
    at_most: tuple[Count, ...] = ()

    def __post_init__(self) -> None:
        given = (self.key, self.flag, self.env, self.hardware, self.const is not None)
        if sum(map(bool, given)) != 1:
            raise ValueError("give exactly one of key, flag, env, hardware and const")


@dataclass(frozen=True)
class Pool:
    """Processes that prepare the data before training, for one rank while the others wait."""

    label: str
    count: tuple[Count, ...]


@dataclass(frozen=True)
class Cache:
    """A data set that each rank keeps in its own memory."""

    path: str  # the key that names it
    when: Conditions
    remedy: str = ""


@dataclass(frozen=True)
class Program:
    # Leading words, in which `*` is a wildcard: "acme train", "python -m acme", "python fit.py".
    names: tuple[str, ...]
    when: Conditions = field(default_factory=dict)
    unless: Conditions = field(default_factory=dict)
    config: tuple[str, ...] = ()  # flags that name a config; `operand` is a word with no flag
    own_configs: tuple[str, ...] = ()  # those that come with it, and keep its defaults
    variables: str = ""  # the config's table of environment variables

    ranks: tuple[Count, ...] = ()  # on one node, each with a GPU
    joins: bool = False  # it starts none when a launcher has started it as a rank
    on_ray: bool = False  # Ray places its processes, on any node of the cluster

    loader: tuple[Count, ...] = ()  # the workers of a rank's busiest loader
    loader_shared_by: tuple[Count, ...] = ()  # one of every so many ranks has the loader
    pools: tuple[Pool, ...] = ()
    cache: Cache | None = None
    python: str = ""  # code that stands for each rank's work, and is given the arguments


@dataclass(frozen=True)
class Framework:
    framework: str
    programs: tuple[Program, ...]
    source: str = ""
    tested: str = ""
    note: str = ""  # for the manual


@cache
def bundled_frameworks() -> tuple[Framework, ...]:
    """Without the folder there are none, and jobs keep the counts that they state."""
    folder = os.path.join(rules_folder(), "frameworks")
    names = sorted(os.listdir(folder)) if os.path.isdir(folder) else []
    return tuple(load(os.path.join(folder, n), Framework) for n in names if n.endswith(".yaml"))
