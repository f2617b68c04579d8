"""Turns YAML into dataclasses, refusing unknown keys and wrong types."""

from __future__ import annotations

import dataclasses
import types
import typing
from collections.abc import Mapping
from functools import cache
from typing import Any, Literal, TypeVar, cast

from perflint.core.errors import PerflintError

Model = TypeVar("Model")
_SCALAR_NAMES = {int: "a whole number", float: "a number", str: "text", bool: "true or false"}


class _Mismatch(Exception):
    pass


def load(path: str, model: type[Model]) -> Model:
    """Read a YAML file as a dataclass.

    One value may stand for a list of one. A class with `SHORTHAND = "field"` may be written as
    that field's value alone. `__post_init__` may refuse a combination by raising ValueError.
    A static method `migrated` rewrites the keys of an earlier release.
    """
    try:
        return cast("Model", _convert(read_yaml(path), model, ""))
    except _Mismatch as error:
        raise PerflintError(f"{path}: {' '.join(str(error).split())}") from error


def read_yaml(path: str) -> object:
    import yaml  # a run that the cache answers never pays for this import

    try:
        with open(path, "rb") as handle:
            return yaml.load(handle, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    except OSError as error:
        raise PerflintError(f"{path}: {error.strerror}") from error
    except yaml.YAMLError as error:
        raise PerflintError(f"{path}: {' '.join(str(error).split())}") from error


def _convert(value: object, wanted: Any, where: str) -> object:
    if type(value) is wanted:
        return value
    origin, arguments = typing.get_origin(wanted), typing.get_args(wanted)
    if origin in (types.UnionType, typing.Union):
        return _convert_union(value, arguments, where)
    if origin is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_convert(item, arguments[0], f"{where}[{i}]") for i, item in enumerate(items))
    if origin in (dict, Mapping):
        if not isinstance(value, dict):
            raise _mismatch(where, "a mapping", value)
        return {str(k): _convert(v, arguments[1], f"{where}.{k}") for k, v in value.items()}
    if origin is Literal:
        if value not in arguments:
            raise _mismatch(where, "one of " + ", ".join(filter(None, arguments)), value)
        return value
    if isinstance(wanted, type) and dataclasses.is_dataclass(wanted):
        return _convert_record(value, wanted, where)
    if wanted is float and type(value) is int:
        return value
    raise _mismatch(where, _SCALAR_NAMES.get(wanted, "nothing"), value)


def _convert_union(value: object, options: tuple[Any, ...], where: str) -> object:
    if type(value) in options:
        return value
    failures = []
    for option in options:
        try:
            return _convert(value, option, where)
        except _Mismatch as failure:
            failures.append(failure)
    raise failures[0]


def _convert_record(value: object, record: type, where: str) -> object:
    if not isinstance(value, dict):
        if not hasattr(record, "SHORTHAND"):
            raise _mismatch(where, "a mapping", value)
        value = {record.SHORTHAND: value}
    value = dict(record.migrated(value) if hasattr(record, "migrated") else value)
    hints, required = _fields(record)
    place = where.lstrip(".") or "the top level"
    for key in value.keys() - hints.keys():
        import difflib

        nearest = difflib.get_close_matches(str(key), hints, n=1)
        hint = f"did you mean `{nearest[0]}`?" if nearest else f"use {', '.join(hints)}"
        raise _Mismatch(f"unknown key `{key}` in {place}; {hint}")
    if missing := [name for name in required if name not in value]:
        raise _Mismatch(f"`{missing[0]}` is missing from {place}")
    try:
        return record(**{k: _convert(v, hints[k], f"{where}.{k}") for k, v in value.items()})
    except ValueError as error:
        raise _Mismatch(f"{place}: {error}") from error


@cache
def _fields(record: Any) -> tuple[dict[str, Any], list[str]]:
    hints, fields = typing.get_type_hints(record), dataclasses.fields(record)
    required = [f.name for f in fields if f.default is f.default_factory is dataclasses.MISSING]
    return {f.name: hints[f.name] for f in fields}, required


def _mismatch(where: str, wanted: str, value: object) -> _Mismatch:
    shown = "a list" if isinstance(value, list) else "a mapping" if isinstance(value, dict) else ""
    return _Mismatch(
        f"{where.lstrip('.') or 'the file'} must be {wanted}, not {shown or repr(value)}"
    )
