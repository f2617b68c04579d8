"""Reads back the machine that a baseline's entry was recorded on."""

import re

from perflint.core.hardware import Hardware
from perflint.core.units import parse_number, parse_size

_CAPACITY = re.compile(
    r"(?P<cores>[\d,]+) cores?(?:, (?P<cpus>[\d,]+) logical CPUs?)?"
    r"(?:, (?P<mask>\d+) in the affinity mask)?(?:, a CPU quota of (?P<quota>[\d.,]*\d))?"
    r"(?:, (?:a memory limit of )?(?P<memory>[\d.,]+ \w?B))?(?:, (?P<gpus>[\d,]+) GPUs?)?"
)


def machine_of(capacity: str) -> Hardware | None:
    """The inverse of `profiles.capacity`, as far as counts go."""
    match = _CAPACITY.fullmatch(capacity)
    if match is None:
        return None
    cores, cpus, mask, gpus = (
        int(parse_number(match[name]) or 0) for name in ("cores", "cpus", "mask", "gpus")
    )
    return Hardware(
        physical_cores=max(1, cores),
        logical_cpus=max(1, cores, cpus),
        memory_bytes=parse_size(match["memory"]),
        gpus=gpus,
        usable_cpus=mask or None,
        cpu_quota=parse_number(match["quota"]),
    )
