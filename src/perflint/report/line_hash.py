"""The fingerprint by which GitHub's code scanning follows an alert from one upload to the next.

GitHub's upload action fills it in, and warns of any other value. Its REST API fills in nothing.
"""

import struct
from functools import reduce
from itertools import accumulate

from perflint.core.spans import Span
from perflint.report.sources import Sources

_WINDOW = 100  # UTF-16 units from the start of the line, without spaces and tabs
_BASE = 37
_END = "\uffff"


def line_hash(span: Span, sources: Sources) -> str | None:
    """None if the hashed text holds a secret, as a short one could be worked out from the hash."""
    text = sources.text(span.path).replace(" ", "").replace("\t", "")
    lines = text.split("\n")
    if not text or span.line > len(lines):
        return None
    padded = text + _END + "\0" * _WINDOW
    starts = accumulate((len(line) + 1 for line in lines[: span.line - 1]), initial=0)
    windows = [padded[start : start + _WINDOW] for start in starts]
    last = span.line + windows[-1][:-1].count("\n")
    if any(sources.hidden_as_stored(span.path, line) for line in range(span.line, last + 1)):
        return None
    units = struct.unpack_from(f"<{_WINDOW}H", windows[-1].encode("utf-16-le", "surrogatepass"))
    value = reduce(lambda total, unit: (total * _BASE + unit) % 2**64, units)
    return f"{value:x}:{windows.count(windows[-1])}"
