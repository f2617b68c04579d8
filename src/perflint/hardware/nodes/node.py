"""What every reader of a node's description gives."""

from typing import NamedTuple


class Node(NamedTuple):
    name: str
    profile: dict[str, object]  # with the keys of a hardware profile
    notes: tuple[str, ...] = ()  # what the description left open


def whole(key: str, value: object) -> int:
    """Raises ValueError with the cause."""
    if value is None:
        raise ValueError(f"`{key}` is missing")
    if not (text := str(value).strip()).isascii() or not text.isdecimal():
        raise ValueError(f"`{key}` is not a whole number")
    return int(text)
