"""Where tracing begins."""

from collections.abc import Mapping, Set
from typing import Literal, NamedTuple

from perflint.core.values import Const

# A survey of a file that was named, found under a named folder, or only refers to such a file.
SurveyRole = Literal["named", "found", "context"]
# A launch file, a line of the `jobs` setting, a script, or the functions that no job reached.
TraceRole = Literal["launch", "line", "script", "unreached"]

# A module, to be compared with an earlier version of it.
RevisionRole = Literal["revised"]


class Root(NamedTuple):
    role: SurveyRole | TraceRole | RevisionRole
    path: str
    reached: tuple[int, ...] = ()  # the first lines of functions to leave out
    line: Const | None = None
    cwd: str = ""  # where the line runs
    since: str = ""  # the earlier version


class Survey(NamedTuple):
    launch: bool = False
    source: bool = False
    script: bool = False
    telling: bool = False  # its functions may hold findings of their own


class Revision(NamedTuple):
    """An edit to a module that leaves its outline as it was, but for the numbers of its lines."""

    version: str
    # For the outline and then each body, where its lines have gone. None for one that has changed.
    lines: list[dict[int, int] | None]
    written: bytes  # holds the names and strings of the bodies that have changed, in lower case
    answer: str = ""  # the fingerprint of the new text


def outermost(launched_by: Mapping[str, Set[str]]) -> set[str]:
    """The files that stand as jobs, given what each starts, sources or includes.

    A file yields to one that stands and starts it. Of files that start each other, one stands.
    """
    starters: dict[str, set[str]] = {path: set() for path in launched_by}
    for path, launched in launched_by.items():
        for other in (starters.keys() & launched) - {path}:
            starters[other].add(path)
    standing, undecided = set(), set(launched_by)
    while undecided:
        free = {path for path in undecided if undecided.isdisjoint(starters[path])}
        free = free or {min(undecided, key=lambda path: (-len(launched_by[path]), path))}
        standing |= free
        undecided -= free.union(*(launched_by[path] for path in free))
    return standing
