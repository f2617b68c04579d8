"""Strings and paths. A `Path` is the string that it spells."""

from __future__ import annotations

import os
import re
import string as strings
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from perflint.core.spans import Span
from perflint.core.values import NOWHERE, UNKNOWN, Const, OneOf, Unknown, Value, join
from perflint.trace.python.machine.frames import is_called
from perflint.trace.python.machine.objects import (
    Call,
    Native,
    Obj,
    Pattern,
    integer,
    merge,
    scalar,
    string,
    unknown_from,
)
from perflint.trace.python.machine.registry import CALLS, VALUES_OF_PATHS
from perflint.trace.python.semantics.containers import (
    ANY_LENGTH,
    Content,
    Sequence,
    SliceKey,
    exact_items,
    outline_of,
    with_outline,
)

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

LONGEST_TEXT = 20_000
_PURE_METHODS = frozenset(
    {"lower", "upper", "strip", "lstrip", "rstrip", "casefold", "title", "capitalize", "replace"}
    | {"removeprefix", "removesuffix", "startswith", "endswith", "find", "rfind", "count"}
    | {"isdigit", "isnumeric", "isdecimal", "isalpha"}
    | {"split", "rsplit", "splitlines", "partition", "rpartition"}
)
_SPACE = Const(" ")
_PERCENT_FIELD = re.compile(r"%(?:\(\w+\))?[-+#0 ]*\d*(?:\.\d+)?[a-zA-Z]")


def spelling(value: Obj | None) -> str:
    """Text as far as it is known, with `*` for the rest."""
    if isinstance(value, Pattern):
        return value.text
    return str(value.value) if isinstance(value, Const) else "*"


def concatenate(parts: Iterable[Value]) -> Value:
    pieces = [part for part in parts if string(part) != ""]
    if len(pieces) == 1 and isinstance(pieces[0], Const):
        return Const(str(pieces[0].value), pieces[0].origin)
    whole = "".join(map(spelling, pieces))
    if len(whole) > LONGEST_TEXT:
        return unknown_from(*pieces)
    if all(isinstance(piece, Const) for piece in pieces):
        # In "--workers=8" the number is what a later reader will care about.
        numbers = [piece for piece in pieces if integer(piece) is not None]
        return Const(whole, numbers[0].origin if numbers == pieces[-1:] and numbers else NOWHERE)
    return Pattern("", unknown_from(*pieces).origin, re.sub(r"\*+", "*", whole))


def join_path(parts: Iterable[Value]) -> Value:
    pieces: list[Value] = []
    for part in parts:
        if spelling(part).startswith("/"):
            pieces = []
        elif pieces and not spelling(pieces[-1]).endswith("/"):
            pieces.append(Const("/"))
        pieces += [] if string(part) == "" else [part]
    return concatenate(pieces)


def percent_format(vm: Interpreter, template: Obj, values: Obj, span: Span) -> Value:
    given = exact_items(values) or (values,)
    text, pieces, position = spelling(template), list[Value](), 0
    for number, field in enumerate(_PERCENT_FIELD.finditer(text)):
        value = scalar(given[number]) if number < len(given) else unknown_from(values)
        pieces += [Const(text[position : field.start()])]
        pieces += [value if field[0] in ("%s", "%d", "%i") else unknown_from(value)]
        position = field.end()
    return concatenate([*pieces, Const(text[position:])])


def _format(template: str, call: Call) -> Value:
    pieces: list[Value] = []
    automatic = 0
    try:
        fields = list(strings.Formatter().parse(template))
    except ValueError:
        return UNKNOWN
    for literal, name, spec, conversion in fields:
        pieces.append(Const(literal))
        if name is None:
            continue
        position = automatic if not name else int(name) if name.isdecimal() else None
        automatic += not name
        value = scalar(call.arg(position, name, call.unknown()))
        pieces.append(unknown_from(value) if spec or conversion else value)
    return concatenate(pieces)


