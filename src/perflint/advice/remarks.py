"""What a plan points out in a job that may well fit."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from perflint.checks.process import Process
from perflint.core.events import Compute, SetThreads
from perflint.core.spans import Span
from perflint.core.values import number_of


class Remark(NamedTuple):
    span: Span | None
    text: str


def clamped_counts(root: Process) -> Iterator[Remark]:
    """Pools that are smaller than their setting, which the tree alone would leave a puzzle."""
    for process in root.walk():
        for event in process.body.events:
            pool = event.pool if isinstance(event, Compute | SetThreads) else None
            if pool is None or pool.setting is None or not pool.explicit:
                continue
            asked, used = number_of(pool.setting.value), number_of(pool.threads)
            if asked and used and used < asked:
                span = pool.setting.value.origin.span or pool.setting.site
                cut = f"{pool.runtime} cuts {pool.setting.name} from {asked:g} to {used:g}"
                yield Remark(span, f"{cut}, {_ceiling(process, used)}")


def _ceiling(process: Process, count: float) -> str:
    resources = process.resources
    readings = {
        "the CPUs that it may run on": resources.mask_cpus(),
        "the physical cores that it may run on": resources.mask_cores(),
        "the host's physical cores": resources.host_cores(),
        "the host's CPUs": resources.host_cpus(),
    }
    reached = (words for words, value in readings.items() if number_of(value) == count)
    return next(reached, "as its tasks or another limit allow no more")
