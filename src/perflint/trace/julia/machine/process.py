"""One Julia process: its environment, threads, native pools, globals and workers."""

from __future__ import annotations

from dataclasses import dataclass, field

from perflint.core.command import Environment, Setting
from perflint.core.events import NativePool, Remedy
from perflint.core.job import Group
from perflint.core.resources import Resources
from perflint.models.catalogue import Catalogue
from perflint.trace.julia.machine.objects import ANYTHING, Thing
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.threads import Loaded, native_pool
from perflint.trace.timeline import Timeline

BLAS, FFTW = "julia-blas", "julia-fftw"


@dataclass(slots=True, eq=False)
class Process:
    timeline: Timeline
    # Julia loads OpenBLAS as it starts, so `ENV[...] = ...` reaches only the process's children.
    started: Loaded
    env: Environment
    threads: Setting
    cwd: str
    arguments: Thing = ANYTHING  # ARGS
    group: Group | None = None  # for a worker, the pool that it stands for
    main: Scope = field(default_factory=Scope)
    packages: dict[str, Thing] = field(default_factory=dict)  # the project's, once loaded
    imported: set[str] = field(default_factory=set)
    chosen: dict[str, Setting] = field(default_factory=dict)  # by runtime, through its API
    workers: list[Process] = field(default_factory=list)
    workers_elsewhere: bool = False  # it has workers that we cannot count
    has_had_workers: bool = False
    mkl: Loaded | None = None  # once `using MKL` has put it in the place of OpenBLAS
    collector_off_within: int | None = None  # how many loops ran when it was switched off
    uses_gpu: bool = False
    has_wide_layers: bool = False  # it built a network whose products BLAS would share out
    saved: set[str] = field(default_factory=set)  # the paths that it has written

    @property
    def resources(self) -> Resources:
        return self.started.resources

    @property
    def is_one_of_several(self) -> bool:
        return self.group is not None or "MPI" in self.imported

    def pool(self, runtime: str, catalogue: Catalogue) -> NativePool:
        chosen = self.chosen.get(runtime)
        pool = native_pool(runtime, catalogue, self.started, self.env, chosen)
        if runtime not in (BLAS, FFTW):  # shared with Python, whose calls are no use here
            return pool._replace(remedy=Remedy(variable=pool.remedy.variable))
        if runtime != BLAS or self.mkl is None:
            return pool
        mkl = native_pool("mkl", catalogue, self.mkl, self.env, chosen)
        return mkl._replace(remedy=pool.remedy._replace(variable=mkl.remedy.variable))
