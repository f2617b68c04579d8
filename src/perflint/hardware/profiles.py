"""Chooses the hardware that a run is held against, and says what it is."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from perflint.core.errors import PerflintError
from perflint.core.hardware import Hardware
from perflint.core.own_files import shown_path
from perflint.core.spelling import nearest
from perflint.core.units import format_bytes, format_count, plural
from perflint.hardware.machines import machine_for_instance, named_machines
from perflint.hardware.probe import probe
from perflint.hardware.profile_format import read_profile, to_profile

LIVE = "live"


class Choice(NamedTuple):
    hardware: Hardware
    ci_runner: bool = False  # probed in CI for want of a choice, so probably not the target


def choose_machines(
    options: Sequence[Hardware | str], setting: Sequence[str] = (), root: str = "."
) -> list[Choice]:
    """The options, else PERFLINT_HARDWARE, else the setting (within `root`), else the probe."""
    variable = os.environ.get("PERFLINT_HARDWARE", "").strip()
    for given, folder in ((options, "."), ([variable], "."), (setting, root)):
        if machines := dict.fromkeys(m for entry in given for m in _machines(entry, folder)):
            return [Choice(machine) for machine in machines]
    in_ci = os.environ.get("CI", "").strip().lower() not in ("", "0", "false", "no")
    return [Choice(probe(), ci_runner=in_ci)]


def name_of(hardware: Hardware) -> str:
    """As `--hardware` would name it."""
    return LIVE if hardware.source == "probe" else hardware.name or capacity(hardware)


def describe(hardware: Hardware) -> str:
    """Such as "48 cores, 96 logical CPUs, 1,237 GB, 8 GPUs (aws-p4d.24xlarge)"."""
    source = "probed on this machine" if hardware.source == "probe" else hardware.name
    return f"{capacity(hardware)} ({source or 'a profile'})"


def describe_all(machines: Sequence[Hardware]) -> str:
    if len(machines) == 1:
        return describe(machines[0])
    return f"{len(machines)} machines ({', '.join(map(name_of, machines))})"


def capacity(hardware: Hardware) -> str:
    parts = [plural(hardware.physical_cores, "core")]
    if hardware.logical_cpus != hardware.physical_cores:
        parts.append(plural(hardware.logical_cpus, "logical CPU"))
    if hardware.usable_cpus and hardware.usable_cpus < hardware.logical_cpus:
        parts.append(f"{hardware.usable_cpus} in the affinity mask")
    if hardware.cpu_quota:
        parts.append(f"a CPU quota of {format_count(hardware.cpu_quota)}")
    if hardware.memory_limit_bytes:
        parts.append(f"a memory limit of {format_bytes(hardware.memory_limit_bytes)}")
    elif hardware.memory_bytes:
        parts.append(format_bytes(hardware.memory_bytes))
    if hardware.gpus:
        parts.append(plural(hardware.gpus, "GPU"))
    return ", ".join(parts)


def to_report(hardware: Hardware) -> dict[str, Any]:
    """The "hardware" object of a JSON report: a profile that names its source."""
    name = {"name": hardware.name} if hardware.name else {}
    profile = to_profile(hardware)
    return {"source": hardware.source, **name, **profile, "gpus": profile.get("gpus")}


def _machines(entry: Hardware | str, folder: str) -> Iterator[Hardware]:
    """Commas part several, unless they are in a file's name."""
    if isinstance(entry, Hardware):
        yield entry
    else:
        whole = os.path.isfile(os.path.join(folder, os.path.expanduser(entry)))
        names = [entry] if whole else filter(None, map(str.strip, entry.split(",")))
        yield from (_resolve(name, folder) for name in names)


def _resolve(chosen: str, folder: str) -> Hardware:
    if chosen.lower() == LIVE:
        return replace(probe(), name=LIVE)  # which tells it from a probe that nobody chose
    path = os.path.join(folder, os.path.expanduser(chosen.replace("\\", "/")))
    if os.path.exists(path) and not os.path.isdir(path):
        return read_profile(path)
    if named := machine_for_instance(chosen):
        return named
    if os.path.isdir(path):
        raise PerflintError(f"{shown_path(path)}: a folder, not a hardware profile")
    if os.path.dirname(chosen) or chosen.endswith((".yaml", ".yml", ".json")):
        raise PerflintError(f"{shown_path(path)}: no such hardware profile")
    match = nearest(chosen, [*named_machines(), LIVE])
    hint = f"did you mean `{match}`? " if match else ""
    raise PerflintError(
        f"unknown hardware `{chosen}`; {hint}`perflint probe --list` shows the names"
    )
