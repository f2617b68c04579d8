"""The cache of outcomes. One is used again only if the project still gives the same answers."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from perflint.api import records
from perflint.api.tasks import Outcome, Setup, Task
from perflint.project.files import Files, Question
from perflint.trace.roots import Revision, Survey

MOST_UNUSED_ENTRIES = 20_000  # kept for other paths, branches' settings and hardware
_Answer = tuple[Question, str]  # with the answer's fingerprint


class Results:
    """A project's entries share one blob, and one table of answers, as most of those recur.

    `check` and `plan` share their entries, each of which holds its plans as text.
    """

    def __init__(self, files: Files) -> None:
        self._files = files
        # Messages spell paths as seen from the working directory.
        self._blob_key = ascii(("results", files.root, os.getcwd()))
        self._recent: dict[str, Outcome] = {}
        self._new: dict[str, Outcome] = {}
        self._used: set[str] = set()
        self._setups: dict[int, tuple[Setup | None, str]] = {}

    def get(self, task: Task) -> Outcome | None:
        for key, outcome in self._candidates(task):
            if not self._files.changed(outcome.answers):
                self._used.add(key)
                return self._as_asked(task, outcome)
        return None

    def outdated(self, task: Task) -> tuple[Outcome, dict[str, str]] | None:
        """An outcome that may outlive some edits, with the edited modules' versions in it."""
        for _, outcome in self._candidates(task):
            changed = self._files.changed(outcome.answers)
            # Whole jobs, and plans that could not be stored, cannot be moved.
            is_plain = not outcome.jobs and (outcome.stored_plans is not None or not outcome.plans)
            if is_plain and all(topic == "code" for topic, _ in changed):
                from perflint.api.revising import parts_of

                parts = parts_of(outcome)
                return outcome, {path: parts[path][0] for _, path in changed}
        return None

    def revise(
        self, task: Task, outcome: Outcome, revisions: Mapping[str, Revision]
    ) -> Outcome | None:
        """None if the task must be done again after all."""
        from perflint.api.revising import revised

        moved = revised(outcome, revisions)
        if moved is None:
            return None
        answers = {("code", path): revision.answer for path, revision in revisions.items()}
        moved = moved._replace(answers={**moved.answers, **answers})
        self.put(task, moved)
        return self._as_asked(task, moved)

    def put(self, task: Task, outcome: Outcome) -> None:
        is_shared = not task.extra or outcome.stored_plans is not None
        key = self._key(task, "" if is_shared else task.extra)
        self._recent[key] = outcome
        if outcome.lasting and is_shared and not self._files.overlay:
            self._new[key] = outcome

    def save(self) -> None:
        """Of two runs that save at once the later wins, and the other's entries are misses."""
        if not self._new or not self._files.blobs.enabled:
            return
        old_answers, old_entries = self._stored
        numbers: dict[_Answer, int] = {}
        unused = [key for key in old_entries if key not in self._used and key not in self._new]
        used = (self._used & old_entries.keys()) - self._new.keys()
        entries = {}
        for key in [*unused[-MOST_UNUSED_ENTRIES:], *used]:
            asked, *rest = old_entries[key]
            entries[key] = [
                [numbers.setdefault(old_answers[n], len(numbers)) for n in asked],
                *rest,
            ]
        for key, outcome in self._new.items():
            asked = [numbers.setdefault(answer, len(numbers)) for answer in outcome.answers.items()]
            entries[key] = [asked, *_dump(outcome)]
        table = [(*question, answer) for question, answer in numbers]
        document = json.dumps([table, entries], separators=(",", ":"))
        self._files.blobs.put(self._blob_key, document.encode())
        self._files.blobs.prune()

    def _candidates(self, task: Task) -> Iterator[tuple[str, Outcome]]:
        if task.extra and (own := self._key(task, task.extra)) in self._recent:
            yield own, self._recent[own]
        if task.extra != "jobs":
            key = self._key(task, "")
            for find in (self._recent.get, self._load):
                outcome = find(key)
                if outcome is not None and (not task.extra or outcome.stored_plans is not None):
                    yield key, outcome

    @staticmethod
    def _as_asked(task: Task, outcome: Outcome) -> Outcome:
        if task.extra == "plans" and outcome.stored_plans and not outcome.plans:
            return outcome._replace(plans=records.decode(json.loads(outcome.stored_plans)))
        return outcome

    @cached_property
    def _stored(self) -> tuple[list[_Answer], dict[str, list[Any]]]:
        blob = self._files.blobs.get(self._blob_key)
        if blob is None:
            return [], {}
        answers, entries = json.loads(blob)
        return [((topic, subject), answer) for topic, subject, answer in answers], entries

    def _load(self, key: str) -> Outcome | None:
        answers, entries = self._stored
        if key not in entries:
            return None
        asked, skipped, survey, found, job_count, launched, reached, parts, plans = entries[key]
        findings, incomplete = records.decode(found) if found else ((), ())
        return Outcome(
            dict(map(answers.__getitem__, asked)),
            skipped,
            Survey(*survey),
            findings,
            job_count,
            frozenset(launched),
            reached,
            incomplete,
            parts=parts,
            stored_plans=plans,
        )

    def _key(self, task: Task, extra: str) -> str:
        if id(task.setup) not in self._setups:  # spelling one out is slow, and there are few
            self._setups[id(task.setup)] = (task.setup, ascii(task.setup))
        spelt = ascii((*task.root, extra)) + self._setups[id(task.setup)][1]
        return hashlib.sha256(spelt.encode()).hexdigest()[:32]


def _dump(outcome: Outcome) -> list[Any]:
    found = (outcome.findings, outcome.incomplete)
    return [
        outcome.skipped,
        outcome.survey,
        records.encode(found) if any(found) else None,
        outcome.job_count,
        sorted(outcome.launched),
        outcome.reached,
        outcome.parts,
        outcome.stored_plans,
    ]