def item(value: Value, key: Obj) -> Obj:
    text = string(value)
    if text is not None and isinstance(key, SliceKey) and (part := key.known()) is not None:
        return Const(text[part], value.origin._replace(editable=False))
    position = integer(key)
    if text is not None and position is not None and -len(text) <= position < len(text):
        return Const(text[position])
    return unknown_from(value, key, reason=value.reason if isinstance(value, Unknown) else "")


def attribute(vm: Interpreter, value: Value, name: str, span: Span) -> Obj | None:
    if isinstance(value, OneOf) and all(string(option) is not None for option in value.options):
        return merge(vm.attribute(option, name, span) for option in value.options)
    if isinstance(value, Const) and not isinstance(value.value, str):
        return None
    if not isinstance(value, Const | Pattern):
        return value if type(value) is Unknown else unknown_from(value)
    if name in VALUES_OF_PATHS and not (name == "index" and is_called(vm.frame, span)):
        return VALUES_OF_PATHS[name](vm, value)
    if handler := CALLS.get(f"pathlib.Path.{name}"):
        return Native(lambda vm, call: handler(vm, call.with_first(value)))
    return Native(lambda vm, call: _method(vm, value, name, call))


def _method(vm: Interpreter, value: Value, name: str, call: Call) -> Obj:
    text = string(value)
    if text is not None and name == "format":
        return _format(text, call)
    if text is not None and name == "join" and isinstance(listed := call.arg(0), Sequence):
        outline = outline_of(listed.content)
        return concatenate([scalar(piece) for each in outline for piece in (value, each)][1:])
    if isinstance(value, Pattern) and name == "split" and _plain(call.arg(0, "sep", _SPACE)) == " ":
        return with_outline(vm, list(map(partly_known, value.text.split())))
    arguments = [_plain(argument) for argument in call.args]
    if text is None or name not in _PURE_METHODS or UNKNOWN in arguments or call.keywords:
        result = unknown_from(value, *call.args)
        return Sequence(vm, Content((result,), ANY_LENGTH)) if "split" in name else result
    if name == "replace" and len(text) * len(str(arguments[-1:])) > LONGEST_TEXT * 10:
        return UNKNOWN
    try:
        result = getattr(text, name)(*arguments)
    except (TypeError, ValueError):
        return UNKNOWN
    if isinstance(result, list | tuple):
        # The origin of "key=8" is that of its number.
        parts = tuple(Const(part, value.origin) for part in result)
        return Sequence(vm, Content(parts), "list", value.origin)
    return Const(result, value.origin)


def partly_known(word: str) -> Value:
    """A word of a pattern."""
    return Const(word) if "*" not in word else UNKNOWN if word == "*" else Pattern("", text=word)


def _plain(value: Obj) -> Any:
    items = exact_items(value)
    if items is not None and all(isinstance(each, Const) for each in items):
        return tuple(map(spelling, items))
    return value.value if isinstance(value, Const) else UNKNOWN


def map_text(value: Obj, change: Callable[[str], str]) -> Value:
    """Apply a function of a path's text, to as much of it as is known."""
    if isinstance(value, OneOf):
        return join(map_text(option, change) for option in value.options)
    if string(value) is not None:
        return Const(change(spelling(value)))
    if isinstance(value, Pattern):
        return Pattern("", value.origin, change(value.text))
    return unknown_from(value)


def project_path(vm: Interpreter, value: Obj | None) -> str | None:
    """The project file or folder that a path names.

    A script that nothing launches may be run from its own folder or from any above it.
    """
    text = string(value)
    if not text:
        return None
    for inside, outside in vm.command.mounts:
        if text == inside or text.startswith(inside.rstrip("/") + "/"):
            text = outside + text[len(inside.rstrip("/")) :]
    for folder in dict.fromkeys((vm.cwd, os.path.dirname(vm.path), vm.files.root)):
        path = os.path.normpath(os.path.join(folder, text))
        if vm.files.is_file(path) or vm.files.is_dir(path):
            return path
    return None
