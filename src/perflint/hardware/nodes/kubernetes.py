"""The output of `kubectl get node`, with `-o json` or `-o yaml`."""

import re
from typing import Any

from perflint.core.units import parse_number, parse_size
from perflint.hardware.machines import machine_for_instance
from perflint.hardware.nodes.node import Node, whole

_GPU_RESOURCE = re.compile(r"(nvidia|amd)\.com/gpu|nvidia\.com/mig-.*")
_INSTANCE_TYPE = "node.kubernetes.io/instance-type"
_MULTITHREADING = "feature.node.kubernetes.io/cpu-hardware_multithreading"
_NO_CORES = (
    "the node does not tell its cores, so each CPU counts as one: "
    "halve physical_cores if its cores have two threads"
)


def read(document: dict[str, Any]) -> list[Node]:
    items = document.get("items")
    return [_node(item) for item in (items if isinstance(items, list) else [document])]


def _node(item: object) -> Node:
    if (kind := _mapping(item).get("kind", "Node")) != "Node":
        what = kind if isinstance(kind, str) and kind.isalpha() else "object of another kind"
        raise ValueError(f"it describes a Kubernetes {what}, not a Node")
    labels, capacity = _mapping(item, "metadata", "labels"), _mapping(item, "status", "capacity")
    if not capacity:
        raise ValueError("`status.capacity` is missing")
    cpus = _cpus(capacity.get("cpu"))
    memory = _bytes("capacity", capacity.get("memory"))
    for_pods = _bytes("allocatable", _mapping(item, "status", "allocatable").get("memory", memory))
    known = machine_for_instance(str(labels.get(_INSTANCE_TYPE, "")))
    known = known if known and known.logical_cpus == cpus else None
    smt = str(labels.get(_MULTITHREADING, "")).lower()
    cores = known.physical_cores if known else max(1, cpus // 2) if smt == "true" else cpus
    is_told = known or smt or labels.get("kubernetes.io/arch") == "arm64"
    gpus = [whole(key, n) for key, n in capacity.items() if _GPU_RESOURCE.fullmatch(str(key))]
    profile: dict[str, object] = {
        "physical_cores": cores,
        "logical_cpus": cpus,
        "memory_gib": f"{memory} B",
        "memory_limit_gib": f"{for_pods} B" if for_pods < memory else None,
        "gpus": sum(gpus),
        "os": labels.get("kubernetes.io/os"),
    }
    name = str(_mapping(item, "metadata").get("name", ""))
    return Node(name, profile, () if is_told else (_NO_CORES,))


def _mapping(value: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def _cpus(quantity: object) -> int:
    text = str(quantity)
    number = parse_number(text.removesuffix("m"))
    if not number:
        raise ValueError("`status.capacity.cpu` is not a number of CPUs")
    return max(1, round(number / 1000 if text.endswith("m") else number))


def _bytes(where: str, quantity: object) -> int:
    """In Kubernetes a lone letter is decimal, and `m` is a thousandth."""
    text = str(quantity)
    size = parse_size(re.sub(r"(?<=\d[kMGTP])$", "B", text.removesuffix("m")))
    if not size:
        raise ValueError(f"`status.{where}.memory` is not a size")
    return size // 1000 if text.endswith("m") else size
