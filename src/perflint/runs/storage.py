"""A record on disk: one JSON document, replaced whole, so that no kill can leave half of one."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
import tempfile
import types
import typing
from collections.abc import Callable
from functools import cache
from typing import Any, Literal, TypeVar, cast

from perflint.core.errors import PerflintError
from perflint.core.own_files import read_own_file, shown_path
from perflint.runs.record import Run

Model = TypeVar("Model")
FORMAT, VERSION = "perflint-run", 1
_LARGEST_NUMBER = 1e18


def save(run: Run, path: str) -> None:
    """Raises OSError, and then the last record is still whole."""
    document = {"format": FORMAT, "version": VERSION, "run": run}
    text = json.dumps(document, default=_fields, separators=(",", ":"))
    path = os.path.realpath(path)
    handle, temporary = tempfile.mkstemp(prefix=".perflint-", dir=os.path.dirname(path))
    try:
        with os.fdopen(handle, "w", encoding="ascii") as stream:
            stream.write(text + "\n")
        os.replace(temporary, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(temporary)


def is_record(path: str) -> bool:
    with contextlib.suppress(OSError), open(path, "rb") as handle:
        return f'"{FORMAT}"'.encode() in handle.read(64)
    return False


def load(path: str) -> Run:
    name, text = shown_path(path), read_own_file(path)
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        if f'"{FORMAT}"' in text[:200]:
            raise PerflintError(f"{name}: the record is damaged or cut short") from error
        document = None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise PerflintError(f"{name}: not a record; `perflint watch --record FILE` makes one")
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise PerflintError(
            f"{name}: a record of version {version}, and this perflint reads version {VERSION}; "
            "upgrade perflint"
        )
    try:
        run = decode(document.get("run"), Run)
        if version != VERSION or min(run.cpus, run.hardware.physical_cores) <= 0:
            raise ValueError("its header is wrong")
    except ValueError as error:
        raise PerflintError(f"{name}: the record is damaged: {error}") from error
    return run


def decode(value: object, model: type[Model]) -> Model:
    """Raises ValueError. Unknown keys are passed over, so that a version may gain some."""
    return cast("Model", _decoder(cast("Any", model))(value))


def _fields(record: Any) -> dict[str, Any]:
    values = ((f.name, getattr(record, f.name)) for f in dataclasses.fields(record))
    return {name: round(v, 5) if isinstance(v, float) else v for name, v in values}


@cache
def _decoder(wanted: Any) -> Callable[[Any], Any]:
    origin, arguments = typing.get_origin(wanted), typing.get_args(wanted)
    if origin in (types.UnionType, typing.Union):
        present = _decoder(arguments[0])
        return lambda value: None if value is None else present(value)
    if origin in (list, tuple):
        item = _decoder(arguments[0])
        return lambda value: origin(map(item, _typed(value, list)))
    if origin is Literal:
        return lambda value: arguments[arguments.index(_typed(value, str))]
    if wanted in (int, float):
        return lambda value: wanted(_number(value))
    if wanted in (str, bool):
        return lambda value: _typed(value, wanted)
    parts = {name: _decoder(hint) for name, hint in typing.get_type_hints(wanted).items()}

    def record(value: Any) -> Any:
        if issubclass(wanted, tuple):
            value = dict(zip(parts, _typed(value, list), strict=False))
        given = _typed(value, dict)
        try:
            return wanted(**{name: parts[name](v) for name, v in given.items() if name in parts})
        except TypeError:
            raise ValueError(f"one {wanted.__name__.lower()} entry lacks a field") from None

    return record


def _typed(value: Any, wanted: type) -> Any:
    if isinstance(value, str) and "\0" in value:
        raise ValueError("a text holds a NUL character")
    if type(value) is not wanted:
        raise ValueError(f"found {type(value).__name__} where it needs {wanted.__name__}")
    return value


def _number(value: Any) -> Any:
    if type(value) not in (int, float) or not abs(value) < _LARGEST_NUMBER:
        raise ValueError("a number is missing or out of range")
    return value
