"""Reads perflint's own inputs (settings, profiles, baselines), however an editor saved them."""

import contextlib
import os

from perflint.core.errors import PerflintError
from perflint.core.reading.decoding import decoded

LARGEST_BYTES = 2**24


def read_own_file(path: str) -> str:
    """The text without a byte-order mark, with every line end as "\\n"."""
    try:
        with open(path, "rb") as handle:
            data = handle.read(LARGEST_BYTES + 1)
    except OSError as error:
        raise PerflintError(f"{shown_path(path)}: {error.strerror}") from error
    if len(data) > LARGEST_BYTES:
        raise PerflintError(f"{shown_path(path)}: larger than {LARGEST_BYTES // 2**20} MiB")
    try:
        text, _ = decoded(data, "cp1252")
    except ValueError as error:
        raise PerflintError(f"{shown_path(path)}: not a text file; save it as UTF-8") from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def shown_path(path: str, start: str | None = None) -> str:
    """A path as reports give it: relative to `start` or the working directory, with "/"."""
    with contextlib.suppress(ValueError):  # on another drive
        path = os.path.relpath(path, start)
    return path.replace(os.sep, "/")
