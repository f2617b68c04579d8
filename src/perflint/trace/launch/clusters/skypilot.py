"""SkyPilot's task files, and the commands that submit them. Each task's `run` is a job."""

from __future__ import annotations

import math
from dataclasses import replace

from perflint.core.command import Environment, Setting
from perflint.core.hardware import GIB, Hardware
from perflint.core.job import Job
from perflint.core.resources import Limit, Resources
from perflint.core.values import Const, Origin, Trait, Unknown, Value, join, number_of, range_of
from perflint.project.files import Files
from perflint.trace.config.nodes import Node, Table, node_at
from perflint.trace.config.read import read_documents
from perflint.trace.instances import is_chosen, on_instance
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.devices import memory_bytes
from perflint.trace.launch.commands.env_files import with_env_file
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.paths import find_file, find_folder
from perflint.trace.launch.commands.words import Word, count_of, joined, word
from perflint.trace.launch.containers.manifests import entries_of, items_of, text_at, word_of
from perflint.trace.launch.containers.operators import as_ray_task

_WORKDIR = "~/sky_workdir"


def trace_tasks(call: Call, process: Process, options: Options | None = None) -> None:
    """The call's one word is the file. A pipeline holds several tasks."""
    for task in read_documents(call.words[0].outline, process.tracing.files):
        if line := word_of(node_at(task, "run"), process.tracing.files):
            _Task(task, options, process.tracing.files).run(line, call, process)


def submit(options: Options, call: Call, process: Process) -> None:
    files = process.tracing.files
    operands = options.rest
    if operands and operands[-1].suffix.endswith((".yaml", ".yml")):
        found = find_file(operands[-1], call, files)
        if found is None:
            process.gap(call.span, "the task that SkyPilot is given is not in the project")
        elif found.path not in process.tracing.active:
            process.tracing.launched.add(found.path)
            with process.running(found.path):
                trace_tasks(call.running([word(found.path)]), process, options)
    elif line := joined(each.pieces for each in operands):
        _Task(None, options, files).run(Word(line, call.span), call, process)


