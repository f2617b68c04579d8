"""The vocabulary of rules/launchers/: programs that start other programs, or threads."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from functools import cache
from typing import ClassVar, Literal

from perflint.core.errors import PerflintError
from perflint.core.shipped import rules_folder
from perflint.models.library import Reading
from perflint.models.strict import load

# Launchers whose logic is more than "the first source that is present" name the code that has it.
Mechanism = Literal[
    "accelerate",
    "apptainer",
    "bsub",
    "deepspeed",
    "docker build",
    "docker compose",
    "docker run",
    "env",
    "generic",
    "gunicorn",
    "kubectl",
    "make",
    "modal",
    "mpi",
    "numactl",
    "parallel",
    "pytest",
    "qsub",
    "ray job",
    "sbatch",
    "sky",
    "snakemake",
    "srun",
    "ssh",
    "su",
    "sudo",
    "supervisord",
    "taskset",
    "uwsgi",
    "xargs",
]


@dataclass(frozen=True)
class Source:
    """One place that a count may come from. Of a list, the first that is present wins."""

    SHORTHAND: ClassVar[str] = "const"

    flag: tuple[str, ...] = ()
    env: str = ""
    hardware: Reading = ""
    const: int | None = None
    items: bool = False  # the value is a list with commas, and the count is its length
    before: str = ""  # the value is a pair, and the count is what precedes this separator
    at_most: int = 0

    def __post_init__(self) -> None:
        if sum(map(bool, (self.flag, self.env, self.hardware, self.const is not None))) != 1:
            raise ValueError("give exactly one of flag, env, hardware and const")


@dataclass(frozen=True)
class Export:
    """A variable that a launcher gives its members, unless it is set already."""

    name: str
    value: tuple[Source, ...]
    if_several: bool = False  # only when there is more than one member on the node
    if_given: tuple[str, ...] = ()  # only with one of these options, and then whatever was set
    divided: bool = False  # shared out among the members


@dataclass(frozen=True)
class Launcher:
    names: tuple[str, ...]  # "torchrun", "accelerate launch", "python -m torch.distributed.run"
    source: str  # the files or pages that were read
    tested: str  # their release
    verified: bool = False  # the conformance suite runs it
    mechanism: Mechanism = "generic"

    # The command line. An option that is not listed takes the next word, unless that is another
    # option or evidently the program. Underscores and dashes in long options are the same.
    switches: tuple[str, ...] = ()  # take no value
    options: tuple[str, ...] = ()  # take one
    optional: tuple[str, ...] = ()  # take one if it is attached or a number
    pairs: tuple[str, ...] = ()  # take two
    operands: int = 0  # words that come before the program, such as a time limit
    anywhere: bool = False  # options may follow operands
    single_dash: bool = False  # `-np` is one option, the same as `--np`
    abbreviations: bool = False
    needs: tuple[str, ...] = ()  # it starts nothing without one of these words
    detaches: tuple[str, ...] = ()  # with one of these it returns at once, and the program goes on
    always_detaches: bool = False
    folder: tuple[str, ...] = ()  # options that change the working folder
    env_files: tuple[str, ...] = ()  # options that name a file of variables
    assigns: tuple[str, ...] = ()  # options that give one variable, as NAME=value
    env_files_yield: tuple[str, ...] = ()  # with one of these, a variable that is set stays
    default_env_file: str = ""  # read, if it exists, when none is named

    # What each member runs. A line is a command, or a shell's command line if it is one word.
    runs: Literal["command", "line", "python", "app", "notebook", "itself"] = "command"
    program: tuple[str, ...] = ()  # options that name it, in place of the first operand
    verb: str = ""  # a word between the options and the program, as in `dotenv -f x run`
    as_module: tuple[str, ...] = ()
    as_command: tuple[str, ...] = ()

    # How many members there are. With no role it is a wrapper that runs one.
    role: Literal["", "ranks", "workers", "threads"] = ""
    count: tuple[Source, ...] = ()
    words: dict[str, tuple[Reading, ...]] = field(default_factory=dict)  # first that is not zero
    single_if: dict[str, tuple[str, ...]] = field(default_factory=dict)  # option: its values
    nodes: tuple[Source, ...] = ()
    usually_per_gpu: bool = False  # an unknown count is assumed to be the number of GPUs
    per_gpu: bool = False
    binds: bool = False  # Open MPI's default binding applies

    # What the members are given.
    exports: tuple[Export, ...] = ()
    rank_variables: tuple[str, ...] = ()
    rank_flag: tuple[str, ...] = ()  # in the spelling of each release, as a script declares one
    no_rank_flag: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.mechanism == "generic" and bool(self.role) != bool(self.count):
            raise ValueError("role and count go together")
        if self.role == "threads" and self.runs != "itself":
            raise ValueError("a program with the role `threads` must say `runs: itself`")


@dataclass(frozen=True)
class _File:
    launchers: tuple[Launcher, ...]


@cache
def launchers() -> dict[str, Launcher]:
    """Every bundled model, by each of its names."""
    folder = os.path.join(rules_folder(), "launchers")
    found: dict[str, Launcher] = {}
    for path in sorted(os.path.join(folder, name) for name in os.listdir(folder)):
        for launcher in load(path, _File).launchers if path.endswith(".yaml") else ():
            for name in launcher.names:
                if found.setdefault(name, launcher) is not launcher:
                    raise PerflintError(f"{path}: `{name}` is modelled twice")
    return found
