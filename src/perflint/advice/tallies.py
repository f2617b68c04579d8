"""What each written count comes to on the node, as an editor shows it beside the count."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from perflint.checks.budget import cpu_budget, holders
from perflint.checks.cpu_demand import CpuDemand
from perflint.checks.knobs import Knob
from perflint.checks.phases import is_busy
from perflint.checks.process import Process
from perflint.core.job import Role
from perflint.core.spans import Span
from perflint.core.units import format_count, plural
from perflint.core.values import number_of


class Tally(NamedTuple):
    span: Span
    text: str  # "8 ranks x 32 = 256 of 96 CPUs"
    fullness: float


def tallies(demand: CpuDemand) -> Iterator[Tally]:
    """At the place where a count is written, and where it is used if that is another line."""
    for knob in demand.knobs():
        setting = knob.setting
        if setting is None or not number_of(knob.value) or not is_busy(knob.process):
            continue
        places = (setting.site, setting.value.origin.span)
        if tally := _tally(knob):
            for span in {span[:2]: span for span in places if span}.values():
                yield Tally(span, *tally)


def _tally(knob: Knob) -> tuple[str, float] | None:
    owner = knob.process if knob.pool else knob.process.parent
    if owner is None or (budget := cpu_budget(owner.resources)) is None:
        return None
    if knob.work is not None:
        copies, alone = owner.copies_at(knob.work.place), plural(knob.amount, "thread")
    else:
        copies, alone = knob.process.starters, knob.process.members(knob.amount)
    if not copies or (knob.amount == 1 and knob.process.role is Role.COMMAND):
        return None
    total, cpus = copies * knob.amount, budget.cpus * min(copies, _grants(owner, budget.is_quota))
    product = f"{owner.multiplier().members(copies)} x {knob.amount} = {format_count(total)}"
    text = f"{product} of" if copies > 1 else f"{alone} on"
    return f"{text} {plural(cpus, 'CPU')}", total / cpus


def _grants(process: Process, is_quota: bool) -> int:
    resource = "quota" if is_quota else "cpuset"
    return holders(process, resource) if getattr(process.resources, resource) else 1
