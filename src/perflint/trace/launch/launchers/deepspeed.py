"""`deepspeed`, which takes its ranks from a host file and forwards few variables to other hosts."""

from __future__ import annotations

import os
import re

from perflint.core.command import Setting
from perflint.core.values import Const, Origin, Unknown, Value, at_least, number_of, text_of
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.env_files import with_env_file
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.paths import find_file
from perflint.trace.launch.commands.words import word
from perflint.trace.launch.launchers.generic import start_members
from perflint.trace.launch.launchers.handover import cleared

Hosts = dict[str, int]  # the slots of each
_FORWARDED = ("NCCL", "PYTHON", "MLFLOW", "MV2", "UCX")
# The others, such as Slurm's, pass the whole environment on by themselves.
_FORWARD_LITTLE = ("", "pdsh", "openmpi")


def run_deepspeed(options: Options, call: Call, process: Process) -> None:
    named, files = options.word("-H", "--hostfile"), process.tracing.files
    found = find_file(named, call, files) if named else None
    listed = files.parse(found.path, _host_file) if found else None
    gpus = number_of(call.resources.gpu_count())
    hosts = _chosen(listed or {"localhost": int(gpus or 0)}, options)
    limit = counts.first_present(options.model.nodes, options, call)
    nodes: Value = limit.value if limit else Const(len(hosts) or 1)
    count = _ranks(hosts, listed is not None, options, call)
    count = counts.settled(count, options, call, process)
    is_remote = at_least(nodes) > 1 or options.has("--force_multi")
    if is_remote and not options.has("--no_ssh") and not options.open:
        call = _on_other_hosts(options, call, process)
    start_members(count, nodes, options, call, process)


def _host_file(path: str, text: str) -> Hosts:
    lines = re.findall(r"^[ \t]*([^#\s]+)[ \t]+slots=(\d{1,5})", text, re.MULTILINE)
    return {name: int(slots) for name, slots in lines}


def _chosen(hosts: Hosts, options: Options) -> Hosts:
    """Applies a filter such as `node1@node2:0,2`, where a name alone is the whole host."""
    include, exclude = options.text("-i", "--include"), options.text("-e", "--exclude")
    entries = (entry.partition(":") for entry in (include or exclude).split("@") if entry)
    named = {
        name: len(set(slots.split(","))) if slots else hosts.get(name, 0)
        for name, _, slots in entries
    }
    if include:
        return named
    remaining = {name: slots - named.get(name, 0) for name, slots in hosts.items()}
    return {name: slots for name, slots in remaining.items() if slots > 0}


def _ranks(hosts: Hosts, has_host_file: bool, options: Options, call: Call) -> Setting:
    """Those of the fullest host."""
    chosen = options.last("-i", "--include", "-e", "--exclude")
    if hosts and (chosen.value.text if chosen else has_host_file and not options.open):
        given = counts.flag_count(options, "--num_gpus", "--num_accelerators")
        name, site = (chosen.flag, chosen.value.site) if chosen else ("--hostfile", None)
        return given or Setting(name, Const(max(hosts.values()), Origin(site, name)), site)
    count = counts.first_present(options.model.count, options, call)
    if count is None or options.has("-e", "--exclude"):
        return Setting("--exclude", Unknown("the GPUs that it leaves are not known"))
    return count


def _on_other_hosts(options: Options, call: Call, process: Process) -> Call:
    name = text_of(call.env.get("DS_ENV_FILE")) or ".deepspeed_env"
    if options.text("--launcher").lower() in _FORWARD_LITTLE:
        forwarded = [each for each in call.env.variables if each.startswith(_FORWARDED)]
        call = cleared(call, process, forwarded, name)
    if process.tracing.files.is_file(os.path.join(call.cwd, name)):
        return with_env_file(word(name), call, process)
    if any(path.endswith(name) for path in call.written):
        return call.opened_by(name)
    process.assume(f"the home folder has no {name} for deepspeed to forward")
    return call
