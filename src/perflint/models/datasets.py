"""The sizes of well-known public data sets."""

import os
from dataclasses import dataclass
from functools import cache

from perflint.core.data import Size
from perflint.core.shipped import rules_folder
from perflint.models.strict import load

# Code for a graph this large samples it, and so is what people reuse for far larger ones.
STAND_IN_EDGES = 10_000_000


@dataclass(frozen=True)
class Entry:
    names: tuple[str, ...]
    source: str
    folders: tuple[str, ...] = ()
    nodes: int | None = None
    edges: int | None = None
    records: int | None = None
    bytes: int | None = None


@dataclass(frozen=True)
class Table:
    datasets: tuple[Entry, ...]


@cache
def _by_name() -> dict[str, Entry]:
    table = load(os.path.join(rules_folder(), "datasets.yaml"), Table)
    return {name.lower(): entry for entry in table.datasets for name in entry.names}


def well_known(name: str) -> Size | None:
    entry = _by_name().get(name.lower())
    if entry is None:
        return None
    stock = (entry.edges or 0) >= STAND_IN_EDGES
    return Size(entry.bytes, entry.records, entry.nodes, entry.edges, entry.names[0], stock)


def well_known_folder(path: str) -> Size | None:
    """The files of a public data set, by the usual end of their folder's path."""
    ending = "/" + path.lower().strip("/")
    for entry in _by_name().values():
        if any(ending.endswith(f"/{folder.lower()}") for folder in entry.folders):
            return Size(entry.bytes, entry.records, source=f"as {entry.names[0]}")
    return None
