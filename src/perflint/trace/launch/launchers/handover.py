"""Commands that are handed to another user or host, and the variables that they lose on the way."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace

from perflint.core.command import Environment, Ineffective, Why
from perflint.core.job import Job
from perflint.core.resources import Resources
from perflint.core.values import Basis
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.words import Word, joined, word
from perflint.trace.launch.launchers.generic import in_folder
from perflint.trace.threads import thread_variables


def cleared(call: Call, process: Process, kept: Collection[str] = (), file: str = "") -> Call:
    """A call with a fresh environment, which remembers the thread limits that it lost."""
    variables, limits = call.env.variables, thread_variables(process.tracing.catalogue)
    lost = tuple(
        Ineffective(setting, Why.CLEARED, setting.site, call.span, kept_in=file)
        for name, setting in variables.items()
        if name in limits and name not in kept
        if setting.site and setting.value.origin.basis is not Basis.DEFAULT
    )
    remaining = {name: variables[name] for name in kept if name in variables}
    opened_by = call.env.opened_by if kept else ""
    return replace(call, env=Environment(remaining, call.env.lost + lost, opened_by))


def with_assignments(call: Call, words: list[Word]) -> Call:
    """Run a command that may start with `NAME=value` words."""
    while words and re.match(r"\w+=", words[0].prefix):
        call, words = call.assigning(words[0]), words[1:]
    return call.running(words)


def run_sudo(options: Options, call: Call, process: Process) -> None:
    names = _names(options, "--preserve-env")
    keeps_all = options.has("-E") or "" in names
    if options.open or any("\0" in name for name in names):
        call = call.without(*call.env.variables).opened_by("unread options of `sudo`")
    elif not keeps_all:
        call = cleared(call, process, names)
    call = with_assignments(in_folder(options, call, process), options.rest)
    process.run(call if call.words or not call.stdin else call.running([word("sh")]))


def run_su(options: Options, call: Call, process: Process) -> None:
    """Only a login shell starts afresh."""
    if options.has("-l", "--login") or any(each.text == "-" for each in options.rest[:1]):
        call = cleared(call, process, _names(options, "-w", "--whitelist-environment"))
    if line := options.word("-c", "--command", "--session-command"):
        process.run(call.running([word("sh"), word("-c"), line]))
    elif options.has("-u", "--user"):
        process.run(call.running(options.rest))
    elif call.stdin:
        process.run(call.running([word("sh")]))


def run_ssh(options: Options, call: Call, process: Process) -> None:
    """The far host's work is a job of its own, which inherits no variable and no limit."""
    if not options.operands or not (options.rest or call.stdin):
        return
    line = Word(joined(each.pieces for each in options.rest), call.span)
    resources = Resources(call.resources.hardware)
    remote = replace(cleared(call, process), resources=resources)
    shell = [word("sh"), word("-c"), line] if options.rest else [word("sh")]
    job = Job(call.span.path, f"ssh on line {call.span.line}", resources)
    with process.submitted(job) as far:
        far.run(remote.running(shell))
    if not (job.body.groups or job.body.events):
        process.tracing.jobs.remove(job)


def _names(options: Options, *flags: str) -> list[str]:
    return [name for option in options.every(*flags) for name in option.value.outline.split(",")]
