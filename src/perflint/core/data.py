"""Bulk data in a job's memory."""

from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple

from perflint.core.spans import Span
from perflint.core.values import UNKNOWN, Value


class DataKind(StrEnum):
    ARRAY = "array"
    TENSOR = "tensor"
    MEMORY_MAP = "memory map"
    FRAME = "data frame"
    OBJECTS = "objects"  # containers of many small heap objects
    GRAPH = "graph"
    MODEL = "model"
    DATASET = "data set"
    OTHER = "data"


class Size(NamedTuple):
    """What is known of a file, folder, model or data set."""

    bytes: int | None = None
    records: int | None = None
    nodes: int | None = None
    edges: int | None = None
    source: str = ""  # "declared", "on disk", or the name of a well-known data set
    stock: bool = False  # a public benchmark, which users often swap for something larger
    parameters: int | None = None  # of a model, from its config


@dataclass(slots=True, eq=False)
class Data:
    kind: DataKind
    span: Span  # where it is loaded or allocated
    label: str = ""  # the variable or attribute that holds it
    bytes: Value = UNKNOWN  # in memory
    records: Value = UNKNOWN
    source: str = ""  # the path or name, as the code spells it: the key for declaring a size
    size_note: str = ""  # how the size is known: "5,200,000,000 edges x 8 bytes, declared"
    axes: int = 0  # of an array, where they are known
    stock: bool = False
    bytes_per_edge: float = 0  # for a graph, or an array as long as its edge list
    bytes_per_node: float = 0
    training_data: bool = False  # evidently the job's whole training data
    varies: bool = False  # each rank, task or pass has a different piece
    freed_at: int | None = None  # the time, in its process, from which nothing holds it
    remedy: str = ""  # how to share it, in the library's terms: 'pass mmap_mode="r"'
