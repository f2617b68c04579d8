"""Bytes as text, however an editor saved them."""

import json


def decoded(data: bytes, eight_bit: str) -> tuple[str, str]:
    """The characters without a byte-order mark, and their codec. Raises ValueError for no text.

    Text that is no Unicode is read as `eight_bit`.
    """
    from charset_normalizer import from_bytes  # a run that reads no file never pays for it

    # Two candidates and a sample of one character leave nothing to statistics, which would take
    # some UTF-8 source for another encoding.
    candidates = [json.detect_encoding(data).removesuffix("-sig"), eight_bit]
    found = from_bytes(
        data, 1, 1, threshold=10, cp_isolation=candidates, preemptive_behaviour=False
    ).best()
    text = str(found)
    # Without a mark, only text that opens with ASCII has a reason to hold zero bytes.
    is_plain = b"\0" not in data or "\t" <= text[:1] <= "~"
    if found is None or "\0" in text or not (is_plain or found.bom):
        raise ValueError("it is a binary file")
    return text, found.encoding
