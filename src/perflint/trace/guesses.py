"""Guesses from names that may hide a finding. The plan lists them."""

from __future__ import annotations

from perflint.core.job import Cause, Gap
from perflint.core.spans import Span
from perflint.models.conventions import conventions
from perflint.trace.context import Tracing


def note_guess(tracing: Tracing, convention: str, name: str, span: Span | None) -> None:
    if tracing.jobs:
        reason = f"from its name, `{name}` is taken for {conventions()[convention].means}"
        tracing.job.note(Gap(span, reason, "", Cause.ASIDE, is_guess=True))
