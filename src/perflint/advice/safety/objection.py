"""Why a fix may not be made."""

import os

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
