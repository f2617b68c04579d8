"""What one program hands to the next through the operating system."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import NamedTuple

from perflint.core.resources import Resources
from perflint.core.spans import Span
from perflint.core.values import Unknown, Value


class Setting(NamedTuple):
    """A value at the place where it is given to something: a variable, a flag or an argument."""

    name: str
    value: Value
    site: Span | None = None  # the expression given; None when nothing was written
    blank: Span | None = None  # an argument that was None, and so left the default in force


class Why(StrEnum):
    """Why a setting did not do what its author meant."""

    LATE = "late"
    NOT_EXPORTED = "not-exported"
    CHILD_SHELL = "child-shell"
    CLEARED = "cleared"  # by `sudo`, `env -i` and the like
    MISNAMED = "misnamed"
    NOT_A_NUMBER = "not-a-number"
    OVERRIDDEN = "overridden"
    CAPPED = "capped"  # an argument that the library cuts to a variable
    OTHER_LIBRARY = "other-library"
    BELOW_COMMAND = "below-command"  # a scheduler directive after the first command


class Ineffective(NamedTuple):
    setting: Setting
    why: Why
    statement: Span  # the whole assignment, call or directive
    cause: Span | None = None  # the import that came first, or the setting that won
    meant: str = ""  # the right spelling of a misnamed variable
    cap: Setting | None = None  # the variable to which the library cuts it
    kept_in: str = ""  # the file from which the command that clears it would have taken it


@dataclass(frozen=True, slots=True)
class Environment:
    variables: Mapping[str, Setting] = field(default_factory=dict)
    # Variables that were assigned and never reached this environment.
    lost: tuple[Ineffective, ...] = ()
    # When not empty, says what unread file or call may have set any other variable.
    opened_by: str = ""

    def get(self, name: str) -> Value | None:
        """A variable's value, or None if it is certainly not set."""
        if name in self.variables:
            return self.variables[name].value
        return Unknown(f"{self.opened_by} may set {name}") if self.opened_by else None

    def with_settings(self, *settings: Setting) -> Environment:
        return replace(self, variables={**self.variables, **{s.name: s for s in settings}})


@dataclass(frozen=True, slots=True)
class Command:
    argv: tuple[Value, ...]
    env: Environment
    cwd: str
    resources: Resources
    span: Span | None = None
    # The words end in an expansion that we could not read, which may hold any flag.
    argv_open: bool = False
    # Where a container's folders are in the project: ("/app", "<root>/src").
    mounts: tuple[tuple[str, str], ...] = ()
