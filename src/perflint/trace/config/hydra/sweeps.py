"""The runs that a sweep such as `workers=4,8 model=small,large` stands for."""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Mapping, Sequence

MOST_COMBINED = 8  # a sweep of no more runs than this is traced whole
_MOST_VALUES = 10_000
_RANGE = re.compile(r"range\(\s*(?:(-?\d{1,6})\s*,\s*)?(-?\d{1,6})\s*(?:,\s*(-?[1-9]\d*))?\s*\)")
_ORDERED = re.compile(r"(?:choice|sort|shuffle)\((.*)\)")
_ITEM = re.compile(r"""(?:\[[^\[\]]*\]|\{[^{}]*\}|'[^']*'|"[^"]*"|\\.|[^,\[\]{}()'"\\])+""")
_WHOLE = re.compile(r"-?\d{1,18}")
_FRACTION = re.compile(r"-?\d*\.\d+(?:e-?\d+)?|\d+e-\d+", re.IGNORECASE)


def values_of(text: str) -> list[str]:
    """The values that an override takes in turn: only itself, unless it is a sweep."""
    while inner := _ORDERED.fullmatch(text):
        text = inner[1]
    if found := _RANGE.fullmatch(text):
        numbers = range(int(found[1] or 0), int(found[2]), int(found[3] or 1))
        return [*map(str, numbers[:-1][:_MOST_VALUES]), *map(str, numbers[-1:])] or [text]
    items = _ITEM.findall(text)
    return [item.strip() for item in items] if ",".join(items) == text and items else [text]


def runs_of(swept: Mapping[str, Sequence[str]]) -> list[dict[str, str]]:
    """Runs that between them judge every value, each as its choice for each swept key.

    A fraction is no count, so the first stands for all. In a large sweep, a whole number is
    judged by the two ends of its key, and each other value beside the largest numbers.
    """
    telling = {
        key: values[:1] if all(map(_FRACTION.fullmatch, values)) else values
        for key, values in swept.items()
        if len(values) > 1
    }
    if math.prod(map(len, telling.values())) <= MOST_COMBINED:
        combined = itertools.product(*telling.values())
        return [dict(zip(telling, values, strict=True)) for values in combined]
    numbers = {key: each for key, each in telling.items() if all(map(_WHOLE.fullmatch, each))}
    words = {key: each for key, each in telling.items() if key not in numbers}
    largest, smallest = (
        {key: end(each, key=int) for key, each in numbers.items()} for end in (max, min)
    )
    runs = [
        largest | {key: each[turn % len(each)] for key, each in words.items()}
        for turn in range(max(map(len, words.values()), default=1))
    ]
    return [runs[0], runs[0] | smallest, *runs[1:]] if numbers else runs