class _Task:
    def __init__(self, node: Node | None, options: Options | None, files: Files) -> None:
        self._node, self._options, self._files = node, options, files
        resources = node_at(node, "resources")
        listed = node_at(resources, "any_of") or node_at(resources, "ordered")
        # Each is a way to run the task, over what they have in common.
        common = entries_of(resources)
        self._candidates = [{**common, **entries_of(each)} for each in items_of(listed)] or [common]

    def run(self, line: Word, submitter: Call, process: Process) -> None:
        gpus, span = self._gpus(), line.site or submitter.span
        resources = self._machine(Resources(submitter.resources.hardware), gpus)
        if gpus is not None and range_of(gpus)[1] > 0:
            resources = replace(
                resources, gpus=Limit(number_of(gpus), "accelerators", gpus.origin.span)
            )
        call = replace(submitter, env=Environment(), resources=resources, span=span, stdin=None)
        call = self._variables(self._folders(call), submitter, process)
        call = call.setting(*self._own_variables(resources.gpu_count() if gpus is None else gpus))
        with process.submitted(Job(span.path, text_at(self._node, "name"), resources)) as job:
            job.spawn(as_ray_task(call, None).running([word("bash"), word("-c"), line]))

    def _flag(self, *flags: str) -> Word | None:
        return self._options.word(*flags) if self._options else None

    def _requested(self, key: str, *flags: str) -> Word | None:
        """A resource on which every candidate agrees."""
        words = [word_of(each.get(key), self._files) for each in self._candidates]
        agree = len({each and each.outline for each in words}) == 1
        return self._flag(*flags) or (words[0] if agree else None)

    def _gpus(self) -> Value | None:
        if given := self._flag("--gpus"):
            return _count_in(given)
        found: list[Value] = []
        for candidate in self._candidates:
            for node in items_of(candidate.get("accelerators")):
                if given := word_of(node, self._files):
                    found.append(_count_in(given))
                for name, entry in entries_of(node).items():  # `{A100: 8}`, or the set `{A100:8}`
                    count = word_of(entry, self._files)
                    spelt = word(Const(name, Origin(node.span)))
                    found.append(_whole(count) if count else _count_in(spelt))
        return join(found) if found else None

    def _machine(self, resources: Resources, gpus: Value | None) -> Resources:
        if named := self._requested("instance_type", "--instance-type", "-t"):
            return on_instance(named.outline, resources)
        cpus, memory = self._requested("cpus", "--cpus"), self._requested("memory", "--memory")
        place = self._requested("infra", "--infra") or self._requested("cloud", "--cloud")
        count = number_of(cpus.value) if cpus else None  # `8+` is no number
        # In a pod the number is a request, which limits nothing.
        in_pod = place is not None and place.outline.lower().startswith(("k8s", "kubernetes"))
        if not count or count < 1 or in_pod or is_chosen(resources.hardware):
            return on_instance("", resources)
        size = memory_bytes(memory.value, bare_unit=GIB) if memory else None
        hardware = Hardware(
            max(1, int(count) // 2),
            int(count),
            int(size) if size else None,
            int(number_of(gpus) or 0),
            gpus_known=gpus is None or number_of(gpus) is not None,
            source="named",
            name="the task's resources",
        )
        return Resources(hardware)

    def _folders(self, call: Call) -> Call:
        files = self._files
        given = self._flag("--workdir") or word_of(node_at(self._node, "workdir"), files)
        folder = find_folder(given.outline, call, files) if given else None
        mounts = [(_WORKDIR, folder)] if folder else []
        for inner, node in entries_of(node_at(self._node, "file_mounts")).items():
            spelt = text_at(node, "source") if isinstance(node, Table) else text_at(node)
            found = find_file(word(spelt), call, files)
            if host := found.path if found else spelt and find_folder(spelt, call, files):
                mounts.append((inner.rstrip("/"), host))
        return replace(call, mounts=tuple(mounts), cwd=folder or call.cwd)

    def _variables(self, call: Call, submitter: Call, process: Process) -> Call:
        for name, node in entries_of(node_at(self._node, "envs")).items():
            required = word(
                Unknown(f"{name} is given when the task is launched", Origin(node.span))
            )
            call = call.exporting(name, word_of(node, self._files) or required)
        if named := self._flag("--env-file"):
            call = with_env_file(named, call.within(submitter.cwd), process).within(call.cwd)
        for option in self._options.every("--env") if self._options else ():
            if passed := submitter.variable(option.value.outline):
                call = call.exporting(option.value.outline, passed)
            call = call.assigning(option.value)
        return call

    def _own_variables(self, gpus: Value) -> list[Setting]:
        given = self._flag("--num-nodes") or word_of(node_at(self._node, "num_nodes"), self._files)
        nodes = count_of(given) if given else counts.ONE
        return [
            counts.mirrored("SKYPILOT_NUM_GPUS_PER_NODE", gpus),
            counts.mirrored("SKYPILOT_NUM_NODES", nodes),
            counts.rank_of("SKYPILOT_NODE_RANK", nodes),
        ]


def _count_in(accelerator: Word) -> Value:
    """`A100:8`, or a name alone for one. A TPU is no GPU."""
    name, *count = accelerator.split(":")
    if name.prefix.lower().startswith("tpu"):
        return Const(0)
    if count or name.text is None:
        return _whole(count[-1] if count else name)
    return Const(1, Origin(accelerator.site, "accelerators", traits=Trait.GPUS))


def _whole(count: Word) -> Value:
    """A share of a GPU counts as one."""
    number = number_of(count.value)
    origin = Origin(count.value.origin.span or count.site, "accelerators", traits=Trait.GPUS)
    if number is None:
        return Unknown("the number of accelerators is not known", origin)
    return Const(math.ceil(number), origin)
