"""Tests of the operating system and of Julia's release, as `@static if` makes them."""

from __future__ import annotations

import re

from perflint.trace.julia.machine.state import Machine
from perflint.trace.julia.parsing.syntax import Form, Node, dotted_name

# A job is taken to run on the release with long-term support, or a later one of the same major.
OLDEST_RELEASE, NEXT_MAJOR = (1, 10), (2, 0)
_SYSTEMS = {
    "Sys.islinux": ("linux",),
    "Sys.isunix": ("linux", "macos"),
    "Sys.isapple": ("macos",),
    "Sys.isbsd": ("macos",),
    "Sys.iswindows": ("windows",),
}
_IS_OLDER = {"<": True, "<=": True, "≤": True, ">": False, ">=": False, "≥": False}


def holds(m: Machine, test: Node) -> bool | None:
    """None for any other test, and for one that the releases in use answer differently."""
    if test.form is Form.CALL and (systems := _SYSTEMS.get(dotted_name(test.args[0]))):
        return m.process.resources.hardware.os in systems
    if test.form is not Form.OPERATOR:
        return None
    if test.text == "!" and len(test.args) == 1:
        inner = holds(m, test.args[0])
        return None if inner is None else not inner
    if test.text not in _IS_OLDER or len(test.args) != 2:
        return None
    left, right = test.args
    for name, version, flipped in ((left, right, False), (right, left, True)):
        if dotted_name(name) == "VERSION" and (release := _release(version)):
            asks_if_older = _IS_OLDER[test.text] != flipped
            if release < OLDEST_RELEASE or release >= NEXT_MAJOR:
                return asks_if_older == (release >= NEXT_MAJOR)
    return None


def _release(node: Node) -> tuple[int, int] | None:
    text = node.args[0].value if node.form is Form.STRING and node.args else node.value
    match = re.match(r"(\d+)(?:\.(\d+))?", text) if isinstance(text, str) else None
    return (int(match[1]), int(match[2] or 0)) if match else None
