"""Keeps the ways of changing a count whose preconditions hold in the job's own files."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from perflint.advice.edits.option import Option
from perflint.advice.edits.source import Language, language_of
from perflint.advice.safety.guards import objection_to
from perflint.advice.safety.names import names_of
from perflint.advice.safety.objection import Objection
from perflint.checks.knobs import Knob
from perflint.checks.overlap import group_of
from perflint.core.events import Edit
from perflint.core.job import Role
from perflint.project.files import Files
from perflint.trace.python.parsing import syntax

_BUILT_IN = re.compile(r"(?<![\w.])(min|max|len|str)\(")
_MODULE = re.compile(r"(?<![\w.])(os)\.|^\s*(\w+)\.[\w.]+\(", re.MULTILINE)
_ONLY_HERE = "the count rests on this machine; name the one that runs the job with --hardware"


class Screened(NamedTuple):
    options: tuple[Option, ...]  # the safe ones first
    withheld: str
    objection: Objection | None  # to the first that another use of the value rules out


def screened(options: Iterable[Option], files: Files) -> Screened:
    kept, objections, reasons = [], [], []
    paths = files.files_read()
    for option in dict.fromkeys(options):
        if objection := objection_to(option.guards, paths, files):
            objections.append(objection)
        elif name := next(filter(None, (_shadowed(edit, files) for edit in option.edits)), ""):
            reasons.append(f"`{name}` means something else in this file")
        else:
            kept.append(option)
    reasons = [*map(str, objections), *reasons, *([_ONLY_HERE] if kept else [])]
    withheld = "" if any(option.trusted for option in kept) else "".join(reasons[:1])
    kept.sort(key=lambda option: not option.safe)
    return Screened(tuple(kept), withheld, next(iter(objections), None))


def why_kept(size: Knob, files: Files) -> str:
    """Why no fix may lower the number of a group's members. Empty for a pool that serves tasks."""
    if size.pool is not None:
        return ""
    group = group_of(size.process)
    if group.role is Role.RANKS:
        return "the number of ranks decides how the data is split and how large a batch is"
    if group.defines_work:
        return "each of them does a part of the work, so fewer would do less of it"
    if group.role is Role.COMMAND and language_of(group.span.path) is Language.DATA:
        return "each replica may do a part of the work"
    if group.role is not Role.LOADER and files.mentions(group.span.path, "Barrier("):
        return "the workers may wait for each other at a barrier"
    return ""


def _shadowed(edit: Edit, files: Files) -> str:
    """A name in new Python text that is not the built-in or the module there."""
    built_in = _BUILT_IN.findall(edit.text)
    modules = [first or second for first, second in _MODULE.findall(edit.text)]
    is_python = language_of(edit.span.path) is Language.PYTHON
    names = names_of(edit.span.path, files) if is_python and (built_in or modules) else None
    if names is None:
        return ""
    place = names.innermost(edit.span) or names.block[0]
    for name in built_in:
        takes_all = name in ("min", "max") and names.variable("*", place).bindings
        if takes_all or names.variable(name, place).bindings:
            return str(name)
    for name in modules:
        variable = names.variable(name, place)
        binders = (binding.node for binding in variable.bindings)
        is_import = all(isinstance(binder, syntax.Import) for binder in binders)
        if variable.scope is not None or not is_import:
            return str(name)
    return ""
