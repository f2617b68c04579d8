"""`mount`, with which a privileged container can resize its own /dev/shm."""

import re

from perflint.core.resources import Limit
from perflint.core.spans import Span
from perflint.core.values import Basis, Const
from perflint.trace.launch.commands.call import Call
from perflint.trace.launch.commands.devices import memory_bytes
from perflint.trace.launch.commands.words import Word


def after_mount(words: list[Word], call: Call, span: Span) -> Call:
    """What later commands inherit. A size that cannot be read is not known to be too small."""
    spelt = [each.outline.rstrip("/") for each in words]
    if "mount" not in spelt or "/dev/shm" not in spelt:
        return call
    given = re.search(r"\bsize=(\d+[kmgt]?)(?=[, ]|$)", " ".join(spelt), re.I)
    size = memory_bytes(Const(given[1])) if given else None
    return call.limited(shm=Limit(size, "mount", span, Basis.EXPLICIT, remedy="size={n}"))


def is_remounted(call: Call) -> bool:
    return call.resources.shm is not None and call.resources.shm.label == "mount"
