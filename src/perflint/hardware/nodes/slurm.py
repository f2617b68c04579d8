"""The output of `scontrol show node`, with or without `--oneliner`."""

import re

from perflint.hardware.nodes.node import Node, whole

NODE_START = re.compile(r"(?<!\S)(?=NodeName=)")
_FIELD = re.compile(r"(?<!\S)([A-Za-z]\w*)=(\S*)")
_UNSET_MEBIBYTES = 1  # the RealMemory of a node that slurm.conf gives none


def read(text: str) -> list[Node]:
    # The first of a key counts: the free text of `Reason` and `Comment` comes last.
    records = (dict(reversed(_FIELD.findall(part))) for part in NODE_START.split(text)[1:])
    return [_node(fields) for fields in records]


def _node(fields: dict[str, str]) -> Node:
    def number(key: str, default: int | None = None) -> int:
        return whole(key, fields.get(key, default))

    total, threads = number("CPUTot"), max(1, number("ThreadsPerCore"))
    sockets, per_socket = number("Sockets"), number("CoresPerSocket")
    if not total:
        raise ValueError("`CPUTot` is 0")
    # A site that schedules whole cores counts those as its CPUs.
    cores = total if sockets * per_socket == total else max(1, total // threads)
    logical = max(total, cores * threads)
    profile: dict[str, object] = {
        "physical_cores": cores,
        "logical_cpus": logical,
        "memory_gib": None,
        "gpus": _gpus(fields),
        # Without a topology in slurm.conf, every core is shown as a socket.
        "sockets": sockets if per_socket > 1 and sockets * per_socket == cores else None,
    }
    if 0 < (effective := number("CPUEfctv", total)) < total:
        profile["usable_cpus"] = logical * effective // total
        profile["usable_cores"] = max(1, cores * effective // total)
    memory, reserved = number("RealMemory"), number("MemSpecLimit", 0)
    if memory <= _UNSET_MEBIBYTES:
        return Node(fields["NodeName"], profile, ("Slurm was not told its memory: add memory_gib",))
    profile["memory_gib"] = f"{memory} MiB"
    if 0 < reserved < memory:
        profile["memory_limit_gib"] = f"{memory - reserved} MiB"
    return Node(fields["NodeName"], profile)


def _gpus(fields: dict[str, str]) -> int | None:
    """From such as "gpu:a100:4(S:0,1),gpu:t4:2,shard:8"."""
    if "Gres" not in fields:
        counted = re.search(r"gres/gpu=(\d+)", fields.get("CfgTRES", ""))
        return int(counted[1]) if counted else None
    entries = (entry.split(":") for entry in re.sub(r"\(.*?\)", "", fields["Gres"]).split(","))
    return sum(int(e[-1]) if e[-1].isdecimal() else 1 for e in entries if e[0] == "gpu")
