"""What Julia's libraries do, as far as the tracer cares. The data is under rules/julia/."""

from __future__ import annotations

import os
from collections.abc import Container
from dataclasses import dataclass, field
from functools import cache
from typing import Literal

from perflint.core.shipped import rules_folder
from perflint.models.library import DataKindName, Reading
from perflint.models.strict import load


@dataclass(frozen=True)
class Load:
    kind: DataKindName
    deserialises: bool = False
    mapped: bool = False
    partial_if: tuple[str, ...] = ()  # keywords with which it reads only a part
    of_open_file: bool = False  # it parses text, and is a load only if that came from a file
    remedy: str = ""  # how to share it between processes


@dataclass(frozen=True)
class Call:
    """A function. A bare name also matches when one of the package's modules qualifies it.

    `fit(PCA)` matches a call of `fit` whose first argument is that name.
    """

    names: tuple[str, ...]
    # first: its first argument. alike: a new array of that shape. view: shares that memory.
    # reduced: a number, or an array given `dims`. like_input: a number for numbers.
    # samples, parts, batches, few: something to loop over. never: it throws or exits.
    # network: calling the result runs on BLAS. indices: a permutation of its last argument.
    # table: a data frame, which is its first argument if that is one. drawn: random items.
    # sparse, plan: an operator whose products do not run on BLAS; a plan's run on FFTW.
    # parameters: a model's arrays. metric: calling the result measures a distance.
    # problem: solving it runs its functions. threads, autodiff: an option that makes a solver so.
    # lines: those of a file. flattened: a vector and what undoes it. remote: a channel to workers.
    returns: Literal[
        "unknown", "number", "text", "nothing", "type", "array", "static", "shared", "first",
        "alike", "view", "reduced", "like_input", "samples", "parts", "batches", "few", "never",
        "network", "indices", "table", "drawn", "sparse", "plan", "parameters", "metric",
        "problem", "threads", "autodiff", "lines", "flattened", "remote", "vertices", "tuple",
    ] = "unknown"  # fmt: skip
    # shape: from its arguments. random: the same, or a number. like, copy: from its first.
    allocates: Literal["", "shape", "random", "like", "copy"] = ""
    width: int = 8  # bytes in each element, unless a type is given
    shape_from: int = 0  # the first argument that may be a dimension
    reads: bool = False  # it only reads array arguments, and takes a view as well
    arrays: tuple[int, ...] = ()  # arguments that must be arrays
    writes: tuple[int, ...] = ()
    resizes: bool = False
    stores: bool = False  # the first argument goes on holding the others
    product: bool = False
    joins: bool = False
    changes: bool = False  # the result differs from call to call
    waits: bool = False  # a loop that calls it is paced by something other than the CPU
    prints: bool = False  # it writes to the terminal
    heavy: str = ""  # what a call is, in words, if it dwarfs the making of a small array
    saves: bool = False  # it writes the file that its first argument names
    compute: str = ""  # the runtime that does its work
    threads_from: str = ""  # the keyword that sizes that pool, in place of Julia's threads
    takes_numbers: bool = False  # so `compute` holds only for an argument known to be an array
    threaded: bool = False  # it shares its work between Julia's own threads
    seeks: bool = False  # it moves an open file to a position
    archive: bool = False  # indexing the file that it opens reads a value
    settings: Literal["", "toml", "yaml", "json"] = ""  # it reads a file of this syntax
    to_gpu: bool = False
    trains: bool = False  # its arguments are the training data
    # What it does with a function argument. step: differentiates it once. fit: once per batch.
    # solver: calls it until it is done. cached: calls it once for each key.
    # integrator: a solver whose arguments are the function, a state, a span and parameters.
    # leaves: calls it on each array of a model. lazily: on each sample that a loader draws.
    calls: Literal[
        "", "once", "each", "map", "threaded", "step", "fit", "solver", "integrator", "cached",
        "leaves", "lazily",
    ] = ""  # fmt: skip
    hooks: tuple[str, ...] = ()  # keywords whose functions it calls on every step
    gives: Literal["", "gradient", "gradients", "value-and-gradients"] = ""  # of a `step`
    locks: Literal["", "take", "release"] = ""
    hardware: Reading = ""  # the count that it returns
    forward: bool = False  # it runs a network
    scales: bool = False  # its result is its argument times a number
    vectors: bool = False  # its array arguments are vectors
    scans: bool = False  # it goes through the whole of a table
    backend: bool = False  # the arguments after the function are not simply its inputs
    load: Load | None = None
    collect: Literal["", "full", "device-cache"] = ""
    remedy: str = ""  # `{name}` stands for the variable that holds the result


@dataclass(frozen=True)
class Package:
    modules: tuple[str, ...]
    source: str
    tested: str = ""
    calls: tuple[Call, ...] = ()
    numbers: dict[str, int] = field(default_factory=dict)  # type, and its bytes (0 if they vary)
    arrays: dict[str, int] = field(default_factory=dict)  # type, and its rank (0 if it varies)
    static_arrays: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    of_collections: tuple[str, ...] = ()  # functions that nobody calls on a lone number
    layer_fields: tuple[str, ...] = ()  # in which the package's layers keep arrays
    # transparent: runs its last argument as written. test: the same, as a test.
    # timed: the same, and returns a measurement. inert: changes nothing that we follow.
    # format: makes a text of its arguments.
    macros: dict[str, tuple[str, ...]] = field(default_factory=dict)
    differentiates: tuple[str, ...] = ()  # using one of these, callable structs are layers
    has_static_arrays: tuple[str, ...] = ()
    reads_media: tuple[str, ...] = ()  # using one of these, `load` most likely reads a picture

    def __post_init__(self) -> None:
        for role in self.macros.keys() - {
            "transparent",
            "test",
            "timed",
            "inert",
            "static",
            "format",
        }:
            raise ValueError(f"unknown kind of macro `{role}`")


class JuliaModels:
    def __init__(self, packages: list[Package]) -> None:
        self.packages = packages
        self.numbers = {k: v for package in packages for k, v in package.numbers.items()}
        self.arrays = {k: v for package in packages for k, v in package.arrays.items()}
        self.static_arrays = {name for package in packages for name in package.static_arrays}
        self.texts = {name for package in packages for name in package.texts}
        self.of_collections = {name for package in packages for name in package.of_collections}
        self.layer_fields = {name for package in packages for name in package.layer_fields}
        self.differentiating = {name for package in packages for name in package.differentiates}
        self.static_packages = {name for p in packages for name in p.has_static_arrays}
        self.media_packages = {name for package in packages for name in package.reads_media}
        self.modules = {name for package in packages for name in package.modules}
        self.macros = {
            name: role for p in packages for role, names in p.macros.items() for name in names
        }
        self._calls = {name: call for p in packages for call in p.calls for name in call.names}

    def canonical(self, name: str, known: Container[str] = ()) -> str:
        """A name without the modules that merely hold or re-export it."""
        while "." in name and name not in self._calls and name not in known:
            module, _, rest = name.partition(".")
            if module not in self.modules:
                break
            name = rest
        return name

    def call(self, name: str) -> Call | None:
        return self._calls.get(self.canonical(name))


@cache
def julia_models() -> JuliaModels:
    folder = os.path.join(rules_folder(), "julia")
    names = sorted(name for name in os.listdir(folder) if name.endswith(".yaml"))
    return JuliaModels([load(os.path.join(folder, name), Package) for name in names])
