"""Keeps a report from being written over something that its user made."""

import os
import re
from collections.abc import Iterable
from typing import Any

import click

from perflint.core.errors import PerflintError

_EXAMINED_BYTES = 1 << 16
# Files of these kinds hold nothing but output, whoever wrote them.
_OUTPUT_SUFFIXES = ("", ".txt", ".log", ".out", ".err", ".sarif", ".diff", ".patch", ".tmp")
_NAMED_FOR_A_TOOL = re.compile(r"(?i)\..*|(gnu)?makefile|\w*(docker|container|proc|snake|just)file")
_OWN_STARTS = (
    rb'\{\s*"schema":\s*\d+,\s*"(?:hardware|metric)"',
    rb'\{\s*"\$schema":\s*"[^"]*sarif',
    rb'\[\s*\{\s*"type":\s*"issue"',
    rb'--- "?a/',
    rb"## perflint\n",
    rb"(?is:<!doctype html>.{0,1000}?<title>perflint)",
)
_OWN_START = re.compile(b"|".join(_OWN_STARTS))
_OWN_END = re.compile(
    rb"(?m)^(?:Checked \d[\d,]* files? and|Planned \d[\d,]* jobs? for"
    rb"|Watched \d[\d,]* process(?:es)? for|Ran \d[\d,]* trials? in) .*\s*\Z"
)


class _OutputFile(click.Path):
    """Refuses at once, so that no work is wasted."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = super().convert(value, param, ctx)
        if ctx is None or not ctx.resilient_parsing:
            refuse_source(os.fsdecode(path))
        return path


OUTPUT_FILE = _OutputFile(dir_okay=False, readable=False)


def refuse_source(path: str, inputs: Iterable[str] = ()) -> None:
    """Raises PerflintError unless writing to a path loses nothing but earlier output.

    `inputs` are the files that this run read.
    """
    if not os.path.isfile(path) or is_device(path):
        return
    was_read = any(os.path.exists(other) and os.path.samefile(path, other) for other in inputs)
    if not _holds_output(os.path.realpath(path), was_read):
        raise PerflintError(
            f"{path} is not a report, and writing one there would destroy it; name another file"
        )


def is_device(path: str) -> bool:
    """Such as /dev/stdout, or a pipe: what is written there may be shown."""
    if os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/")):
        return True
    return os.path.exists(path) and not os.path.isfile(path)


def write_private(path: str, data: bytes) -> None:
    """A new file that only its owner may read, in place of any earlier output."""
    import tempfile

    refuse_source(path)
    target = os.path.realpath(path)
    try:
        os.makedirs(os.path.dirname(target), exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".perflint-", dir=os.path.dirname(target)) as room:
            handle, draft = tempfile.mkstemp(dir=room)
            with os.fdopen(handle, "wb") as stream:
                stream.write(data)
            os.replace(draft, target)
    except OSError as error:
        raise PerflintError(f"cannot write {path}: {error.strerror}") from error


def _holds_output(path: str, was_read: bool) -> bool:
    from perflint.project.kinds import SHELL_SUFFIXES, Kind, kind_of

    name, kind = os.path.basename(path), kind_of(path)
    suffix = os.path.splitext(name)[1].lower()
    if kind in (Kind.PYTHON, Kind.JULIA) or suffix in SHELL_SUFFIXES:
        return False
    try:
        with open(path, "rb") as handle:
            head = handle.read(_EXAMINED_BYTES)
            handle.seek(max(0, os.path.getsize(path) - _EXAMINED_BYTES))
            tail = handle.read()
    except OSError:
        return False
    if head.strip() in (b"", b"[]", b"{}") or _OWN_START.match(head) or _OWN_END.search(tail):
        return True
    if was_read or os.stat(path).st_nlink > 1:  # its other name may be a source's
        return False
    if suffix == ".json":
        return not head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith((b"{", b"[", b"/", b"\xff"))
    is_script = head.startswith(b"#!") or b"\n#SBATCH" in head or _NAMED_FOR_A_TOOL.fullmatch(name)
    return suffix in _OUTPUT_SUFFIXES and kind is not Kind.CONFIG and not is_script
