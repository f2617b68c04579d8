"""What lets only some of a group's members work at once: a semaphore, a lock or a token."""

from __future__ import annotations

from dataclasses import dataclass, field

from perflint.core.job import Group
from perflint.core.values import Value


@dataclass(slots=True)
class Gates:
    """A gate notes its slots here when a member passes it, and the member's starter takes them."""

    passed: Value | None = None
    admitting: Value | None = None  # the slots of the coroutines' semaphore around this line
    has_admission: bool = False  # the program made such a semaphore
    slots: dict[Group, Value] = field(default_factory=dict)  # how many of each run at once

    def take(self) -> Value | None:
        """The slots of the gate that was passed since the last call, if any was."""
        passed, self.passed = self.passed, None
        return passed
