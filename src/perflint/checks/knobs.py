"""The counts that decide a job's CPU demand: the sizes of its groups and of its native pools."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeAlias

from perflint.checks.overlap import group_of
from perflint.checks.process import Process
from perflint.core.command import Ineffective, Setting, Why
from perflint.core.events import Compute, NativePool, SetThreads, Threaded
from perflint.core.spans import Span
from perflint.core.values import Basis, Trait, Value, ancestry, at_least, number_of

SETTING_NAME = re.compile(r"[\w.+-]+")  # unlike a description, or a call
CPU_COUNTS = Trait.HOST_CPUS | Trait.MASK_CPUS
# Upper bounds put on knobs, by key. With none, every count is as the job has it.
Caps: TypeAlias = Mapping[Hashable, int]


class Knob(NamedTuple):
    """One count. Knobs with the same key come from one place, and so change together."""

    key: Hashable
    process: Process
    amount: int  # the lower bound
    value: Value
    setting: Setting | None  # None for a pool that the user never limited
    work: Compute | SetThreads | None = None  # what keeps the pool busy; None for a group's size

    @property
    def pool(self) -> NativePool | None:
        return self.work.pool if self.work else None

    @property
    def threaded(self) -> Threaded:
        return self.work.threaded if isinstance(self.work, Compute) else Threaded.SURELY

    def under(self, caps: Caps) -> int:
        return min(self.amount, caps.get(self.key, self.amount)) if caps else self.amount

    @property
    def span(self) -> Span:
        """The place to edit."""
        written = self.setting and (self.setting.value.origin.span or self.setting.site)
        if written:
            return written
        if self.work is not None and self.process.group is None:
            return self.work.span
        return group_of(self.process).span

    @property
    def name(self) -> str:
        """The setting as the user knows it."""
        if self.setting is not None:
            origin = self.setting.value.origin
            named = origin.span is not None and SETTING_NAME.fullmatch(origin.label)
            return origin.label if named else self.setting.name
        assert self.pool is not None
        return self.pool.remedy.variable or self.pool.remedy.argument or self.pool.runtime

    def ignored(self) -> Ineffective | None:
        """The setting that was meant to make this pool smaller, and did not."""
        lower = [
            entry
            for entry in (self.pool.ignored if self.pool else ())
            if entry.why is Why.NOT_A_NUMBER or 0 < (asked(entry) or 0) < self.amount
        ]
        return min(lower, key=lambda entry: entry.why is Why.OTHER_LIBRARY, default=None)


def asked(entry: Ineffective) -> int | None:
    """The count that an ineffective setting asks for."""
    number = number_of(entry.setting.value)
    return None if number is None else int(number)


def is_chosen(pool: NativePool) -> bool:
    """Whether the user picked the count, and did not just lower or restore the library's own."""
    if not pool.explicit or pool.setting is None:
        return False
    origins = ancestry(pool.setting.value.origin)
    return not any(o.basis is Basis.DEFAULT and o.span is None and o.traits for o in origins)


def size_knob(process: Process) -> Knob:
    group = group_of(process)
    # One command may leave several counts at their defaults.
    written = group.count.value.origin.span or group.count.site
    key = ("size", written or (group.span, group.count.name))
    return Knob(key, process, process.count, group.count.value, group.count)


def pool_knob(process: Process, work: Compute | SetThreads) -> Knob | None:
    """None for work on a single thread."""
    pool = work.pool
    # The caller of a function that we trace alone may have limited every default pool.
    if pool is None or at_least(pool.threads) < 2 or (process.job.partial and not pool.explicit):
        return None
    setting = pool.setting if pool.explicit else None
    key: Hashable = setting and (setting.value.origin.span or setting.site)
    key = key or (process.group and process.group.span, pool.runtime)
    return Knob(key, process, at_least(pool.threads), pool.threads, setting, work)
