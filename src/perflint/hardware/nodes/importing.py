"""Tells which tool described a node, and makes one profile of what it said."""

import json
import re
import unicodedata
from dataclasses import replace
from typing import NamedTuple

from perflint.core.errors import PerflintError
from perflint.core.hardware import Hardware
from perflint.core.spelling import suggestion
from perflint.hardware.nodes import kubernetes, lscpu, slurm
from perflint.hardware.nodes.node import Node
from perflint.hardware.profile_format import from_profile
from perflint.hardware.profiles import capacity

MOST_KINDS_SHOWN = 6
# Firmware keeps a little more memory on one node than on its twin.
MEMORY_SPREAD = 1.02
_EXPECTED = "the output of `scontrol show node`, `kubectl get node -o json` or `lscpu --json`"


class Imported(NamedTuple):
    hardware: Hardware
    notes: tuple[str, ...]


def import_node(text: str, origin: str, wanted: str | None = None) -> Imported:
    """`origin` names the text in errors. `wanted` picks one of several nodes."""
    try:
        nodes = _picked(_nodes(unicodedata.normalize("NFKC", text).strip()), wanted)
        machines = [from_profile(node.profile, "profile", node.name) for node in nodes]
        notes = dict.fromkeys(note for node in nodes for note in node.notes)
        return Imported(_common(machines), tuple(notes))
    except ValueError as error:
        raise PerflintError(f"{origin}: {error}") from error
    except RecursionError as error:
        raise PerflintError(f"{origin}: it is nested too deeply") from error


def _nodes(text: str) -> list[Node]:
    if not text:
        raise ValueError(f"it is empty; give {_EXPECTED}")
    if start := re.search(r"(?m)^\{", text):  # a pasted prompt or code fence may come first
        return _from_document(
            _json("\n" * text.count("\n", 0, start.start()) + text[start.start() :])
        )
    if re.search(r"(?m)^[\"']?apiVersion[\"']?:", text):
        return [node for document in _yaml(text) for node in _from_document(document)]
    if slurm.NODE_START.search(text):
        return slurm.read(text)
    if re.search(r"(?m)^CPU\(s\):", text):
        return lscpu.read_text(text)
    if re.match(r"Node \S+ not found", text):
        raise ValueError("scontrol found no such node")
    raise ValueError(f"it is not {_EXPECTED}")


def _from_document(document: object) -> list[Node]:
    if isinstance(document, dict):
        if "lscpu" in document:
            return lscpu.read_json(document["lscpu"])
        if "kind" in document or "status" in document:
            return kubernetes.read(document)
        if "nodes" in document:
            raise ValueError("give the output of `scontrol show node` without --json")
    raise ValueError(f"it is not {_EXPECTED}")


def _json(text: str) -> object:
    try:
        return json.loads(text.removesuffix("```"))
    except json.JSONDecodeError as error:
        raise ValueError(f"not valid JSON at line {error.lineno}: {error.msg}") from error


def _yaml(text: str) -> list[object]:
    import yaml

    try:
        return list(filter(None, yaml.safe_load_all(text)))
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        raise ValueError(f"not valid YAML at line {mark.line + 1 if mark else 1}") from error


def _picked(nodes: list[Node], wanted: str | None) -> list[Node]:
    if not nodes:
        raise ValueError("it lists no node")
    if wanted is None:
        return nodes
    names = [node.name for node in nodes if node.name]
    if wanted not in names:
        hint = suggestion(wanted, names[:MOST_KINDS_SHOWN]) if names else "leave out --node"
        raise ValueError(f"it has no node `{wanted}`; {hint}")
    return [node for node in nodes if node.name == wanted]


def _common(machines: list[Hardware]) -> Hardware:
    """Of nodes that are alike, the one with the least memory."""
    kinds: list[Hardware] = []
    for machine in sorted(machines, key=lambda machine: machine.memory_bytes or 0):
        if not any(_is_like(machine, kind) for kind in kinds):
            kinds.append(machine)
    if len(kinds) > 1:
        shown = "; ".join(f"{kind.name} ({capacity(kind)})" for kind in kinds[-MOST_KINDS_SHOWN:])
        raise ValueError(f"its nodes are of {len(kinds)} kinds, so pick one with --node: {shown}")
    return kinds[0]


def _is_like(machine: Hardware, smaller: Hardware) -> bool:
    close = (machine.memory_bytes or 0) <= (smaller.memory_bytes or 0) * MEMORY_SPREAD
    return close and smaller == replace(
        machine,
        name=smaller.name,
        memory_bytes=smaller.memory_bytes,
        memory_limit_bytes=smaller.memory_limit_bytes,
    )
