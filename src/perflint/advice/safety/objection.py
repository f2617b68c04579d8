"""Why a fix may not be made."""

import os
from dataclasses import replace

from perflint.core.finding import Finding
from perflint.core.spans import Span


class Objection(Exception):
    """`advice` replaces the finding's own, where following that by hand would do the same harm."""

    def __init__(self, reason: str, at: Span | None = None, advice: str = "") -> None:
        place = f" at {os.path.basename(at.path)}:{at.line}" if at else ""
        super().__init__(reason + place)
        self.advice = advice


class NoFault(Objection):
    """What looked wasteful is needed."""


def with_caution(action: str, objection: Objection | None) -> str:
    """Whoever follows the advice by hand must know what else it touches."""
    return f"{action}, but note that {objection}" if objection else action


def withheld(finding: Finding, objection: Objection) -> Finding:
    is_count = any(guard.kind != "private" for fix in finding.fixes for guard in fix.guards)
    advice = objection.advice or with_caution(finding.advice, objection if is_count else None)
    return replace(finding, fixes=(), withheld=str(objection), advice=advice)
