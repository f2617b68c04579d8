"""Lets a framework's model stand in for its program, or finish what its own source did not show."""

from __future__ import annotations

from dataclasses import replace

from perflint.core.job import Group, Job, Role, walk
from perflint.core.resources import Resources
from perflint.core.values import Basis, Const, ancestry
from perflint.trace.installed.matching import Installed, find_installed, is_modelled
from perflint.trace.installed.starting import start_installed
from perflint.trace.launch.commands.call import Call, Process, command_group


def complete(head: list[str], call: Call, process: Process) -> None:
    """The project holds the framework, and its trace has ended. A loader that it reached wins."""
    bodies = [body for _, body in walk(process.timeline.body)]
    loaders = [group for body in bodies for group in body.groups if group.role is Role.LOADER]
    installed = None if any(map(_is_traced, loaders)) else find(head, call, process)
    if installed is None or not installed.recipe.program.loader:
        return
    for body in bodies:
        body.groups[:] = (group for group in body.groups if group.role is not Role.LOADER)
    name = installed.framework.framework
    process.assume(f"the project's copy of {name} is taken to read its settings as {name} does")
    start(installed, call, process)


def find(head: list[str], call: Call, process: Process) -> Installed | None:
    if not is_modelled(head, process.tracing):
        return None
    return find_installed(head, call.command(), process.tracing)


def _is_traced(loader: Group) -> bool:
    value = loader.count.value
    return isinstance(value, Const) and all(
        o.basis is not Basis.ASSUMED for o in ancestry(value.origin)
    )


def start(installed: Installed, call: Call, process: Process) -> None:
    recipe = installed.recipe
    if not (recipe.program.on_ray and call.variable("RAY_ADDRESS")):
        _run(installed, call, process)
        return
    # The driver's own limits say nothing about the node on which the work is placed.
    resources = Resources(call.resources.hardware, remote=call.resources.remote)
    recipe.command = replace(recipe.command, resources=resources)
    job = Job(call.span.path, f"{installed.framework.framework} on a Ray cluster", resources)
    with process.submitted(job) as far, far.members(command_group(call.title, call.span)) as member:
        _run(installed, call, member)


def _run(installed: Installed, call: Call, process: Process) -> None:
    if process.group:
        process.group.language = "python"
    start_installed(installed, call.span, process.groups, process.timeline, process.tracing)
