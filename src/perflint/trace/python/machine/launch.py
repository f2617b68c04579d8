"""What a script shows of how it is meant to be launched."""

from __future__ import annotations

from dataclasses import dataclass, field

from perflint.core.spans import Span
from perflint.core.values import ancestry
from perflint.trace.python.machine.objects import Obj


@dataclass(slots=True)
class Launch:
    # Flags that hold their defaults, by the place of the default.
    default_flags: dict[Span, str] = field(default_factory=dict)
    fan_out_flags: list[str] = field(default_factory=list)  # those that kept it to one process
    assumed_flags: dict[str, int] = field(default_factory=dict)  # to raise, with the ranks asked
    sweep_run: int | None = 0  # which run of a sweep this is; None while that may be asked for
    expects_launcher: bool = False  # it looked for the variables of a distributed launch
    needs_launcher: bool = False  # it cannot run without them

    def note_fan_out(self, value: Obj) -> None:
        """Remember the flags whose defaults keep the script to a single process."""
        for origin in ancestry(value.origin):
            flag = self.default_flags.get(origin.span) if origin.span else None
            if flag and flag not in self.fan_out_flags:
                self.fan_out_flags.append(flag)
