"""Begins the jobs of a script or manifest that nothing else starts."""

from __future__ import annotations

import re
from collections.abc import Callable

from perflint.core.events import Compute
from perflint.core.job import Group, Job, walk
from perflint.core.values import at_least
from perflint.trace.launch.clusters import skypilot
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.source import Source
from perflint.trace.launch.commands.words import word
from perflint.trace.launch.containers import compose, dockerfile, kubernetes
from perflint.trace.launch.kinds import LaunchKind
from perflint.trace.launch.launchers import services
from perflint.trace.launch.make.recipes import trace_makefile
from perflint.trace.launch.schedulers import batch
from perflint.trace.launch.shell.interpreter import run_script
from perflint.trace.launch.shell.invocation import script_file, script_text

_PROCESS_TYPE = re.compile(r"^([\w-]+):[ \t]*(\S.*)", re.MULTILINE)


def matters(job: Job) -> bool:
    """Whether a job runs the project's code, may do so, or runs enough of anything to crowd."""

    def is_busy(group: Group) -> bool:
        pools = (event.pool for event in group.body.events if isinstance(event, Compute))
        threads = max((at_least(pool.threads) for pool in pools if pool), default=1)
        return bool(group.language) or at_least(group.count.value) * threads > 1

    groups = (group for _, body in walk(job.body) for group in body.groups)
    return bool(job.body.events or job.gaps) or any(map(is_busy, groups))


def _trace_script(call: Call, process: Process) -> None:
    invocation = script_file(call, process.tracing.files)
    if invocation is None:
        return
    if scheduler := batch.scheduler_of(invocation.script.source):
        batch.run_batch_script(invocation, scheduler, None, process)
    else:
        run_script(invocation, process, arguments_open=True)


def _trace_batch_python(call: Call, process: Process) -> None:
    source = process.tracing.files.parse(call.span.path, Source)
    if source and (scheduler := batch.scheduler_of(source)):
        process.spawn(batch.allocated(source, scheduler, None, call, process))


def _trace_gunicorn(call: Call, process: Process) -> None:
    process.spawn(call.running([word("gunicorn"), word("-c"), *call.words]))


def _trace_uwsgi(call: Call, process: Process) -> None:
    process.spawn(call.running([word("uwsgi"), word("--ini"), *call.words]))


def _trace_procfile(call: Call, process: Process) -> None:
    source = process.tracing.files.parse(call.span.path, Source)
    if source is None:
        return
    for line in _PROCESS_TYPE.finditer(source.text):
        command = line.start(2), line.start(2) + len(line[2].rstrip())
        if invocation := script_text(source.pieces(*command), source.span(*command), call):
            with process.submitted(Job(source.path, line[1], call.resources)) as job:
                run_script(invocation, job)


# Each is given a call whose one word is the file.
TRACERS: dict[LaunchKind, Callable[[Call, Process], None]] = {
    LaunchKind.SHELL: _trace_script,
    LaunchKind.BATCH_PYTHON: _trace_batch_python,
    LaunchKind.GUNICORN: _trace_gunicorn,
    LaunchKind.MAKEFILE: trace_makefile,
    LaunchKind.PROCFILE: _trace_procfile,
    LaunchKind.SUPERVISOR: services.trace_supervisor,
    LaunchKind.UWSGI: _trace_uwsgi,
    LaunchKind.SYSTEMD: services.trace_unit,
    LaunchKind.DOCKERFILE: dockerfile.trace_alone,
    LaunchKind.COMPOSE: compose.trace_compose,
    LaunchKind.KUBERNETES: kubernetes.trace_manifest,
    LaunchKind.SKYPILOT: skypilot.trace_tasks,
}
