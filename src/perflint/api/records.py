"""Findings, plans and other plain records as JSON values, and back.

A record is a list that starts with its kind, so a new field needs no code here. Decoding builds
only tuples, lists, dictionaries and perflint's own named tuples, enumerations and frozen records.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any

from perflint.core.spans import Span

SPAN = "span"
_SCALARS = frozenset({str, int, float, bool, type(None)})
_HOLDERS: dict[str, Callable[[list[Any]], object]] = {
    SPAN: Span._make,
    "tuple": tuple,
    "list": list,
    "dict": dict,
    "frozenset": frozenset,
}
_HOMES = ("perflint.core.", "perflint.advice.", "perflint.checks.")


class NotARecord(Exception):
    pass


def encode(value: Any) -> Any:
    """Raises NotARecord for what could not be built again."""
    kind = type(value)
    if kind in _SCALARS:
        return value
    if kind is Span:
        return [SPAN, *value]
    if kind in (tuple, list, frozenset, dict):
        return [kind.__name__, *map(encode, value.items() if kind is dict else value)]
    name = f"{kind.__module__}:{kind.__name__}"
    if _class(name) is not kind:
        raise NotARecord(name)
    if isinstance(value, Enum):
        return [name, value.value]
    fields = value if isinstance(value, tuple) else (getattr(value, f) for f in kind.__match_args__)
    return [name, *map(encode, fields)]


def decode(value: Any) -> Any:
    """Raises NotARecord."""
    if type(value) is not list:
        return value
    name, fields = value[0], [decode(each) if type(each) is list else each for each in value[1:]]
    return _HOLDERS[name](fields) if name in _HOLDERS else _class(name)(*fields)


@cache
def _class(name: str) -> Any:
    module, _, own = name.partition(":")
    found: Any = getattr(import_module(module), own, None) if module.startswith(_HOMES) else None
    if isinstance(found, type) and found.__module__ == module:
        if issubclass(found, Enum | tuple):
            return found
        kind: Any = found
        is_frozen = hasattr(kind, "__dataclass_params__") and kind.__dataclass_params__.frozen
        if is_frozen and kind.__match_args__ == tuple(kind.__dataclass_fields__):
            return found
    raise NotARecord(name)
