"""Runs a Makefile's recipes, for `make` on a command line or as jobs of their own."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from dataclasses import replace

from perflint.core.command import Ineffective, Setting, Why
from perflint.core.job import Group, Job, Role, walk
from perflint.core.values import Const, Value, at_least
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process, variable
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.paths import find_file, find_folder
from perflint.trace.launch.commands.words import Text, Word, count_of, outline, stretch, word
from perflint.trace.launch.launchers.generic import in_folder, run_generic
from perflint.trace.launch.make.functions import stem_of
from perflint.trace.launch.make.order import MOST_STEPS, Step, any_of, batches, steps_for
from perflint.trace.launch.make.reader import Makefile, Rule
from perflint.trace.launch.make.variables import Variable, Variables
from perflint.trace.launch.shell.interpreter import run_script
from perflint.trace.launch.shell.invocation import script_text
from perflint.trace.threads import thread_variables

MOST_TARGETS = 60
_NAMES = ("GNUmakefile", "makefile", "Makefile")
_JOBS = re.compile(r"(?<!\S)(?:-j|--jobs)[ =]?(\d+|\$\(nproc\)|(?=\s+-|\s*$))")
_UNLIMITED = Setting("-j", Const(MOST_STEPS))
_PREFIX = re.compile(r"[\s@+-]*")


def trace_makefile(call: Call, process: Process) -> None:
    """A job for each target that no other needs, if it runs the project's code."""
    path, tracing = call.span.path, process.tracing
    makefile = _read(path, (), call, process)
    targets = _targets(makefile)
    needed = {name for target in targets for name in makefile.rules[target].needs}
    patterns = [target for target in targets if "%" in target]
    needed |= {p for p in patterns if any(stem_of(p, name) for name in needed - {p})}
    before = list(tracing.jobs)
    for target in [target for target in targets if target not in needed][:MOST_TARGETS]:
        with process.submitted(Job(path, f"make {target}", call.resources)) as job:
            _make(makefile, [target], None, call, job)
    tracing.jobs[:] = (job for job in tracing.jobs if job in before or _runs_code(job))


def run_make(options: Options, call: Call, process: Process) -> None:
    if options.has("-n", "--dry-run"):
        return
    folder = options.text(*options.model.folder)
    elsewhere = bool(folder) and not find_folder(folder, call, process.tracing.files)
    call = in_folder(options, call, process)
    named = options.word("-f", "--file", "--makefile")
    names = [named] if named else [word(os.path.join(call.cwd, name)) for name in _NAMES]
    files = process.tracing.files
    found = (find_file(n, call, files) for n in names if named or files.is_file(n.outline))
    path = next((each.path for each in found if each), None)
    if path is None or elsewhere or options.open:
        run_generic(options, call, process)
        return
    process.tracing.launched.add(path)
    given = [each for each in options.rest if "=" in each.prefix]
    for entry in given:
        call = call.assigning(entry)
    makefile = _read(path, [entry.prefix.partition("=")[0] for entry in given], call, process)
    goals = [each.outline for each in options.rest if each not in given]
    goals = goals or [target for target in _targets(makefile) if "%" not in target][:1]
    jobs, groups = counts.flag_count(options, "-j", "--jobs"), process.timeline.body.groups
    if jobs and not options.text("-j", "--jobs"):
        jobs = _UNLIMITED
    before = len(groups)
    _make(makefile, goals, jobs, call, process)
    if jobs and len(groups) == before:
        run_generic(options, call, process)  # compilers, by all appearances


def _read(path: str, fixed: Iterable[str], call: Call, process: Process) -> Makefile:
    variables = Variables(inherited=set(call.env.variables))
    for name in call.env.variables:
        if given := call.variable(name):
            variables.held[name] = Variable(given.pieces, None, True, name in fixed)
    makefile = Makefile(path, variables, process.tracing.files)
    process.tracing.launched.update(makefile.paths[1:])
    return makefile


def _targets(makefile: Makefile) -> list[str]:
    return [name for name in makefile.rules if not re.fullmatch(r"\.[A-Z_]+", name)]


