"""`envsubst`, which fills a template with the exported variables."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from perflint.core.spans import Span
from perflint.core.values import Origin, Unknown, Value
from perflint.trace.launch.commands.words import Text, Word, outline, stretch, word
from perflint.trace.launch.kinds import is_workload

if TYPE_CHECKING:
    from perflint.trace.launch.shell.interpreter import Shell

_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)\}|\$([A-Za-z_]\w*)")


def envsubst(shell: Shell, operands: list[Word], span: Span) -> Text | None:
    """An operand lists the only variables to fill in."""
    if shell.stdin is None:
        return None
    template, call = shell.stdin, shell.call([*map(word, ("kubectl", "apply", "-f", "-"))], span)
    listed = {a or b for each in operands for a, b in _VARIABLE.findall(each.outline)}
    spelt, pieces, at = outline(template), list[Value](), 0
    for match in _VARIABLE.finditer(spelt):
        name = match[1] or match[2]
        if name in listed or not operands:
            site = stretch(template, match.start(), match.end())[0].origin.span
            unset = Unknown(f"{name} comes from the caller's environment", Origin(site, name))
            given = call.variable(name) or word(unset)
            pieces += (*stretch(template, at, match.start()), *given.pieces)
            at = match.end()
    filled = (*pieces, *stretch(template, at, len(spelt)))
    if not is_workload(spelt):
        return filled
    # Like a manifest in a file it is a job whether or not the script is seen to apply it.
    shell.start(span, call.reading(filled)).ends = shell.record.tick()
    return (Unknown("a manifest"),)
