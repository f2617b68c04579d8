"""Findings as JSON values and back. Decoding builds only these plain records."""

from typing import Any

from perflint.core.cost import Cost, Estimate, Unit
from perflint.core.events import Edit
from perflint.core.finding import Evidence, Finding, Fix, Guard, Label, Severity
from perflint.core.incomplete import Incomplete
from perflint.core.job import Cause, Gap
from perflint.core.spans import Span


def finding_to_json(finding: Finding) -> dict[str, Any]:
    """Named tuples are left to the JSON encoder, which writes them as lists."""
    return {name: getattr(finding, name) for name in finding.__dataclass_fields__}


def finding_from_json(fields: dict[str, Any]) -> Finding:
    rebuilt: dict[str, Any] = {
        "severity": Severity(fields["severity"]),
        "primary": _label(fields["primary"]),
        "related": tuple(map(_label, fields["related"])),
        "evidence": Evidence(*fields["evidence"]),
        "cost": fields["cost"] and _cost(*fields["cost"]),
        "cause": tuple(Span(*span) for span in fields["cause"]),
        "fixes": tuple(map(_fix, fields["fixes"])),
    }
    return Finding(**{name: _frozen(value) for name, value in fields.items()} | rebuilt)


def incomplete_from_json(fields: list[Any]) -> Incomplete:
    entry, name, gaps = fields
    return Incomplete(entry, name, tuple(map(_gap, gaps)))


def _gap(fields: list[Any]) -> Gap:
    span, reason, hint, cause = fields
    return Gap(span and Span(*span), reason, hint, Cause(cause))


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _cost(amount: list[float], beside: float, unit: str, *rest: Any) -> Cost:
    return Cost(Estimate(*amount), beside, Unit(unit), *rest)


def _label(fields: list[Any]) -> Label:
    return Label(Span(*fields[0]), *_frozen(fields[1:]))


def _fix(fields: list[Any]) -> Fix:
    edits = tuple(Edit(Span(*edit[0]), *_frozen(edit[1:])) for edit in fields[2])
    guards = tuple(
        Guard(kind, name, Span(*place), tuple(Span(*site) for site in sites))
        for kind, name, place, sites in fields[3]
    )
    return Fix(fields[0], fields[1], edits, guards)
