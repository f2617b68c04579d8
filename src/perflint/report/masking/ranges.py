"""Stretches of text to hide."""

import os
from collections.abc import Iterable
from typing import Literal

MASK = "***"
Syntax = Literal["shell", "data", "python", "julia", "prose"]
Range = tuple[int, int]

_BY_SUFFIX: dict[str, Syntax] = {
    **dict.fromkeys((".py", ".pyw", ".ipynb"), "python"),
    ".jl": "julia",
    **dict.fromkeys((".yaml", ".yml", ".json", ".jsonc", ".toml", ".ini", ".cfg", ".gin"), "data"),
    ".conf": "data",
}


def syntax_of(path: str) -> Syntax:
    return _BY_SUFFIX.get(os.path.splitext(path)[1].lower(), "shell")


def merged(ranges: Iterable[Range]) -> list[Range]:
    """In order and apart."""
    found: list[Range] = []
    for start, end in sorted(ranges):
        if start >= end:
            continue
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(end, found[-1][1])
        else:
            found.append((start, end))
    return found


def masked(text: str, ranges: Iterable[Range]) -> str:
    return "".join(pieces(text, ranges))


def pieces(text: str, ranges: Iterable[Range]) -> list[str]:
    """What to show for each character."""
    shown = list(text)
    for start, end in merged((max(start, 0), min(end, len(text))) for start, end in ranges):
        shown[start:end] = [MASK, *[""] * (end - start - 1)]
    return shown
