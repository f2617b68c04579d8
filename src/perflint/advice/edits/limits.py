"""Adds the limit that a native pool lacks, as near to its processes as the code allows."""

import re
from collections.abc import Iterator

from perflint.advice.edits.amount import Amount, spellings
from perflint.advice.edits.counts import added_argument, quoted
from perflint.advice.edits.launchers import with_variable
from perflint.advice.edits.option import Option, guarded, option
from perflint.advice.edits.python_module import PythonModule, python_module
from perflint.advice.edits.source import Language, end_of, language_of, source_of, start_of
from perflint.checks.knobs import Knob
from perflint.checks.overlap import group_of
from perflint.checks.process import Process
from perflint.core.events import Remedy
from perflint.core.finding import Guard
from perflint.core.job import Role
from perflint.core.spans import Span
from perflint.project.files import Files


def added_limit(knob: Knob, amount: Amount, files: Files) -> Iterator[Option]:
    assert knob.pool is not None and knob.work is not None
    remedy, process = knob.pool.remedy, knob.process
    groups = [group_of(above) for above in process.lineage()[1:]]
    launches = [group.span for group in groups if not language_of(group.span.path).is_code]
    outside = [
        found
        for span in dict.fromkeys([*launches[:1], *launches[-1:]])
        if remedy.variable
        for found in with_variable(span, remedy.variable, amount, files)
    ]
    inside = [
        *_by_argument(knob, amount, files),
        *_by_call(knob, amount, files),
        *_in_julia(knob.work.span.path, process, remedy, amount, files),
        *variable_at_top(_program(process), remedy.variable, amount, files),
    ]
    # The limit belongs with whatever decides how many processes share the CPUs.
    starter = process.multiplier().group
    decided_in_code = starter is not None and starter.span not in launches
    yield from [*inside, *outside] if decided_in_code else [*outside, *inside]


def variable_at_top(path: str, name: str, amount: Amount, files: Files) -> Iterator[Option]:
    module = python_module(path, files) if name else None
    first = module.first_library_import() if module else None
    if module is not None and first is not None:
        for spelling in spellings(amount, module.source):
            line = f'os.environ["{name}"] = {quoted(spelling.text)}'
            edit = module.source.above(first, *spelling.above, line)
            made = option(module.needing("import os", first), edit, spelling.trusted, name)
            yield from guarded(made, Guard("variable", name, start_of(first)))


def _program(process: Process) -> str:
    groups = (above.group for above in reversed(process.lineage()))
    return next((group.program for group in groups if group and group.program), process.job.entry)


def _by_argument(knob: Knob, amount: Amount, files: Files) -> Iterator[Option]:
    pool = knob.pool
    if pool is not None and pool.remedy.argument and pool.loaded_at is not None:
        yield from added_argument(pool.loaded_at, pool.remedy.argument, amount, files)


def _by_call(knob: Knob, amount: Amount, files: Files) -> Iterator[Option]:
    """At the start of each process, or else after the import. It never adds a dependency."""
    assert knob.pool is not None and knob.work is not None
    remedy, group = knob.pool.remedy, knob.process.group
    if not remedy.call or not remedy.imports.startswith("import "):
        return
    package = remedy.imports.removeprefix("import ").split()[0].partition(".")[0]
    paths = dict.fromkeys([knob.work.span.path, _program(knob.process)])
    modules = [module for path in paths if (module := python_module(path, files))]
    if not any(module.end_of_imports(package) for module in modules):
        return
    entry = group.entry if group and group.role is not Role.THREADS else None
    if entry is not None and (module := python_module(entry.path, files)):
        yield from _call(module, entry, False, remedy, amount)
    for module in modules:
        if last := module.end_of_imports(package):
            yield from _call(module, last, True, remedy, amount)


def _call(
    module: PythonModule, place: Span, below: bool, remedy: Remedy, amount: Amount
) -> Iterator[Option]:
    name, call, source = remedy.imports.removeprefix("import "), remedy.call, module.source
    before = end_of(place) if below else place
    bound = module.name_of(name, before)
    if bound is not None and call.startswith(name + "."):
        call = bound + call.removeprefix(name)
    library = () if bound else module.needing(remedy.imports, before)
    for spelling in spellings(amount, source):
        standard = module.needing(spelling.imports, before)
        lines = (*spelling.above, call.format(n=spelling.text))
        edit = (
            source.below(place, "\n".join(["", *lines])) if below else source.above(place, *lines)
        )
        needed = None if library is None or standard is None else (*standard, *library)
        yield from option(needed, edit, spelling.trusted, remedy.call.partition("(")[0])


def _in_julia(
    path: str, process: Process, remedy: Remedy, amount: Amount, files: Files
) -> Iterator[Option]:
    package = remedy.imports.removeprefix("using ")
    if not remedy.call or package == remedy.imports:
        return
    for candidate in dict.fromkeys([_program(process), path]):
        source = source_of(candidate, files) if language_of(candidate) is Language.JULIA else None
        pattern = rf"(?m)^[ \t]*(@everywhere +)?using .*\b{re.escape(package)}\b[^:,\n]*(,.*\w)?$"
        if source is not None and (match := re.search(pattern, source.text)):
            line = source.line_span(source.lines.place(match.start())[0])
            prefix = (match[1] or "") if process.role is Role.WORKERS else ""
            for spelling in spellings(amount, source):
                lines = (*spelling.above, prefix + remedy.call.format(n=spelling.text))
                edit = source.below(line, "\n".join(lines))
                yield from option((), edit, spelling.trusted, remedy.call.partition("(")[0])
