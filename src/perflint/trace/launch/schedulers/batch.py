"""Batch scripts: their directives, and their submission by `sbatch`, `qsub` or `bsub`."""

from __future__ import annotations

import re

from perflint.core.command import Ineffective, Setting, Why
from perflint.core.events import IgnoredSetting
from perflint.core.job import Job
from perflint.models.launcher import launchers
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import Options, read_options
from perflint.trace.launch.commands.source import Source
from perflint.trace.launch.commands.words import joined
from perflint.trace.launch.schedulers import pbs, slots, slurm
from perflint.trace.launch.schedulers.exports import with_exports
from perflint.trace.launch.shell.interpreter import run_script
from perflint.trace.launch.shell.invocation import Invocation, script_file, script_text
from perflint.trace.launch.shell.lexer import literal_words

_DIRECTIVES = {
    "sbatch": re.compile(r"^#SBATCH[ \t]+(.*)", re.MULTILINE),
    "qsub": re.compile(r"^#(?:PBS|\$(?=[ \t]+-))[ \t]+(.*)", re.MULTILINE),
    "bsub": re.compile(r"^#BSUB[ \t]+(.*)", re.MULTILINE),
}
# Only these are known to be ignored below the first command.
_HEADER_ONLY = ("#SBATCH", "#PBS")
_COMMAND = re.compile(r"^[ \t]*([^#\s].*)", re.MULTILINE)
_SUBMITS = re.compile(r"^[^#\n]*(<<|\b(sbatch|[bq]sub)\b)", re.MULTILINE)


def scheduler_of(source: Source) -> str:
    """The command that a script's own directives are meant for, if it has any."""
    return next((name for name in _DIRECTIVES if _directives(source, name)), "")


def run_batch_script(
    invocation: Invocation, scheduler: str, given: Options | None, process: Process
) -> None:
    call = allocated(invocation.script.source, scheduler, given, invocation.call, process)
    run_script(invocation._replace(call=call), process, arguments_open=given is None)


def allocated(
    source: Source, scheduler: str, given: Options | None, call: Call, process: Process
) -> Call:
    """Give the current job what a script's directives and the command line ask for."""
    model = launchers()[scheduler]
    command = _COMMAND.search(source.text)
    options = Options(model)
    for directive in _directives(source, scheduler):
        read = read_options(literal_words(source, *directive.span(1)), model)
        is_late = command is not None and directive.start() > command.start()
        if command is None or not (is_late and directive[0].startswith(_HEADER_ONLY)):
            options.given += read.given
        elif option := read.last(*slurm.RESOURCE_OPTIONS if scheduler == "sbatch" else ("-l",)):
            span = source.span(directive.start(), directive.start() + len(directive[0].rstrip()))
            setting = Setting(option.flag, option.value.value, option.value.site or span)
            fault = Ineffective(setting, Why.BELOW_COMMAND, span, source.span(*command.span(1)))
            process.timeline.emit(IgnoredSetting(span=span, label=option.flag, ineffective=fault))
    if given:
        options.given, options.open = options.given + given.given, given.open
    allocate = {"sbatch": slurm.allocate, "qsub": pbs.allocate, "bsub": slots.allocate_lsf}
    call = allocate[scheduler](options, with_exports(options, call, process), process)
    call = slots.allocate_grid_engine(options, call)
    process.tracing.job.resources = call.resources
    return call.reading(None)


def submit(options: Options, call: Call, process: Process) -> None:
    scheduler, tracing = options.model.mechanism, process.tracing
    if wrapped := options.word("--wrap"):
        invocation = script_text(wrapped.pieces, wrapped.site or call.span, call)
    elif options.rest and (scheduler == "bsub" or options.text("-b") in ("y", "yes")):
        invocation = script_text(joined(each.pieces for each in options.rest), call.span, call)
    elif options.rest:
        invocation = script_file(call.running(options.rest), tracing.files)
    else:
        invocation = script_text(call.stdin, call.span, call) if call.stdin else None
    if invocation is None:
        process.gap(call.span, f"the script that {scheduler} submits is not in the project")
    elif invocation.path not in tracing.active:
        tracing.launched.update(filter(None, [invocation.path]))
        name = f"{scheduler} on line {call.span.line}" if not invocation.path else ""
        with process.submitted(Job(invocation.path or call.span.path, name, call.resources)) as job:
            run_batch_script(invocation, scheduler, options, job)


def _directives(source: Source, scheduler: str) -> list[re.Match[str]]:
    """Those below a here-document or a submission belong to a script that this one writes."""
    writes = _SUBMITS.search(source.text)
    end = writes.start() if writes else len(source.text)
    return list(_DIRECTIVES[scheduler].finditer(source.text, 0, end))
