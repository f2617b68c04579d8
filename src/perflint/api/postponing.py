"""Lets an editor trace the jobs nearest to an edit first, and the others one at a time."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator

from perflint.api.tasks import Outcome, Task
from perflint.core.finding import Finding


class Postponing:
    """A job that waits keeps its last outcome, less whatever marks an edited file."""

    def __init__(self) -> None:
        self.waiting: list[Hashable] = []  # since the last `begin`
        self._known: dict[Hashable, tuple[Task, Outcome]] = {}
        self._met: dict[Hashable, tuple[Task, Outcome]] = {}
        self._edited: set[str] = set()  # since no job last waited
        self._chosen: set[Hashable] = set()

    def begin(self, edited: Collection[str], preferred: Collection[str]) -> None:
        """Before each analysis. Jobs that begin in a `preferred` file are chosen before others."""
        self._known, self._met = self._met, {}
        self._edited = {*edited, *(self._edited if self.waiting else ())}
        self._chosen = set(self._nearest(preferred) if edited else self.waiting[:1])
        self.waiting = []

    def with_stand_ins(
        self, tasks: Iterable[Task], outcomes: Iterable[Outcome | None]
    ) -> list[Outcome | None]:
        """The outcomes that still hold, and None only for the tasks that should run now."""
        return [known or self._stand_in(task) for task, known in zip(tasks, outcomes, strict=True)]

    def remember(self, traced: Iterable[tuple[Task, Outcome]]) -> None:
        for task, outcome in traced:
            key = _key(task)
            if task.setup is not None:
                self._met[key] = self._known[key] if key in self.waiting else (task, outcome)

    def _stand_in(self, task: Task) -> Outcome | None:
        key = _key(task)
        if task.setup is None or key in self._chosen or key not in self._known:
            return None
        self.waiting.append(key)
        outcome = self._known[key][1]
        plans = (
            plan._replace(tallies=tuple(t for t in plan.tallies if t.span.path not in self._edited))
            for plan in outcome.plans
        )
        kept = tuple(f for f in outcome.findings if self._edited.isdisjoint(_paths(f)))
        return outcome._replace(findings=kept, plans=tuple(plans))

    def _nearest(self, preferred: Collection[str]) -> Iterator[Hashable]:
        """A job for each edited file, and one for each finding there, which would else blink."""
        chosen: list[tuple[Task, Outcome]] = []
        for path in sorted(self._edited):
            readers = [entry for entry in self._known.values() if path in entry[1].files_read()]
            readers.sort(key=lambda entry: _distance(entry[0], entry[1], path, preferred))
            chosen += readers[:1]
            for entry in readers:
                covered = {_cause(f) for _, outcome in chosen for f in outcome.findings}
                if any(path in _paths(f) and _cause(f) not in covered for f in entry[1].findings):
                    chosen.append(entry)
        roots = {task.root for task, _ in chosen}  # on each of its machines
        return (key for key, (task, _) in self._known.items() if task.root in roots)


def _distance(
    task: Task, outcome: Outcome, path: str, preferred: Collection[str]
) -> tuple[int, ...]:
    """Among equals, the job that enters most of the file and reads least besides."""
    start, entered = task.root.path, len(outcome.reached.get(path, ()))
    is_job = outcome.job_count > 0
    return not is_job, start != path, start not in preferred, -entered, len(outcome.files_read())


def _key(task: Task) -> Hashable:
    return task.root._replace(reached=()), task.setup and task.setup.hardware


def _cause(finding: Finding) -> Hashable:
    return finding.code, finding.primary.span


def _paths(finding: Finding) -> set[str]:
    return {label.span.path for label in (finding.primary, *finding.related)}
