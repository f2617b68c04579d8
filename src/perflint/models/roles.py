"""The parts that libraries play in the Python tracer, from rules/roles.yaml."""

import os
from dataclasses import dataclass

from perflint.core.shipped import rules_folder
from perflint.models.strict import load


@dataclass(frozen=True, eq=False, repr=False)
class Network:
    type: str
    weightless: str  # a layer without parameters
    parameter: str
    linear: str
    chain: str  # runs its layers one after another
    containers: tuple[str, ...]


@dataclass(frozen=True, eq=False, repr=False)
class Roles:
    types: dict[str, str]  # whose methods each kind of data has
    sparse_matrix: str  # multiplied on one thread
    device: str
    loader: str  # what a loader without a model is taken for
    in_memory_dataset: str
    array_runtime: str
    tensor_runtime: str
    tensor_package: str  # its `int` and `float` have four bytes
    dtype_packages: tuple[str, ...]
    arithmetic_packages: tuple[str, ...]  # their functions run no model
    arrow_types: tuple[str, ...]  # endings of the types that keep text out of Python objects
    launcher: str  # assumed for a script that needs one
    network: Network
    graphs_pickled_whole: dict[str, str]  # the releases, by package
    single_precision_loads: dict[str, str]  # the releases that widen a checkpoint to four bytes
    customary_names: dict[str, str]
    compilers: dict[str, tuple[str, ...]]  # functions that are costly to call again, by package
    sharing_remedies: dict[str, str]  # by the kind of data that each worker copies
    mapping_remedy: str
    records_remedy: str


ROLES = load(os.path.join(rules_folder(), "roles.yaml"), Roles)
