"""Overrides on a command line, such as `+data.workers=8`."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import NamedTuple

from perflint.core.spans import Span
from perflint.core.values import Const, Unknown, Value, number_of, text_of
from perflint.trace.config.hydra.sweeps import values_of
from perflint.trace.config.nodes import Leaf, Node
from perflint.trace.config.words import split_assignment, word_node

_FUNCTION = re.compile(r"\w+\(.*\)")


class Override(NamedTuple):
    action: str  # "", "+", "++" or "~"
    key: str
    value: Node | None


def parse_override(word: Value, span: Span, run: Mapping[str, str] = {}) -> Override | None:
    """None if not even the key can be told. A sweep takes its value in `run`, or its largest."""
    parts = split_assignment(word)
    spelt = parts[0] if parts else text_of(word) or ""
    key = spelt.lstrip("+~")
    action = spelt[: len(spelt) - len(key)]
    if action == "~":
        return Override(action, key, None)
    if parts is None:
        return None
    value = parts[1]
    if isinstance(value, Const):
        text = str(value.value)
        if (values := values_of(text)) != [text]:
            chosen = run.get(spelt) or max(values, key=lambda each: number_of(Const(each)) or 0)
            value = Const(chosen, value.origin._replace(editable=False))
        elif _FUNCTION.fullmatch(text):
            return Override(
                action, key, Leaf(Unknown(f"it is swept by {text}", value.origin), span)
            )
    return Override(action, key, word_node(value, span))
