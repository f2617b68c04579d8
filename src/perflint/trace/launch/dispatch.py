"""Decides what a command is, and passes it to the code that knows that kind."""

from __future__ import annotations

import re
from collections.abc import Callable

from perflint.project.console_scripts import installed_file
from perflint.trace.ambient import shebang_settings
from perflint.trace.context import PythonTarget
from perflint.trace.launch.clusters import kubectl, modal, ray_jobs, skypilot
from perflint.trace.launch.commands import programs
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import PYTHON, Options, find_launcher, program_name
from perflint.trace.launch.commands.paths import find_file
from perflint.trace.launch.commands.unfollowed import stand_in
from perflint.trace.launch.commands.words import word
from perflint.trace.launch.containers import apptainer, compose, docker, images
from perflint.trace.launch.containers.dockerfile import UNSEEN_ENTRY_POINT
from perflint.trace.launch.launchers import (
    accelerate,
    affinity,
    deepspeed,
    fanout,
    handover,
    mpi,
    servers,
    services,
    snakemake,
    uwsgi,
    xdist,
)
from perflint.trace.launch.launchers.generic import run_generic
from perflint.trace.launch.make.recipes import run_make
from perflint.trace.launch.schedulers import batch, slurm
from perflint.trace.launch.shell.interpreter import run_script
from perflint.trace.launch.shell.invocation import SHELLS, shell_invocation

# Wrappers that start each other without end are cut short here.
DEEPEST = 24
MOST_COMMANDS = 3_000
_MECHANISMS: dict[str, Callable[[Options, Call, Process], None]] = {
    "accelerate": accelerate.run_accelerate,
    "apptainer": apptainer.run_apptainer,
    "bsub": batch.submit,
    "deepspeed": deepspeed.run_deepspeed,
    "docker build": docker.note_build,
    "docker compose": compose.run_compose,
    "docker run": docker.run_container,
    "env": affinity.run_env,
    "generic": run_generic,
    "gunicorn": servers.run_gunicorn,
    "kubectl": kubectl.run_kubectl,
    "make": run_make,
    "modal": modal.run_app,
    "mpi": mpi.run_mpi,
    "numactl": affinity.run_numactl,
    "parallel": fanout.run_parallel,
    "pytest": xdist.run_pytest,
    "qsub": batch.submit,
    "ray job": ray_jobs.submit,
    "sbatch": batch.submit,
    "sky": skypilot.submit,
    "snakemake": snakemake.run_snakemake,
    "srun": slurm.run_srun,
    "ssh": handover.run_ssh,
    "su": handover.run_su,
    "sudo": handover.run_sudo,
    "supervisord": services.run_supervisord,
    "taskset": affinity.run_taskset,
    "uwsgi": uwsgi.run_uwsgi,
    "xargs": fanout.run_xargs,
}


def dispatch(call: Call, process: Process) -> None:
    if not call.words or process.depth > DEEPEST:
        return
    if next(process.commands) > MOST_COMMANDS:
        reason = f"only checked in part: it starts over {MOST_COMMANDS:,} commands"
        process.tracing.files.skip(process.tracing.job.entry, reason)
        return
    name, tracing = program_name(call.words[0]), process.tracing
    if options := find_launcher(call.words):
        if options.starts_something:
            _MECHANISMS[options.model.mechanism](options, call, process)
    elif name == "python":
        programs.run_python(call, process)
    elif name == "julia":
        programs.run_julia(call.running([word(name), *call.words[1:]]), process)
    elif invocation := shell_invocation(call, tracing.files):
        tracing.launched.update(filter(None, [invocation.path]))
        run_script(invocation, process)
    elif name and (function := tracing.files.console_script(name, call.span.path)):
        programs.trace_python(PythonTarget("function", function), call, process)
    elif (
        name and "/" not in call.words[0].outline and (path := installed_file(name, tracing.files))
    ):
        process.run(call.running([word(path), *call.words[1:]]))
    else:
        _run_file(call, process)


def _run_file(call: Call, process: Process) -> None:
    """A file that is run through its first line, or a program that we do not know."""
    files, first = process.tracing.files, call.words[0]
    is_path = "/" in first.outline or call.name.endswith((".py", ".jl"))
    found = find_file(first, call, files) if is_path else None
    shebang = files.head(found.path).partition("\n")[0] if found else ""
    if found and (found.path.endswith(".py") or re.match("#!.*python", shebang)):
        programs.run_script(call.setting(*shebang_settings(found.path, files)), process)
    elif found and (found.path.endswith(".jl") or re.match("#!.*julia", shebang)):
        programs.run_julia(call.running([word("julia"), *call.words]), process)
    elif found is None and call.name and programs.run_installed([call.name], call, process):
        return
    elif call.name.startswith(UNSEEN_ENTRY_POINT):
        images.run_unseen(call, process)
    elif call.name in SHELLS and any(each.suffix.endswith(".sh") for each in call.words[1:2]):
        process.gap(call.span, "the script that it runs is not in the project")
    elif any(PYTHON.fullmatch(each.outline) for each in call.words[1:-1]) or (
        not call.name and any(each.suffix.endswith(".py") for each in call.words)
    ):
        process.gap(call.span, f"`{call.name or 'the program'}` is not a launcher that is modelled")
    elif found is None and call.name and stand_in(call, process):
        process.gap(call.span, f"`{call.name}` is not in the project")
