"""What each of the job's lines was seen to do: its memory, its threads and its pauses."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .state import Stack

    Key = tuple[Stack, str, str]  # as stacks.describe gives it

MOST_SITES = 400
MOST_LEVELS = 32
REPORTED = 5  # the sites that lead in each measure
IMPORTS: Key = ((), "", "import")
_MEASURES = ("held", "last", "gained", "threads", "gc_seconds", "cpu")


class Site:
    __slots__ = ("cpu", "gained", "gc_seconds", "last", "peak", "threads", "visits")

    def __init__(self) -> None:
        self.gained = self.last = self.peak = self.threads = self.visits = 0
        self.gc_seconds = self.cpu = 0.0


class Ledger:
    """Memory is a pile: a rise goes on top under its line's name, and a fall comes off the top."""

    def __init__(self) -> None:
        self.sites: dict[Key, Site] = {IMPORTS: Site()}
        self._pile: list[list[Any]] = []
        self._levels: list[dict[Site, int]] = []  # what each site held, at even steps of the run
        self._stride = self._until_level = 1

    def site(self, key: Key) -> Site:
        found = self.sites.get(key)
        if found is None:
            if len(self.sites) >= MOST_SITES:
                self._forget()
            if len(self.sites) >= MOST_SITES:
                key = ((), "", key[2])
            found = self.sites.setdefault(key, Site())
        return found

    def move(self, site: Site, change: int) -> None:
        pile = self._pile
        if change > 0:
            site.gained += change
            site.last += change
            site.peak = max(site.peak, site.last)
            if pile and pile[-1][0] is site:
                pile[-1][1] += change
            else:
                pile.append([site, change])
            if len(pile) > 4 * MOST_SITES:
                self._pile = [[s, s.last] for s in dict.fromkeys(entry[0] for entry in pile)]
        while change < 0 and pile:
            top = pile[-1]
            freed = min(top[1], -change)
            top[0].last -= freed
            top[1] -= freed
            change += freed
            if not top[1]:
                pile.pop()

    def note_levels(self) -> None:
        self._until_level -= 1
        if self._until_level <= 0:
            self._levels.append({site: site.last for site in self.sites.values() if site.last})
            if len(self._levels) > MOST_LEVELS:
                self._levels, self._stride = self._levels[::2], self._stride * 2
            self._until_level = self._stride

    def report(self) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = []
        for (stack, library, activity), site in list(self.sites.items()):
            levels = sorted([level[site] for level in self._levels if site in level])
            row: dict[str, Any] = {name: getattr(site, name) for name in Site.__slots__}
            # What it usually holds, once it holds anything. A passing peak is not that.
            row["held"] = levels[3 * (len(levels) - 1) // 4] if len(levels) > 1 else 0
            rows.append(dict(row, stack=stack, library=library, activity=activity))
        chosen = {id(rows[0]): rows[0]}
        for measure in _MEASURES:
            ranked = sorted([(row[measure], index) for index, row in enumerate(rows)])
            chosen.update({id(rows[i]): rows[i] for amount, i in ranked[-REPORTED:] if amount})
        return list(chosen.values())

    def _forget(self) -> None:
        """Drops the less busy half of the sites that hold nothing and started no thread."""
        idle = [k for k, s in self.sites.items() if k != IMPORTS and not (s.last or s.threads)]
        idle.sort(key=lambda key: self.sites[key].cpu)
        for key in idle[: len(idle) // 2]:
            del self.sites[key]
