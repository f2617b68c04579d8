"""Where a Python job begins: a launched program, a script on its own, or an uncalled function."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

from perflint.core.command import Command, Setting
from perflint.core.data import DataKind
from perflint.core.errors import Unreadable
from perflint.core.events import Load
from perflint.core.job import Body, Cause, Gap, Group, Job, Role, walk
from perflint.core.resources import Resources
from perflint.core.spans import Span
from perflint.core.values import (
    Basis,
    Bounds,
    Const,
    Origin,
    Trait,
    Value,
    number_of,
    range_of,
)
from perflint.models.roles import ROLES
from perflint.trace.ambient import ambient_environment, shebang_settings
from perflint.trace.context import PythonTarget, Tracing
from perflint.trace.python.calls import main_work
from perflint.trace.python.frameworks.config.runner_files import is_runner_config
from perflint.trace.python.machine.frames import Unwind
from perflint.trace.python.machine.interpreter import Interpreter
from perflint.trace.python.machine.launch import Launch
from perflint.trace.python.machine.library_limits import with_defaults
from perflint.trace.python.machine.objects import Obj, Object
from perflint.trace.python.machine.registry import Relaunch, Swept
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.parsing.tree_cache import load_outline
from perflint.trace.python.roots import scripts, unreached
from perflint.trace.python.roots.assembly import new_interpreter
from perflint.trace.python.semantics.containers import Dictionary, exact_items
from perflint.trace.timeline import Timeline
from perflint.trace.world_size import world_size

PROGRAM_STEPS = 60_000
START_STEPS = 100  # what starting an interpreter costs
MOST_FAN_OUT_FLAGS = 2
_DEEPEST_SETTING = 4


class Outcome(NamedTuple):
    path: str | None
    expects_launcher: bool = False
    fan_out_flags: tuple[str, ...] = ()


def trace_python(
    target: PythonTarget, command: Command, timeline: Timeline, tracing: Tracing
) -> str | None:
    return _run(target, command, timeline, tracing, {}).path


def trace_script(path: str, tracing: Tracing) -> None:
    """A script with its defaults, and again with a rank for each GPU where it is made for that."""
    resources, target = Resources(tracing.hardware), scripts.target_of(path, tracing.files)
    env = ambient_environment(tracing.files).with_settings(*shebang_settings(path, tracing.files))
    command = Command((Const(path),), env, os.path.dirname(path), resources)
    outcome = _run(target, command, tracing.begin(Job(path, "", resources)), tracing, {})
    gpus = tracing.hardware.gpus
    if gpus < 2 or _has_ranks(tracing.job.body):
        return
    for flag in outcome.fan_out_flags[:MOST_FAN_OUT_FLAGS]:
        timeline = tracing.begin(Job(path, f"with {flag} raised to {gpus} GPUs", resources))
        _run(target, command, timeline, tracing, {flag: gpus})
        if any(group.per_gpu for _, body in walk(tracing.job.body) for group in body.groups):
            return
        tracing.jobs.pop()
    if outcome.expects_launcher:
        label = f"no launch script was found, so one rank for each of the {gpus} GPUs is assumed"
        count = Setting("ranks", Const(gpus, Origin(None, label, Basis.ASSUMED, (), Trait.GPUS)))
        timeline = tracing.begin(Job(path, f"on {gpus} GPUs", resources))
        env = with_defaults(command.env, {"OMP_NUM_THREADS": 1}, ROLES.launcher)
        group = Group(
            role=Role.RANKS, label=ROLES.launcher, span=Span(path, 1, 1, 1, 1), count=count
        )
        group.per_gpu = True
        _run_as_ranks(target, replace(command, env=env), group, timeline, tracing)


def trace_unreached(path: str, skip: frozenset[int], tracing: Tracing) -> None:
    tree = load_outline(path, tracing.files)
    if tree:
        unreached.trace(path, tree, skip, tracing)


def python_settings(path: str, command: Command, tracing: Tracing) -> Mapping[str, Value]:
    vm = _interpreter(path, command, Timeline(Body()), tracing)
    names = vm.importer.load(path, "__config__").scope.names
    return dict(_scalars_in(names, ""))


def _scalars_in(entries: Mapping[Any, Obj], prefix: str) -> Iterator[tuple[str, Value]]:
    for name, value in entries.items():
        if not isinstance(value, Object):
            yield f"{prefix}{name}", value
        elif prefix.count(".") < _DEEPEST_SETTING:
            items = dict(enumerate(exact_items(value) or ()))
            inner = value.known() if isinstance(value, Dictionary) else items
            yield from _scalars_in(inner, f"{prefix}{name}.")


def _has_ranks(body: Body) -> bool:
    groups = (group for _, each in walk(body) for group in each.groups)
    return any(g.role is Role.RANKS and range_of(g.count.value)[1] > 1 for g in groups)


def _interpreter(path: str, command: Command, timeline: Timeline, tracing: Tracing) -> Interpreter:
    vm = new_interpreter(tracing, command, timeline, path, min(PROGRAM_STEPS, tracing.steps_left))
    vm.importer.start_at(os.path.dirname(path))
    if (size := world_size(command.env)) is not None:
        vm.process.ranks = Const(n, size.origin) if (n := number_of(size)) else size
    return vm


def _locate(target: PythonTarget, command: Command, tracing: Tracing) -> str | None:
    if target.kind in ("script", "tests"):
        return target.name if tracing.files.is_file(target.name) else None
    here = os.path.join(command.cwd, "__main__.py")
    if target.kind == "code":
        return command.span.path if command.span else here
    importer = _interpreter(here, command, Timeline(Body()), tracing).importer
    name = target.name.partition(":")[0]
    found = (target.kind == "module" and importer.locate(f"{name}.__main__")) or importer.locate(
        name
    )
    return found if found and found.endswith(".py") else None


def _run(
    target: PythonTarget,
    command: Command,
    timeline: Timeline,
    tracing: Tracing,
    assumed_flags: dict[str, int],
    sweep_run: int | None = None,
) -> Outcome:
    path = _locate(target, command, tracing)
    if path is None:
        return Outcome(None)
    # A program may start itself once, under a launcher. After that it is going round.
    if tracing.active.count(path) > 1 or not tracing.has_room(command.span):
        return Outcome(path)
    body, place = timeline.body, timeline.place
    events, groups = len(body.events), len(body.groups)
    vm = _interpreter(path, command, timeline, tracing)
    if target.kind != "script":
        vm.importer.start_at(command.cwd)
    launch = vm.state(Launch)
    launch.assumed_flags, launch.sweep_run = assumed_flags, sweep_run
    again: Relaunch | Swept | None = None
    tracing.active.append(path)
    try:
        _start(vm, target, path)
    except (Relaunch, Swept) as restart:
        # All that the program did so far belongs to the ranks or the runs that replace it.
        del body.events[events:], body.groups[groups:]
        again = restart
    tracing.active.pop()
    timeline.place = place
    tracing.steps_left -= START_STEPS + vm.budget.steps + vm.budget.imported
    if isinstance(again, Relaunch):
        _run_as_ranks(target, command, again.group, timeline, tracing, sweep_run)
        return Outcome(path)
    if isinstance(again, Swept):
        branch, outcomes = timeline.tick(), []
        for run in range(again.runs):
            with timeline.arm(branch, run):
                outcomes.append(_run(target, command, timeline, tracing, assumed_flags, run))
        return outcomes[0]
    if target.kind != "code" and path != tracing.job.entry:
        tracing.launched.add(path)
    if vm.budget.exhausted:
        reason = "calls from here on are not followed, to stay within the limits on steps and depth"
        hint = "`perflint watch` measures what the job really starts"
        where = vm.budget.first_refused or Span(path, 1, 1, 1, 1)
        tracing.job.note(Gap(where, reason, hint, Cause.LIMIT))
    is_distributed = target.kind != "code" and _is_distributed(vm)  # code lies in no Python file
    return Outcome(path, is_distributed, tuple(launch.fan_out_flags))


def _is_distributed(vm: Interpreter) -> bool:
    """Whether a script is written for a launcher. A helper's glance at RANK does not show that."""
    if not vm.state(Launch).expects_launcher or vm.path.endswith(".ipynb"):
        return False
    called = (each.body for each in vm.budget.functions() if isinstance(each, syntax.Function))
    own = vm.importer.modules.get(vm.path)
    bodies = (own.body if own else (), *called)
    return (
        vm.process.joins_ranks
        or vm.state(Launch).needs_launcher
        or any(map(queries.joins_ranks, bodies))
    )


