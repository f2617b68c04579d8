"""The part of a machine that one process may use, and what its libraries see of it."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from perflint.core.hardware import Hardware
from perflint.core.spans import Span
from perflint.core.values import Basis, Bounds, Const, Origin, Trait, Unknown, Value

Scheduler = Literal["slurm", "kubernetes", "docker", "compose"]


class Limit(NamedTuple):
    amount: float | None  # None: there is a limit, and its size is unknown
    label: str  # what imposes it: "--cpus-per-task", "limits.cpu", "Docker's default"
    span: Span | None = None
    basis: Basis = Basis.EXPLICIT
    # For a limit that nobody chose, the flag that lifts it. `{n}` is the CPUs for each member.
    remedy: str = ""


@dataclass(frozen=True, slots=True)
class Resources:
    """A machine, narrowed by the job's own allocation. Every amount is for one node."""

    hardware: Hardware
    cpuset: Limit | None = None  # logical CPUs in the affinity mask: Slurm, taskset, MPI binding
    quota: Limit | None = None  # a cgroup limit, in CPUs
    memory: Limit | None = None  # bytes
    shm: Limit | None = None  # bytes of a container's /dev/shm
    gpus: Limit | None = None
    scheduler: Scheduler | None = None  # what was asked for them, if we can write its requests
    tasks: int = 1  # Slurm's, among which the CPUs are shared
    remote: str = ""  # where the job really runs, if that is known not to be `hardware`

    @property
    def runs_elsewhere(self) -> bool:
        """An allocation that this machine could not grant is meant for another one."""
        return any(
            limit is not None and (limit.amount or 0) > self.hardware.logical_cpus
            for limit in (self.cpuset, self.quota)
        )

    def host_cpus(self) -> Value:
        """What `os.cpu_count()` reports."""
        return self._of_host(self.hardware.logical_cpus, "the host's logical CPUs", 1)

    def host_cores(self) -> Value:
        return self._of_host(self.hardware.physical_cores, "the host's physical cores", 2)

    def mask_cpus(self) -> Value:
        """What `len(os.sched_getaffinity(0))` reports."""
        origin = Origin(None, "the CPUs in the affinity mask", Basis.PROBED, (), Trait.MASK_CPUS)
        if self.cpuset is not None and self.cpuset.amount is None:
            return Unknown(f"{self.cpuset.label} is not known", origin)
        if self.cpuset is not None and self.cpuset.amount is not None:
            return Const(int(self.cpuset.amount), origin)
        if self.runs_elsewhere:
            return Bounds(self._largest_request(), math.inf, origin)
        return Const(self.hardware.usable_cpus or self.hardware.logical_cpus, origin)

    def mask_cores(self) -> Value:
        """The physical cores in the mask. A job's own mask may hold one thread of each core."""
        cpus, machine = self.mask_cpus(), self.hardware
        origin = cpus.origin._replace(label="the physical cores in the affinity mask")
        if not isinstance(cpus, Const) or not isinstance(cpus.value, int):
            return Bounds(1, math.inf, origin)
        if self.runs_elsewhere:
            return Bounds(max(1, cpus.value // 2), cpus.value, origin)
        cores = machine.physical_cores if self.cpuset else machine.usable_cores
        return Const(min(cpus.value, cores or machine.physical_cores), origin)

    def quota_cpus(self) -> float | None:
        """The tightest known quota, which may be fractional."""
        own = self.quota.amount if self.quota else None
        machine = None if self.runs_elsewhere or self.cpuset else self.hardware.cpu_quota
        return own or machine

    def gpu_count(self) -> Value:
        origin = Origin(None, "the number of GPUs", Basis.PROBED, (), Trait.GPUS)
        if self.gpus is None:
            return Const(self.hardware.gpus, origin)
        if self.gpus.amount is None:
            return Unknown(f"{self.gpus.label} is not known", origin)
        return Const(int(self.gpus.amount), origin)

    def _largest_request(self) -> int:
        return max(int(limit.amount or 0) for limit in (self.cpuset, self.quota) if limit)

    def _of_host(self, count: int, label: str, threads_per_unit: int) -> Value:
        origin = Origin(None, label, Basis.PROBED, (), Trait.HOST_CPUS)
        if self.runs_elsewhere:
            return Bounds(self._largest_request() // threads_per_unit, math.inf, origin)
        return Const(count, origin)
