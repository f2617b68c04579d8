"""Traces launch scripts, manifests and command lines into jobs.

A run may only ask which files are launch files, so the tracers are imported on first use.
"""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from perflint.core.command import Command, Environment
from perflint.core.job import Job, walk
from perflint.core.resources import Resources
from perflint.core.spans import Span
from perflint.core.values import Const, Value
from perflint.trace.ambient import ambient_environment
from perflint.trace.launch.kinds import LaunchKind, launch_kind

if TYPE_CHECKING:
    from perflint.project.files import Files
    from perflint.trace.context import Tracing
    from perflint.trace.launch.commands.call import Call, Process
    from perflint.trace.timeline import Timeline


def is_launch_file(path: str, files: Files) -> bool:
    return launch_kind(path, files) is not None


def run_command(command: Command, timeline: Timeline, tracing: Tracing) -> None:
    """Trace any program into the timeline of the process that runs it."""
    call, process = _enter(command, timeline, tracing)
    if process.group:
        process.run(call)
    else:
        process.spawn(call)


def run_shell(source: Value, command: Command, timeline: Timeline, tracing: Tracing) -> None:
    """Trace shell text that another file holds, at the place that its origin gives."""
    from perflint.trace.launch.commands.source import located
    from perflint.trace.launch.commands.words import word
    from perflint.trace.launch.shell.interpreter import run_script
    from perflint.trace.launch.shell.invocation import script_text

    call, process = _enter(command, timeline, tracing)
    site = source.origin.span or call.span
    invocation = script_text(located(source, tracing.files), site, call.running([word("sh")]))
    if invocation and isinstance(source, Const):
        run_script(invocation, process)
    else:
        process.gap(site, "the shell command cannot be read")


def trace_job_line(line: Const, cwd: str, tracing: Tracing) -> None:
    """Begin the job of one entry of the `jobs` setting."""
    site, before = line.origin.span or _top(cwd), len(tracing.jobs)
    job = Job(site.path, str(line.value), Resources(tracing.hardware))
    command = Command((), Environment(), cwd, job.resources, site)
    run_shell(line, command, tracing.begin(job), tracing)
    if len(tracing.jobs) > before + 1 and not job.body.groups:
        tracing.jobs.remove(job)  # it only submitted others
    elif not job.body.groups:
        reason = job.gaps[0].reason if job.gaps else "it starts no program of the project"
        tracing.files.skip(site.path, f"the job `{line.value}` is not checked: {reason}")


def trace_root(path: str, tracing: Tracing) -> None:
    """Begin the jobs that a script or manifest starts when it is run as it stands."""
    from perflint.trace.launch.roots import TRACERS, matters

    kind, before = launch_kind(path, tracing.files), len(tracing.jobs)
    if kind is None:
        return
    job = Job(path, "", Resources(tracing.hardware))
    in_a_shell = kind in (LaunchKind.SHELL, LaunchKind.MAKEFILE)
    env = ambient_environment(tracing.files) if in_a_shell else Environment()
    command = Command((Const(path),), env, os.path.dirname(path), job.resources, _top(path))
    TRACERS[kind](*_enter(command, tracing.begin(job), tracing))
    if kind is not LaunchKind.BATCH_PYTHON:
        tracing.launched.discard(path)  # a script that resubmits itself is still a root
    tracing.jobs[before:] = filter(matters, tracing.jobs[before:])


def _enter(command: Command, timeline: Timeline, tracing: Tracing) -> tuple[Call, Process]:
    from perflint.trace.launch.commands.call import Call, Process
    from perflint.trace.launch.dispatch import dispatch

    enclosing = (groups for groups, body in walk(tracing.job.body) if body is timeline.body)
    process = Process(timeline, tracing, dispatch, next(enclosing, ()), len(tracing.active))
    return Call.of(command, tracing.files, command.span or _top(tracing.job.entry)), process


def _top(path: str) -> Span:
    return Span(path, 1, 1, 1, 1)