def _runs_code(job: Job) -> bool:
    return any(group.language for _, body in walk(job.body) for group in body.groups)


def _make(
    makefile: Makefile, goals: list[str], jobs: Setting | None, call: Call, process: Process
) -> None:
    steps = steps_for(makefile, goals)
    jobs = None if ".NOTPARALLEL" in makefile.rules else jobs or _jobs_in(makefile, call)
    if jobs is None or at_least(jobs.value) < 2:
        for batch in batches(steps) if len(steps) > MOST_TARGETS else ([step] for step in steps):
            _run(makefile, batch[0], call, process)
        return
    running: list[Group] = []
    slots, free, stage = at_least(jobs.value), 0, -1
    for batch in batches(steps):
        if not free or batch[0].stage != stage:
            while running:
                process.finish(running.pop())
            free, stage = slots, batch[0].stage
        # Files of unknown number are taken to fill the slots, if those are limited.
        fills = jobs is not _UNLIMITED and any("*" in step.target for step in batch)
        size = free if fills else min(free, len(batch))
        count = jobs if size == slots else Setting("the targets", Const(size))
        span = batch[0].rule.recipe[0].span
        running.append(Group(role=Role.WORKERS, label="make", span=span, count=count))
        _run(makefile, any_of(batch), call, process.start(running[-1]))
        free -= size
    while running:
        process.finish(running.pop())


def _jobs_in(makefile: Makefile, call: Call) -> Setting | None:
    """The `-j` of MAKEFLAGS."""
    held = makefile.variables.held.get("MAKEFLAGS")
    if held is None:
        return None
    text = makefile.variables.value("MAKEFLAGS")
    found = _JOBS.search(outline(text))
    if found is None:
        return None
    site = held.statement or call.span
    if found[1] == "$(nproc)":
        return Setting("-j", call.resources.mask_cpus(), site)
    given = Word(stretch(text, *found.span(1)), site)
    return Setting("-j", count_of(given, "-j"), site) if found[1] else _UNLIMITED


def _run(makefile: Makefile, step: Step, call: Call, process: Process) -> None:
    rule, variables = step.rule, step.variables
    if makefile.unread:
        call = call.opened_by(f"the included file {makefile.unread}")
    first, last = rule.recipe[0].span, rule.recipe[-1].span
    site = first._replace(end_line=last.end_line, end_column=last.end_column)
    call, exports = _environment(variables, call, process)
    script = (*exports, *_script(rule, variables, ".ONESHELL" in makefile.rules))
    if invocation := script_text(script, site, replace(call, span=site).running([word("sh")])):
        run_script(invocation, process)


def _environment(variables: Variables, call: Call, process: Process) -> tuple[Call, Text]:
    """The recipe's call, and the lines that export whatever only the shell can work out."""
    lines: list[Value] = []
    limits = thread_variables(process.tracing.catalogue)
    for name, held in variables.held.items():
        if held.statement is None or not (variables.is_exported(name) or name in limits):
            continue
        text = variables.value(name)
        given = Word(text, held.statement)
        if not variables.is_exported(name):
            lost = Ineffective(variable(name, given), Why.NOT_EXPORTED, held.statement)
            call = replace(call, env=replace(call.env, lost=(*call.env.lost, lost)))
        elif "$" in outline(text):
            lines += (Const(f'export {name}="'), *text, Const('"\n'))
        else:
            call = call.exporting(name, given)
    return call, tuple(lines)


def _script(rule: Rule, variables: Variables, one_shell: bool) -> Text:
    """Unless the Makefile says otherwise, each line has a shell of its own."""
    pieces: list[Value] = []
    for line in rule.recipe:
        text = variables.expand(line.text)
        spelt = outline(text)
        prefix = _PREFIX.match(spelt)
        text = stretch(text, prefix.end() if prefix else 0, len(spelt))
        if text and not outline(text).startswith("#"):
            pieces += (*text, Const("\n")) if one_shell else (Const("( "), *text, Const("\n)\n"))
    return tuple(pieces)
