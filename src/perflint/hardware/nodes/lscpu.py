"""The output of `lscpu`, as JSON or as text."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from perflint.hardware.nodes.node import Node, whole

_NOTE = "lscpu tells neither memory nor GPUs: add memory_gib and gpus"
_NUMA_CPUS = re.compile(r"NUMA node\d+ CPU\(s\)")
Fields = list[tuple[str, str]]


def read_json(entries: object) -> list[Node]:
    return [_node(list(_flattened(entries)))]


def read_text(text: str) -> list[Node]:
    pairs = (line.partition(":") for line in text.split("\n"))
    return [_node([(key.strip(), value.strip()) for key, _, value in pairs])]


def _flattened(entries: Any) -> Iterator[tuple[str, str]]:
    """On a terminal, or with --hierarchic, lscpu nests its fields."""
    for entry in entries if isinstance(entries, list) else ():
        if isinstance(entry, dict):
            yield str(entry.get("field")).strip().removesuffix(":"), str(entry.get("data") or "")
            yield from _flattened(entry.get("children"))


def _node(fields: Fields) -> Node:
    def numbers(*keys: str) -> list[int]:
        """One for each kind of core. On Arm, a count that is not known is a dash."""
        found = ((key, value) for key, value in fields if key in keys and value != "-")
        return [whole(key, value) for key, value in found]

    if not numbers("CPU(s)"):
        raise ValueError(
            "`CPU(s)` is missing; run lscpu in the C locale, so that it speaks English"
        )
    online = dict(fields).get("On-line CPU(s) list")
    logical = _count(online.split(",")) if online else numbers("CPU(s)")[0]
    sockets = numbers("Socket(s)")
    each = numbers("Core(s) per socket", "Core(s) per cluster")
    groups = numbers("Cluster(s)") or sockets
    if not each or len(each) != len(groups):
        raise ValueError("`Core(s) per socket` or `Socket(s)` is missing")
    cores = min(logical, sum(n * group for n, group in zip(each, groups, strict=True)))
    # Memory that belongs to a GPU shows as NUMA nodes without CPUs.
    numa = sum(1 for key, value in fields if _NUMA_CPUS.fullmatch(key) and value)
    profile: dict[str, object] = {
        "physical_cores": cores,
        "logical_cpus": logical,
        "memory_gib": None,
        "sockets": max(sockets, default=None),
        "numa_nodes": numa or max(numbers("NUMA node(s)"), default=None),
    }
    return Node("", profile, (_NOTE,))


def _count(ranges: Iterable[str]) -> int:
    ends = ([whole("On-line CPU(s) list", end) for end in part.split("-")] for part in ranges)
    return sum(pair[-1] - pair[0] + 1 for pair in ends)
