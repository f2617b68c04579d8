"""The cache of outcomes. One is used again only if the project still gives the same answers."""

from __future__ import annotations

import hashlib
import json
import os
from functools import cached_property
from typing import Any

from perflint.api.codec import finding_from_json, finding_to_json, incomplete_from_json
from perflint.api.tasks import Outcome, Setup, Task
from perflint.project.files import Files
from perflint.trace.roots import Survey

MOST_UNUSED_ENTRIES = 20_000  # kept for other paths, branches' settings and hardware
_Answer = tuple[str, str, str]  # a question's topic and subject, and the answer's fingerprint


class Results:
    """A project's entries share one blob, and one table of answers, as most of those recur."""

    def __init__(self, files: Files) -> None:
        self._files = files
        # Messages spell paths as seen from the working directory.
        self._blob_key = ascii(("results", files.root, os.getcwd()))
        self._recent: dict[str, Outcome] = {}
        self._new: dict[str, Outcome] = {}
        self._used: set[str] = set()
        self._setups: dict[int, tuple[Setup | None, str]] = {}

    def get(self, task: Task) -> Outcome | None:
        key = self._key(task)
        recent = self._recent.get(key)
        if recent is not None and self._holds(recent):
            return recent
        stored = None if task.extra else self._load(key)
        if stored is not None and self._holds(stored):
            self._used.add(key)
            return stored
        return None

    def put(self, task: Task, outcome: Outcome) -> None:
        key = self._key(task)
        self._recent[key] = outcome
        if outcome.lasting and not task.extra and not self._files.overlay:
            self._new[key] = outcome

    def save(self) -> None:
        """Of two runs that save at once the later wins, and the other's entries are misses."""
        if not self._new or not self._files.blobs.enabled:
            return
        old_answers, old_entries = self._stored
        numbers: dict[_Answer, int] = {}
        unused = [key for key in old_entries if key not in self._used and key not in self._new]
        entries = {}
        for key in [*unused[-MOST_UNUSED_ENTRIES:], *self._used - self._new.keys()]:
            asked, *rest = old_entries[key]
            entries[key] = [
                [numbers.setdefault(old_answers[n], len(numbers)) for n in asked],
                *rest,
            ]
        for key, outcome in self._new.items():
            answers = ((*question, answer) for question, answer in outcome.answers.items())
            entries[key] = [[numbers.setdefault(a, len(numbers)) for a in answers], *_dump(outcome)]
        document = json.dumps([list(numbers), entries], separators=(",", ":"))
        self._files.blobs.put(self._blob_key, document.encode())
        self._files.blobs.prune()

    @cached_property
    def _stored(self) -> tuple[list[_Answer], dict[str, list[Any]]]:
        blob = self._files.blobs.get(self._blob_key)
        if blob is None:
            return [], {}
        answers, entries = json.loads(blob)
        return [tuple(answer) for answer in answers], entries

    def _load(self, key: str) -> Outcome | None:
        answers, entries = self._stored
        if key not in entries:
            return None
        asked, skipped, survey, findings, job_count, launched, reached, incomplete = entries[key]
        return Outcome(
            {answers[number][:2]: answers[number][2] for number in asked},
            skipped,
            Survey(*survey),
            tuple(map(finding_from_json, findings)),
            job_count,
            frozenset(launched),
            reached,
            tuple(map(incomplete_from_json, incomplete)),
        )

    def _holds(self, outcome: Outcome) -> bool:
        fingerprint = self._files.fingerprint
        return all(fingerprint(question) == answer for question, answer in outcome.answers.items())

    def _key(self, task: Task) -> str:
        if id(task.setup) not in self._setups:  # spelling one out is slow, and there are few
            self._setups[id(task.setup)] = (task.setup, ascii(task.setup))
        spelt = ascii((task.root, task.extra)) + self._setups[id(task.setup)][1]
        return hashlib.sha256(spelt.encode()).hexdigest()[:32]


def _dump(outcome: Outcome) -> list[Any]:
    findings = list(map(finding_to_json, outcome.findings))
    launched = sorted(outcome.launched)
    traced = [findings, outcome.job_count, launched, outcome.reached, outcome.incomplete]
    return [outcome.skipped, outcome.survey, *traced]
