"""`jq` and `yq`, as scripts use them to read one setting from a file."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from perflint.core.errors import Unreadable
from perflint.core.spans import Span
from perflint.core.values import Const
from perflint.trace.config.nodes import value_at
from perflint.trace.config.read import read_documents
from perflint.trace.launch.commands.paths import find_file
from perflint.trace.launch.commands.words import Text, Word

if TYPE_CHECKING:
    from perflint.trace.launch.shell.interpreter import Shell

_KEYS = re.compile(r"(\.\w+)+")


def setting_in_file(shell: Shell, operands: list[Word], span: Span) -> Text | None:
    """The whole number at a plain path such as `.loader.workers`."""
    if operands and operands[0].text in ("e", "eval"):
        operands = operands[1:]
    if len(operands) != 2 or not _KEYS.fullmatch(keys := operands[0].text or ""):
        return None
    found = find_file(operands[1], shell.here(span), shell.files)
    try:
        documents = read_documents(found.path, shell.files) if found else None
    except Unreadable:
        return None
    value = value_at(documents[0], *keys[1:].split(".")) if documents else None
    if not isinstance(value, Const) or type(value.value) is not int:
        return None
    return (Const(str(value.value), value.origin), Const("\n"))
