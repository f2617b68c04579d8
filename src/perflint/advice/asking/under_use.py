"""GPU processes that prepare their own samples while CPUs idle."""

from __future__ import annotations

from typing import NamedTuple

from perflint.advice.remarks import Remark
from perflint.checks.knobs import SETTING_NAME
from perflint.checks.process import Process
from perflint.core.job import Role
from perflint.core.units import plural

FEWEST_WORKERS = 2  # with room for fewer, the CPUs are not idle enough to speak of
MOST_WORKERS = 8  # a place to start: only a measurement shows whether more help


class Feeding(NamedTuple):
    workers: int  # to add, in all
    note: Remark


def feeding(top: Process, idle_cpus: int) -> Feeding | None:
    """The loader workers that one copy of `top` would have room for."""
    for process, loader in ((p, each) for p in top.walk() for each in p.body.serial_loaders):
        # A serial loader beside one with workers is most likely that of a small validation set.
        is_fed = any(child.role is Role.LOADER for child in process.children)
        copies = process.copies_at(loader.place) // max(1, top.copies)
        if is_fed or not loader.work or not process.body.on_gpu or not copies:
            continue
        each = min(MOST_WORKERS, idle_cpus // copies)
        if each < FEWEST_WORKERS:
            return None
        who = "the GPU waits while the trainer prepares"
        if copies > 1:
            who = f"the GPUs wait while {process.multiplier().members(copies)} each prepare"
        reason = f"{who} every sample ({loader.work}), and {plural(idle_cpus, 'CPU')} are idle"
        origin = loader.workers.value.origin
        is_named = origin.span and SETTING_NAME.fullmatch(origin.label)
        name = origin.label if is_named else loader.workers.name or "num_workers"
        hint = f"try {name}={each}, and measure both"
        span = origin.span or loader.workers.site or loader.span
        return Feeding(each * copies, Remark(span, f"{reason}; {hint}"))
    return None
