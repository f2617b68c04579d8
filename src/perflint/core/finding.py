"""What a check reports."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from perflint.core.cost import Cost
from perflint.core.cost import Severity as Severity
from perflint.core.events import Edit
from perflint.core.spans import Span


class Label(NamedTuple):
    span: Span
    message: str


class Evidence(NamedTuple):
    demand: float | None
    budget: float | None
    unit: str  # "threads" or "bytes"
    copies: int | None = None
    bytes_per_copy: int | None = None


class Guard(NamedTuple):
    """A precondition of a fix that any file may break, if it is read with the edited one.

    count: the value at `place` goes only to the setting `name`, at `sites`. variable, moved,
    renamed: the project's code does not use the variable. private: nor the module's `name`.
    """

    kind: Literal["count", "variable", "moved", "renamed", "private"]
    name: str
    place: Span
    sites: tuple[Span, ...] = ()


class Fix(NamedTuple):
    description: str
    safe: bool
    edits: tuple[Edit, ...]
    guards: tuple[Guard, ...] = ()


@dataclass(frozen=True, slots=True)
class Finding:
    code: str
    severity: Severity
    message: str
    primary: Label  # the place to edit
    related: tuple[Label, ...]
    evidence: Evidence
    demand: str  # the arithmetic: "4 ranks x (1 trainer + 16 workers) = 68"
    budget: str  # the hardware: "16 CPUs (16 cores, probed on this machine)"
    advice: str
    assumptions: tuple[str, ...] = ()
    fixes: tuple[Fix, ...] = ()  # at most one: the edit that `--fix` makes
    withheld: str = ""  # why a fix that would cure it cannot be shown to be harmless
    cost: Cost | None = None  # what set the severity; None for a suggestion to measure
    # A rule's findings that share this are shown as one: the call that several launch scripts ask
    # too much of, or the loop in which several lines make the same mistake.
    cause: tuple[Span, ...] = ()
    rests_on_machine: bool = False  # a larger machine would not have this finding
    machines: tuple[str, ...] = ()  # the names of those on which it holds
    judged_on: tuple[str, ...] = ()  # and of all that its jobs were held against


class Skipped(NamedTuple):
    path: str
    reason: str
