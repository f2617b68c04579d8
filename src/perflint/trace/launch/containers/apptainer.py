"""Apptainer and Singularity, which keep the host's variables, folders and /dev/shm."""

from __future__ import annotations

import re

from perflint.trace.launch.commands.call import Call, Process, command_group
from perflint.trace.launch.commands.env_files import with_env_file
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.containers import images
from perflint.trace.launch.containers.docker import with_volume


def run_apptainer(options: Options, call: Call, process: Process) -> None:
    inside = call
    if options.has("-e", "--cleanenv", "-C", "--containall", "--compat"):
        inside = call.without(*call.env.variables)
    for name in call.env.variables:
        if (match := re.fullmatch(r"(?:APPTAINER|SINGULARITY)ENV_(\w+)", name)) and (
            given := call.variable(name)
        ):
            inside = inside.without(name).exporting(match[1], given)
    for option in options.every("--env-file"):
        inside = with_env_file(option.value, inside, process)
    for entry in (entry for option in options.every("--env") for entry in option.value.split(",")):
        inside = inside.assigning(entry)
    for option in options.every("-B", "--bind"):
        for bind in option.value.outline.split(","):
            host, _, inner = bind.partition(":")
            inside = with_volume(host, inner.partition(":")[0] or host, inside, process)
    quota = images.quota_limit(options.word("--cpus"), None, None, "--cpus")
    if quota is None:
        process.run(inside.running(options.rest))
        return
    inside = inside.limited(quota=quota).running(options.rest)
    group = command_group(f"{call.name} exec", call.span)
    group.resources = inside.resources
    with process.members(group) as container:
        container.run(inside)
