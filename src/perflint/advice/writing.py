"""Writes changes so that a failure loses nothing."""

import contextlib
import os
import shutil
import stat
import tempfile
from collections.abc import Iterable
from typing import NamedTuple

from perflint.advice.edits.applying import spliced, splices
from perflint.advice.edits.source import Source
from perflint.core.events import Edit
from perflint.core.own_files import shown_path
from perflint.project.files import Files


class Change(NamedTuple):
    path: str
    before: bytes
    after: bytes
    old_text: str
    new_text: str


class _Refused(Exception):
    pass


def change_of(path: str, old_text: str, new_text: str) -> Change:
    """In the file's own encoding and line ends. Raises Unreadable."""
    real = os.path.realpath(path)
    files = Files(os.path.dirname(real))
    if files.is_file(real) and files.text(real) == old_text:
        return Change(path, files.raw(real), files.encode(real, new_text), old_text, new_text)
    # The text is an editor's, or the file has changed since: `write` will leave it alone.
    before, after = (text.encode(errors="surrogatepass") for text in (old_text, new_text))
    return Change(path, before, after, old_text, new_text)


def edited(edits: Iterable[Edit]) -> list[Change]:
    """What some edits make of the files on disk. Raises Unreadable or Conflict."""
    given, changes = list(edits), []
    for path in dict.fromkeys(edit.span.path for edit in given):
        real = os.path.realpath(path)
        text = Files(os.path.dirname(real)).text(real)
        changes.append(change_of(path, text, spliced(text, splices(Source(path, text), given))))
    return changes


def write(changes: Iterable[Change]) -> list[str]:
    """Returns a message for each file that was left as it was."""
    messages = []
    for change in changes:
        try:
            _replace(os.path.realpath(change.path), change)
        except (OSError, _Refused) as error:
            cause = error.strerror if isinstance(error, OSError) else None
            messages.append(f"{shown_path(change.path)} was left as it is: {cause or error}")
    return messages


def _replace(path: str, change: Change) -> None:
    status = os.stat(path)
    # The mode is asked too, as the superuser may write anything.
    if not status.st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        raise _Refused("it is read-only")
    if status.st_nlink > 1:
        raise _Refused("it has other hard links, which would keep the old text")
    handle, temporary = tempfile.mkstemp(prefix=".perflint-", dir=os.path.dirname(path))
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.write(change.after)
            stream.flush()
            os.fsync(stream.fileno())
        if hasattr(os, "chown"):
            with contextlib.suppress(PermissionError):
                os.chown(temporary, status.st_uid, status.st_gid)
        shutil.copystat(path, temporary)
        os.utime(temporary)
        with open(path, "rb") as current:
            if current.read() != change.before:
                raise _Refused("it changed after it was read; run the command again")
        os.replace(temporary, path)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(temporary)