def _run_as_ranks(
    target: PythonTarget,
    command: Command,
    group: Group,
    timeline: Timeline,
    tracing: Tracing,
    sweep_run: int | None = None,
) -> None:
    count = group.count.value
    rank = Bounds(0, range_of(count)[1] - 1, Origin(traits=Trait.RANK))
    sizes = (Setting(name, count) for name in ("WORLD_SIZE", "LOCAL_WORLD_SIZE"))
    env = command.env.with_settings(Setting("RANK", rank), Setting("LOCAL_RANK", rank), *sizes)
    outcome = _run(target, replace(command, env=env), timeline.start(group), tracing, {}, sweep_run)
    group.program, group.language = outcome.path or "", "python"
    timeline.stop(group)


def _start(vm: Interpreter, target: PythonTarget, path: str) -> None:
    try:
        is_root = path == vm.tracing.job.entry
        if (
            target.kind not in ("script", "code", "tests")
            or os.path.basename(path) == "__main__.py"
            or (is_root and scripts.is_run_by_name(path, vm.files))
        ):
            _import_packages(vm, path)
        if target.kind == "code":
            _run_text(vm, target.name, path)
        elif target.kind == "tests":
            from perflint.trace.python.frameworks.parallel.pytest_runs import run_tests

            run_tests(vm)
        elif is_root and is_runner_config(path, vm.files):
            from perflint.trace.python.frameworks.config.mmengine_runner import run_config

            run_config(vm, path)
        elif target.kind in ("script", "module"):
            vm.importer.load(path, "__main__")
        else:
            from perflint.trace.python.frameworks.parallel.served_apps import serve

            serve(vm, target, path)
    except Unwind:
        pass  # the program exits
    vm.process.finish()
    vm.timeline.body.only_waits = _only_waits(vm)
    vm.timeline.body.pinned = vm.process.own_mask()
    vm.memory.finish()
    main_work.finish(vm)


