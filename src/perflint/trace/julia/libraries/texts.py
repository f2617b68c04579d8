"""Computes with known texts, as a script does that searches its own command line."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from perflint.core.values import Const, number_of, text_of
from perflint.trace.julia.evaluation.functions import Arguments
from perflint.trace.julia.machine.objects import NOTHING, Kind, Thing, constant, truth_of, tuple_of
from perflint.trace.julia.machine.scopes import Scope
from perflint.trace.julia.machine.state import Machine

SEARCHES = ("findfirst", "findlast", "any", "filter")
_ON_TWO_TEXTS: dict[str, Callable[[str, str], bool | str]] = {
    "startswith": str.startswith,
    "endswith": str.endswith,
    "contains": lambda text, part: part in text,
    "occursin": lambda part, text: part in text,
    "chopprefix": str.removeprefix,
    "lstrip": str.lstrip,
}
ON_KNOWN = (*_ON_TWO_TEXTS, "split", "replace", "==", "isequal")
_EQUALS = "equals"  # the name of `==(x)`


def _text(thing: Thing) -> str | None:
    """A text that is no pattern."""
    return text_of(thing.value) if thing.kind is Kind.TEXT and thing.name != "pattern" else None


def _piece(value: bool | str, whole: Thing) -> Thing:
    return constant(value, whole.value.origin._replace(editable=False))


def _list(items: Sequence[Thing]) -> Thing:
    return replace(tuple_of(items), kind=Kind.ARRAY)


def compute(name: str, arguments: Arguments) -> Thing | None:
    """None unless the arguments are known."""
    whole, other = arguments.at(0), arguments.at(1)
    first, second = _text(whole), _text(other)
    if first is None or len(arguments.given) > 2:
        return None
    if name in ("==", "isequal") and len(arguments.given) == 1:
        return Thing(Kind.RECORD, Const(first), name=_EQUALS)
    if name == "replace" and other.kind is Kind.TUPLE and len(other.items or ()) == 2:
        old, new = map(_text, other.items or ())
        known = old and new is not None and not arguments.keywords
        return _piece(first.replace(old or "", new or ""), whole) if known else None
    if not second or arguments.keywords.keys() - {"limit"}:
        return None
    if name == "split":
        limit = number_of(arguments.keywords.get("limit", constant(0)).value)
        pieces = first.split(second, int(limit) - 1) if limit is not None else []
        return _list([_piece(piece, whole) for piece in pieces]) if pieces else None
    return _piece(_ON_TWO_TEXTS[name](first, second), whole) if name in _ON_TWO_TEXTS else None


def search(
    m: Machine,
    name: str,
    arguments: Arguments,
    scope: Scope,
    apply: Callable[[Machine, Thing, Arguments, Scope], Thing],
) -> Thing | None:
    """The outcome of a test of each word of the command line; None for any other collection."""
    test, words = arguments.at(0), arguments.at(1)
    if words is not m.process.arguments or words.items is None:
        return None
    if test.name == _EQUALS:
        verdicts: list[bool | None] = [_text(w) == text_of(test.value) for w in words.items]
    elif test.kind is Kind.FUNCTION:
        calls = (Arguments(arguments.node, [word]) for word in words.items)
        verdicts = [truth_of(apply(m, test, call, scope)) for call in calls]
    else:
        return None
    # A word that is not known is a path or a value, and no flag.
    if any(v is None and _text(w) is not None for v, w in zip(verdicts, words.items, strict=True)):
        return None
    places = [place for place, holds in enumerate(verdicts) if holds]
    if not places and any(_text(word) is None for word in words.items):
        return None
    if name == "any":
        return constant(bool(places))
    if name == "filter":
        return _list([words.items[place] for place in places])
    return constant(places[0 if name == "findfirst" else -1] + 1) if places else NOTHING
