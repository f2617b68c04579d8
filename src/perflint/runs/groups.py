"""A run's processes as a tree of groups: the ranks of a launcher, the workers of a pool."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from perflint.core.units import plural
from perflint.runs.record import Count, Inside, Process, Run, Stack

MOST_LEVELS = 12
_NOUNS = {
    "ranks": ("rank", "ranks"),
    "workers": ("worker", "workers"),
    "loader": ("loader worker", "loader workers"),
}


@dataclass(eq=False)
class Group:
    """Processes that were started alike, by the members of one group."""

    members: list[Process]
    parent: Group | None = None
    children: list[Group] = field(default_factory=list)

    @property
    def role(self) -> str:
        return self.members[0].role

    @property
    def label(self) -> str:
        return self.members[0].label or self.members[0].name

    @property
    def stack(self) -> Stack:
        return self.members[0].stack

    @property
    def insides(self) -> list[Inside]:
        return [member.inside for member in self.members if member.inside]

    @property
    def program(self) -> str:
        return next((inside.program for inside in self.insides if inside.program), "")

    @property
    def copies(self) -> int:
        """The most that were alive at once on the node."""
        return at_once(self.members)

    @property
    def size(self) -> int:
        """The most that one process had alive at once."""
        by_parent: dict[int | None, list[Process]] = {}
        for member in self.members:
            by_parent.setdefault(member.parent, []).append(member)
        return max(map(at_once, by_parent.values()))

    def counted(self, count: int) -> str:
        return plural(count, *_NOUNS.get(self.role, ("process", "processes")))

    @property
    def each(self) -> str:
        """The subject of a sentence about what every member does."""
        return f"each of {self.counted(self.copies)}" if self.copies > 1 else "the process"

    def counts(self, *kinds: str) -> list[Count]:
        return [count for inside in self.insides for count in inside.counts if count.kind in kinds]

    def lineage(self) -> list[Group]:
        return [*self.parent.lineage(), self] if self.parent else [self]

    def walk(self) -> Iterator[Group]:
        yield self
        for child in self.children:
            yield from child.walk()


def at_once(processes: list[Process]) -> int:
    changes = sorted([(p.started, False) for p in processes] + [(p.ended, True) for p in processes])
    return max(accumulate(-1 if ends else 1 for _, ends in changes), default=0)


def tree(run: Run) -> list[Group]:
    """The outermost groups."""
    top: list[Group] = []
    group_of: dict[int | None, Group] = {}
    alike: dict[object, Group] = {}
    for process in _parents_first(run.processes):
        parent = group_of.get(process.parent)
        if parent is not None and len(parent.lineage()) > MOST_LEVELS:
            parent = parent.parent
        key = (parent, process.role, process.label or process.name, tuple(process.stack[:1]))
        if key not in alike:
            alike[key] = Group([], parent)
            (parent.children if parent else top).append(alike[key])
        alike[key].members.append(process)
        group_of[process.id] = alike[key]
    return top


def all_groups(run: Run) -> list[Group]:
    return [group for top in tree(run) for group in top.walk()]


def _parents_first(processes: list[Process]) -> list[Process]:
    return sorted(processes, key=lambda process: process.id)
