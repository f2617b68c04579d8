"""pathlib, os.path and glob."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from perflint.core.values import UNKNOWN, Const, Value
from perflint.trace.python.domains.data.loading import read_whole
from perflint.trace.python.machine.objects import TRUE, Call, Obj, Pattern, scalar, unknown_from
from perflint.trace.python.machine.registry import CALLS, VALUES_OF_PATHS, intrinsic
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.containers import ANY_LENGTH, Content, Sequence, sequence

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

ANCESTORS = 6


def _as_path(value: Value) -> Value:
    """Even an unknown path has a path's methods."""
    return value if isinstance(value, Const | Pattern) else Pattern("", unknown_from(value).origin)


@intrinsic(
    "pathlib.Path", "pathlib.PurePath", "pathlib.PosixPath", "pathlib.Path.joinpath", "os.path.join"
)
def _join(vm: Interpreter, call: Call) -> Obj:
    parts = [*map(scalar, call.args), *([UNKNOWN] if call.more_args else [])]
    return _as_path(text.join_path(parts or [Const(".")]))


@intrinsic("os.path.abspath", "os.path.realpath", "pathlib.Path.resolve", "pathlib.Path.absolute")
def _absolute(vm: Interpreter, call: Call) -> Obj:
    def change(path: str) -> str:
        return path if path.startswith("*") else os.path.normpath(os.path.join(vm.cwd, path))

    return _as_path(text.map_text(call.arg(0), change))


@intrinsic(
    "os.path.expanduser", "os.path.expandvars", "pathlib.Path.expanduser", "pathlib.Path.as_posix"
)
def _same(vm: Interpreter, call: Call) -> Obj:
    return call.arg(0)


@intrinsic("os.path.relpath")
def _relative(vm: Interpreter, call: Call) -> Obj:
    return call.arg(0)  # it names the same file


@intrinsic("os.getcwd", "pathlib.Path.cwd")
def _cwd(vm: Interpreter, call: Call) -> Obj:
    return Const(vm.cwd)


@intrinsic("os.chdir")
def _chdir(vm: Interpreter, call: Call) -> Obj:
    vm.cwd = text.project_path(vm, call.arg(0)) or vm.cwd
    return UNKNOWN


def _changed(change: Callable[[str], str], vm: Interpreter, path: Obj) -> Obj:
    return text.map_text(path, change)


def _parent(path: str) -> str:
    return os.path.dirname(path) or ("*" if path.startswith("*") else ".")


def _parents(vm: Interpreter, path: Obj) -> Obj:
    above = [path]
    for _ in range(ANCESTORS):
        above.append(text.map_text(above[-1], _parent))
    return sequence(vm, above[1:])


VALUES_OF_PATHS.update(
    parent=partial(_changed, _parent),
    parents=_parents,
    name=partial(_changed, os.path.basename),
    stem=partial(_changed, lambda path: os.path.splitext(os.path.basename(path))[0]),
    suffix=partial(_changed, lambda path: os.path.splitext(path)[1] or "*" * path.endswith("*")),
)
CALLS["os.path.dirname"] = lambda vm, call: text.map_text(call.arg(0), _parent)
CALLS["os.path.basename"] = lambda vm, call: text.map_text(call.arg(0), os.path.basename)
CALLS["os.path.normpath"] = lambda vm, call: text.map_text(call.arg(0), os.path.normpath)


@intrinsic("os.path.splitext")
def _splitext(vm: Interpreter, call: Call) -> Obj:
    stem = text.map_text(call.arg(0), lambda path: os.path.splitext(path)[0])
    return sequence(vm, (stem, VALUES_OF_PATHS["suffix"](vm, call.arg(0))), "tuple")


@intrinsic("pathlib.Path.with_suffix")
def _with_suffix(vm: Interpreter, call: Call) -> Obj:
    stem = text.map_text(call.arg(0), lambda path: os.path.splitext(path)[0])
    return text.concatenate([stem, scalar(call.arg(1))])


@intrinsic("pathlib.Path.with_name")
def _with_name(vm: Interpreter, call: Call) -> Obj:
    return text.join_path([text.map_text(call.arg(0), _parent), scalar(call.arg(1))])


@intrinsic(
    "os.path.exists",
    "os.path.isfile",
    "os.path.isdir",
    "pathlib.Path.exists",
    "pathlib.Path.is_file",
    "pathlib.Path.is_dir",
)
def _exists(vm: Interpreter, call: Call) -> Obj:
    """What is missing here may well exist where the job runs."""
    return TRUE if text.project_path(vm, call.arg(0)) else UNKNOWN


@intrinsic("pathlib.Path.read_text", "pathlib.Path.read_bytes")
def _read(vm: Interpreter, call: Call) -> Obj:
    return read_whole(vm, scalar(call.arg(0)), call.span)


@intrinsic(
    "glob.glob", "glob.iglob", "pathlib.Path.glob", "pathlib.Path.rglob", "pathlib.Path.iterdir"
)
def _glob(vm: Interpreter, call: Call) -> Obj:
    pattern = text.join_path(map(scalar, call.args))
    spelt = text.spelling(pattern)
    match = Pattern("", unknown_from(pattern).origin, spelt if "*" in spelt else f"{spelt}/*")
    return Sequence(vm, Content((match,), ANY_LENGTH))


@intrinsic("os.listdir")
def _listdir(vm: Interpreter, call: Call) -> Obj:
    return Sequence(vm, Content((Pattern("", unknown_from(call.arg(0)).origin),), ANY_LENGTH))
