"""The result of a check."""

from collections.abc import Callable
from dataclasses import dataclass, field

from perflint.core.finding import Finding, Skipped
from perflint.core.hardware import Hardware
from perflint.core.incomplete import Incomplete


@dataclass(frozen=True, slots=True)
class Report:
    """Paths are absolute. Findings are in the order of their paths and lines."""

    hardware: Hardware
    findings: list[Finding]
    skipped: list[Skipped]
    files_checked: int
    jobs_checked: int
    root: str  # the project's folder
    # A checked file's text, as spans count it. Raises Unreadable.
    text: Callable[[str], str] = field(repr=False, compare=False)
    machines: tuple[Hardware, ...] = ()  # `hardware` and any others that the jobs were held against
    incomplete: list[Incomplete] = field(default_factory=list)
    excluded: list[str] = field(default_factory=list)  # named, and left out by the settings
