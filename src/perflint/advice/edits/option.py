"""One way to carry out a piece of advice."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from perflint.core.events import Edit
from perflint.core.finding import Guard


class Option(NamedTuple):
    edits: tuple[Edit, ...]  # the one that matters most comes last
    trusted: bool = True  # False if it writes a number that only the machine at hand supports
    safe: bool = False
    setting: str = ""  # what it sets, where that differs between options
    summary: str = ""  # what it does, where the new text does not say so
    guards: tuple[Guard, ...] = ()  # what must hold of the files of every job that it reaches

    def describe(self) -> str:
        lines = [line.strip() for line in self.edits[-1].text.split("\n")]
        text = " ".join(line for line in lines if line and not line.startswith("#"))
        return self.summary or f"write `{text.removeprefix(', ')}`"


def option(
    needed: Iterable[Edit] | None, edit: Edit | None, trusted: bool = True, setting: str = ""
) -> Iterator[Option]:
    """An edit with those that it needs, or nothing if any of them cannot be made."""
    if needed is not None and edit is not None:
        yield Option((*needed, edit), trusted, setting=setting)


def guarded(options: Iterable[Option], *guards: Guard) -> Iterator[Option]:
    return (found._replace(guards=(*found.guards, *guards)) for found in options)


def joined(parts: Sequence[Option]) -> Option:
    return Option(
        edits=tuple(dict.fromkeys(edit for part in parts for edit in part.edits)),
        trusted=all(part.trusted for part in parts),
        safe=all(part.safe for part in parts),
        summary=", and ".join(dict.fromkeys(part.describe() for part in parts)),
        guards=tuple(dict.fromkeys(guard for part in parts for guard in part.guards)),
    )


def together(parts: Sequence[Sequence[Option]]) -> Iterator[Option]:
    """Every part's best option at once, then every part's next best, and so on."""
    for choice in range(max(map(len, parts), default=0) if all(parts) else 0):
        yield joined([options[min(choice, len(options) - 1)] for options in parts])