def _only_waits(vm: Interpreter) -> bool:
    """A whole program may fetch a model and then run it unseen, so any sign of that counts."""
    process, body = vm.process, vm.timeline.body
    loads = any(isinstance(e, Load) and e.data.kind is not DataKind.OBJECTS for e in body.events)
    runtimes = {key[1] for key in process.state if key[0] == "loaded"} - {ROLES.array_runtime}
    return process.only_waits and not (process.off_host or body.groups or loads or runtimes)


def _import_packages(vm: Interpreter, path: str) -> None:
    """A module that is run by name comes after the packages around it, outermost first."""
    folder = os.path.dirname(path)
    package = os.path.join(folder, "__init__.py")
    if folder != vm.files.root and folder != path and vm.files.is_file(package):
        _import_packages(vm, folder)
        if package != path:
            vm.importer.load(package, os.path.basename(folder))


def _run_text(vm: Interpreter, source: str, path: str) -> None:
    """`python -c`. Its own lines have no place in a file, so only what it imports is reported."""
    from perflint.trace.python.parsing.lowering import lower

    try:
        tree = lower(path, source)
    except Unreadable as error:
        vm.tracing.job.gaps.append(Gap(vm.command.span, f"the code after -c: {error.reason}"))
        return
    vm.importer.load(path, "__main__", _placed(tree, vm.command.span))


def _placed(node: object, span: Span | None) -> syntax.Block:
    """A tree with every position moved to one span."""

    def move(part: object) -> object:
        if hasattr(part, "_fields") and isinstance(part, tuple):
            return type(part)(span[1:] if span else part[0], *map(move, part[1:]))
        return tuple(map(move, part)) if isinstance(part, tuple) else part

    return move(node)  # type: ignore[return-value]
