"""Notices a program that leaves its main work to code of which nothing is known."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING

from perflint.core.events import Load, LoopKind
from perflint.core.job import Cause, Gap, Role, walk
from perflint.core.spans import Span
from perflint.models.stated import stated_names

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_HINT = (
    "describe the library in a model, with the `models` setting, or measure the job with `watch`"
)


@dataclass(slots=True)
class _Handovers:
    training: Gap | None = None  # it counts unless the program has a loop over its data
    other: Gap | None = None  # it counts only if the program was seen to do nothing


def note_library_call(vm: Interpreter, owner: str, function: str, span: Span) -> None:
    """`owner` is the dotted name of the module or type that the function belongs to."""
    names, library, words = stated_names().programs, owner.partition(".")[0], function.split("_")
    trains = words[-1] in names.verbs or (len(words) == 2 and words[0] in names.verbs)
    if not (trains or function == "main" or function in names.launchers) or vm.partial:
        return
    is_known = library in sys.stdlib_module_names or vm.tracing.catalogue.libraries(library)
    if is_known or library in names.recorders:
        return
    reason = f"it hands its work to `{function}` of {library}, a library that has no model"
    gap, noted = Gap(span, reason, _HINT, Cause.LIBRARY), vm.state(_Handovers)
    noted.training, noted.other = (gap, noted.other) if trains else (noted.training, gap)


def note_unknown_import(vm: Interpreter, span: Span) -> None:
    """Most such modules only fill a registry, but one may be the whole program."""
    gap, noted = Gap(span, "a module whose name is not known is imported"), vm.state(_Handovers)
    vm.gap(gap.span, gap.reason, cause=Cause.ASIDE)
    if vm.importer.running in ([], ["__main__"]):
        noted.other = noted.other or gap._replace(hint="name the module in the job's command line")


def finish(vm: Interpreter) -> None:
    noted, bodies = vm.state(_Handovers), [body for _, body in walk(vm.timeline.body)]
    loops = (place.loops[-1] for body in bodies for _, place in body.loops)
    feeds = any(loop.kind is LoopKind.BATCHES for loop in loops) or any(
        group.role is Role.LOADER for body in bodies for group in body.groups
    )
    # Reading files is how a program gets ready, and shows nothing of its work.
    body = vm.timeline.body
    is_idle = not body.groups and all(isinstance(event, Load) for event in body.events)
    if gap := (None if feeds else noted.training) or (noted.other if is_idle else None):
        job = vm.tracing.job
        job.gaps[:] = (each for each in job.gaps if each[:2] != gap[:2])
        job.note(gap)
