"""The machine of a job whose specification sends it to a cloud."""

from __future__ import annotations

from dataclasses import replace

from perflint.core.hardware import Hardware
from perflint.core.resources import Resources
from perflint.hardware.machines import machine_for_instance


def is_chosen(hardware: Hardware) -> bool:
    """Hardware that the user chose outranks whatever a specification names."""
    return hardware.source != "probe" or bool(hardware.name)


def on_instance(instance_type: str, resources: Resources) -> Resources:
    """`instance_type` is spelt as its cloud spells it, and is empty if it is not known."""
    if is_chosen(resources.hardware):
        return resources
    if machine := machine_for_instance(instance_type):
        return replace(resources, hardware=machine)
    where = "an instance type whose size is not known" if instance_type else "a machine in a cloud"
    return replace(resources, remote=where)
