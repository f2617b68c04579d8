"""The named machines in rules/machines.yaml."""

import os
from functools import cache
from typing import NamedTuple

from perflint.core.hardware import Hardware
from perflint.core.own_files import read_own_file
from perflint.core.shipped import rules_folder
from perflint.hardware.profile_format import from_profile

_COLUMNS = ("physical_cores", "logical_cpus", "memory_gib", "gpus")
_CLOUDS = ("aws-", "gcp-", "azure-")


class Machine(NamedTuple):
    hardware: Hardware
    gpu_model: str
    source: str  # where the figures come from


@cache
def named_machines() -> dict[str, Machine]:
    import yaml

    text = read_own_file(os.path.join(rules_folder(), "machines.yaml"))
    return {
        name: Machine(
            from_profile(dict(zip(_COLUMNS, row, strict=False)), "named", name),
            "".join(row[len(_COLUMNS) :]),
            vendor["source"],
        )
        for vendor in yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        for name, row in vendor["machines"].items()
    }


def machine_for_instance(name: str) -> Hardware | None:
    """By our name or its cloud's: "p5.48xlarge", "ml.g5.xlarge" or "Standard_ND96asr_v4"."""
    spelt = name.strip().lower().removeprefix("ml.").replace("standard_", "", 1)
    machines = named_machines()
    names = (prefix + spelt for prefix in ("", *_CLOUDS))
    return next((machines[name].hardware for name in names if name in machines), None)
