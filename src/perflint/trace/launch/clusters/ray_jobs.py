"""`ray job submit`, whose command runs on the head node of a cluster."""

from __future__ import annotations

import re
from dataclasses import replace

from perflint.core.job import Job
from perflint.core.resources import Resources
from perflint.trace.config.nodes import Node, node_at
from perflint.trace.config.read import read_config
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.paths import find_file, find_folder
from perflint.trace.launch.containers.manifests import entries_of, text_at, word_of
from perflint.trace.launch.containers.operators import as_ray_task
from perflint.trace.launch.containers.templates import documents_in
from perflint.trace.launch.launchers.handover import cleared, with_assignments

_ADDRESS = "RAY_ADDRESS"
# A host that is not known is most often this script's own, found with `hostname`.
_NEAR = re.compile(r"(\w+://)?(localhost|127\.|0\.0\.0\.0|auto|\0|$)")


def submit(options: Options, call: Call, process: Process) -> None:
    """A cluster on this machine is taken to have been started by this script, with its limits."""
    address = options.word("--address") or call.variable(_ADDRESS)
    call = call.without(_ADDRESS)
    if address is None or _NEAR.match(address.outline):
        process.run(_entry_point(options, call, process))
        return
    resources = Resources(call.resources.hardware)
    remote = replace(cleared(call, process), resources=resources)
    with process.submitted(
        Job(call.span.path, f"ray job on line {call.span.line}", resources)
    ) as job:
        job.spawn(_entry_point(options, remote, process))


def _entry_point(options: Options, call: Call, process: Process) -> Call:
    files, runtime = process.tracing.files, _runtime(options, call, process)
    for name, node in entries_of(node_at(runtime, "env_vars")).items():
        if given := word_of(node, files):
            call = call.exporting(name, given)
    if runtime is None and options.has("--runtime-env", "--runtime-env-json"):
        call = call.opened_by("Ray's runtime environment")
    folder = options.text("--working-dir") or text_at(runtime, "working_dir")
    call = call.within((folder and find_folder(folder, call, files)) or call.cwd)
    return with_assignments(as_ray_task(call, options.word("--entrypoint-num-cpus")), options.rest)


def _runtime(options: Options, call: Call, process: Process) -> Node | None:
    files = process.tracing.files
    if spelt := options.word("--runtime-env-json"):
        return next(iter(documents_in(spelt.pieces, spelt.site or call.span)), None)
    named = options.word("--runtime-env")
    found = find_file(named, call, files) if named else None
    return read_config(found.path, files) if found else None
