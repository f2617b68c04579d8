"""A rank within a tensor, pipeline or like group, which is 0 wherever the group has one member."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from perflint.core.values import Const, number_of
from perflint.models.stated import stated_names
from perflint.trace.stated.given import settings_of

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_GETTER = re.compile(r"(?:get_)?([a-z]+)_(?:model_)?parallel_rank")


@dataclass(slots=True)
class _Groups:
    is_single: dict[str, bool] = field(default_factory=dict)


def lone_rank(vm: Interpreter, function: str) -> Const | None:
    """Unless the job's settings give such a group a size above one."""
    found = _GETTER.fullmatch(function) if function.endswith("parallel_rank") else None
    spellings = stated_names().code.model_groups.get(found[1]) if found else None
    if found is None or spellings is None or vm.partial or vm.command.argv_open:
        return None
    known = vm.state(_Groups).is_single
    if (kind := found[1]) not in known:
        entries = settings_of(vm.command, vm.files).entries
        sizes = (each.setting.value for key, each in entries.items() if key[-1] in spellings)
        known[kind] = all(number_of(size) == 1 for size in sizes)
        if known[kind]:
            vm.tracing.job.assumptions.append(f"each {kind}-parallel group is taken to be one rank")
    return Const(0) if known[kind] else None
