"""Traces the functions that no job calls, with unknown parameters, for their local faults."""

from __future__ import annotations

import os
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING

from perflint.core.command import Command, Environment
from perflint.core.events import LoopKind
from perflint.core.job import Body, Job
from perflint.core.resources import Resources
from perflint.core.values import UNKNOWN, Const, Unknown
from perflint.trace.python.domains.data.autograd import Autograd
from perflint.trace.python.domains.workers import callbacks
from perflint.trace.python.machine.frames import Frame, Unwind
from perflint.trace.python.machine.interpreter import Interpreter
from perflint.trace.python.machine.objects import Call, Obj
from perflint.trace.python.machine.registry import Relaunch
from perflint.trace.python.parsing import syntax
from perflint.trace.python.roots import prefilter
from perflint.trace.python.roots.assembly import new_interpreter
from perflint.trace.python.semantics.classes import Class, Instance
from perflint.trace.python.semantics.containers import OTHER_KEYS
from perflint.trace.python.semantics.externals import library_part
from perflint.trace.python.semantics.functions import Function, underlying
from perflint.trace.python.semantics.imports import TOP_LEVEL
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.context import Tracing

FUNCTION_STEPS = 1500
_ACTIONS = (syntax.Evaluate, syntax.If, syntax.For, syntax.While, syntax.With, syntax.Try)
_FROM_CALLER = Unknown("it depends on the caller")


def trace(path: str, tree: syntax.Block, skip: frozenset[int], tracing: Tracing) -> None:
    # A project's own models come under names that we cannot foresee.
    if tracing.catalogue.project_files:
        chosen = prefilter.definitions(tree)
    else:
        chosen = prefilter.worth_tracing(tree, tracing.files.text(path))
    wanted = [(owner, node) for owner, node in chosen if node.at[0] not in skip]
    acts = TOP_LEVEL not in skip and any(isinstance(node, _ACTIONS) for node in tree)
    if not wanted and not acts:
        return
    resources = Resources(tracing.hardware)
    env = Environment(opened_by="the program that imports this module")
    command = Command((Const(path),), env, os.path.dirname(path), resources, argv_open=True)
    timeline = Timeline(Body()) if TOP_LEVEL in skip else _begin(tracing, path, "")
    vm = new_interpreter(tracing, command, timeline, path, FUNCTION_STEPS)
    vm.partial = True
    vm.importer.start_at(os.path.dirname(path))
    with suppress(Relaunch):
        module = vm.importer.load(path, os.path.basename(path).removesuffix(".py"))
        _finish(vm)
        vm.importing = False
        with vm.entering(Frame(module, module.scope)):
            for owner, node in wanted:
                cls = module.classes.get(owner.at) if owner else None
                if cls is not None:
                    cls.lineage(vm)
                if (function := module.functions.get(node.at)) is not None:
                    _trace_function(vm, function, cls)


def _begin(tracing: Tracing, path: str, name: str) -> Timeline:
    return tracing.begin(Job(path, name, Resources(tracing.hardware), partial=True))


def _finish(vm: Interpreter) -> None:
    vm.process.finish()
    vm.memory.finish()
    jobs = vm.tracing.jobs
    if (
        jobs
        and jobs[-1].body is vm.timeline.body
        and not (jobs[-1].body.events or jobs[-1].body.groups)
    ):
        jobs.pop()


def _trace_function(vm: Interpreter, function: Function, cls: Class | None) -> None:
    process = vm.process
    process.timeline = _begin(vm.tracing, vm.path, function.node.name)
    process.off_host, process.own(Autograd).has_frozen = True, False
    vm.budget.limit = vm.budget.steps + FUNCTION_STEPS
    call = Call(function.span)
    callee: Obj = function
    is_hook = False
    if cls is not None:
        instance = Instance(vm, cls)
        instance.fields[OTHER_KEYS] = UNKNOWN
        decorated = cls.scope.names.get(function.node.name, function)
        callee = decorated if underlying(decorated) is function else function
        if function.binding != "static":
            call.args.append(cls if function.binding == "class" else instance)
        base = library_part(instance)
        models = (vm.model(name) for name in (base.types if base else ()))
        is_hook = any(model and function.node.name in model.step_hooks for model in models)
    elif (
        underlying(decorated := function.module.scope.names.get(function.node.name, function))
        is function
    ):
        callee = decorated
    for parameter in function.node.parameters[len(call.args) :]:
        if parameter.kind in ("plain", "keyword"):
            call.keywords[parameter.name] = _FROM_CALLER
    call.more_args = call.more_keywords = True
    steps = callbacks.serving(vm, function.span, LoopKind.BATCHES) if is_hook else nullcontext()
    with vm.store.trial(), suppress(Unwind, Relaunch), steps:
        vm.memory.hand_over(vm.call(callee, call))
    _finish(vm)
