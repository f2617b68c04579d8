"""The ways in which libraries count CPUs."""

import math
from collections.abc import Callable

from perflint.core.arithmetic import calculate
from perflint.core.resources import Resources
from perflint.core.values import Const, Trait, Unknown, Value, number_of, with_origin
from perflint.models.library import Reading

_ANY_COUNT = Const(2**31)


def read_hardware(
    reading: Reading, resources: Resources, python: tuple[int, ...] | None = None
) -> Value:
    """A named count. `python` is the project's pinned release, if it has one."""
    python_cpus = resources.mask_cpus if python and python >= (3, 13) else resources.host_cpus
    readings: dict[str, Callable[[], Value]] = {
        "logical_cpus": resources.host_cpus,
        "half_logical_cpus": lambda: _half(resources.host_cpus()),
        "host_cores": resources.host_cores,
        "socket_cores": lambda: _socket_cores(resources),
        "socket_cpus": lambda: apply("//", resources.host_cpus(), resources.hardware.sockets or 1),
        "affinity": resources.mask_cpus,
        "half_affinity": lambda: _half(resources.mask_cpus()),
        "physical_cores": resources.mask_cores,
        "usable_cpus": lambda: _usable(resources, math.ceil),
        "usable_cpus_floor": lambda: _usable(resources, math.floor),
        "usable_cores": lambda: _usable_cores(resources),
        "quota_or_host": lambda: _quota_or_host(resources, round),
        "quota_or_host_floor": lambda: _quota_or_host(resources, math.floor),
        "quota_or_host_ceiling": lambda: _quota_or_host(resources, math.ceil),
        "quota": lambda: _usable(resources, math.floor) if _has_quota(resources) else _ANY_COUNT,
        "python_cpus": python_cpus,
        "python_threads": lambda: apply("min", apply("+", python_cpus(), 4), 32),
        "gpus": resources.gpu_count,
    }
    return readings[reading]()


def apply(op: str, value: Value, operand: int) -> Value:
    """Arithmetic that a library does on a count, which leaves its origin as it was."""
    return calculate(op, value, Const(operand), value.origin)


def _half(value: Value) -> Value:
    return apply("max", apply("//", value, 2), 1)


def _aware(value: Value) -> Value:
    return with_origin(value, value.origin._replace(label="the usable CPUs", traits=Trait.NONE))


def _usable(resources: Resources, rounded: Callable[[float], int]) -> Value:
    if resources.quota and resources.quota.amount is None:
        return Unknown(f"{resources.quota.label} is not known")
    quota, mask = resources.quota_cpus(), resources.mask_cpus()
    return _aware(apply("min", mask, max(1, rounded(quota))) if quota else mask)


def _usable_cores(resources: Resources) -> Value:
    usable = _usable(resources, math.ceil)
    unrestricted = number_of(usable) == resources.hardware.logical_cpus
    return _aware(resources.host_cores()) if unrestricted else usable


def _socket_cores(resources: Resources) -> Value:
    each = apply("//", resources.host_cores(), resources.hardware.sockets or 1)
    return calculate("min", resources.mask_cores(), each, resources.mask_cores().origin)


def _quota_or_host(resources: Resources, rounded: Callable[[float], int]) -> Value:
    return _usable(resources, rounded) if _has_quota(resources) else resources.host_cpus()


def _has_quota(resources: Resources) -> bool:
    return bool(resources.quota or resources.quota_cpus())
