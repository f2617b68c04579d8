"""State with a type and an owner: whoever defines a class is its owner."""

from __future__ import annotations

from typing import Any, TypeVar

State = TypeVar("State")


class States(dict[type, Any]):
    """One instance of each class, made when it is first asked for.

    Nothing here is undone after a branch. What must be undone lives in the Store.
    """

    def __missing__(self, kind: type) -> object:
        made = self[kind] = kind()
        return made
