"""The preconditions that concern other files, and so are checked for every job that reads one."""

import os
import re
from collections.abc import Iterable

from perflint.advice.edits.source import Language, language_of
from perflint.advice.safety.count_uses import check_count
from perflint.advice.safety.gradients import KEEP_THE_GRAPH
from perflint.advice.safety.objection import Objection
from perflint.advice.safety.variables import check_named_once, check_unread, mentioning, occurrences
from perflint.core.finding import Guard
from perflint.core.spans import Span
from perflint.project.files import Files


def objection_to(guards: Iterable[Guard], paths: Iterable[str], files: Files) -> Objection | None:
    """The first reason against a fix in these files, which are all that some jobs read."""
    read = list(paths)
    try:
        for kind, name, place, sites in guards:
            if kind == "count":
                check_count(place, name, sites, read, files)
            elif kind == "renamed":
                check_named_once(name, place, read, files)
            elif kind == "private":
                _check_private(name, place, read, files)
            else:
                check_unread(name, place, read, files, moves=kind == "moved")
    except Objection as objection:
        return objection
    return None


def _check_private(name: str, place: Span, paths: list[str], files: Files) -> None:
    """No other file may import a name from the module at a place, or take it from the module."""
    folder, module = os.path.split(os.path.splitext(place.path)[0])
    module = re.escape(os.path.basename(folder) if module == "__init__" else module)
    others = [p for p in paths if p != place.path and language_of(p) is Language.PYTHON]
    for source in mentioning(name, others, files):
        if re.search(rf"(?:\b(?:import|from)|%run)\b.*\b{module}\b", source.text):
            for span, _ in occurrences(re.compile(rf"\b{re.escape(name)}\b"), source):
                raise Objection(f"`{name}` may also be trained on", span, KEEP_THE_GRAPH)
