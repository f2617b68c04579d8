"""Workloads whose command is not in a container, rewritten as the pod that their operator makes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from perflint.core.spans import Span
from perflint.core.values import Const, Value, at_least, with_origin
from perflint.project.files import Files
from perflint.trace.config.nodes import Items, Leaf, Node, Table, node_at, value_at
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call
from perflint.trace.launch.commands.devices import memory_bytes
from perflint.trace.launch.commands.words import Word
from perflint.trace.launch.containers.manifests import entries_of, items_of, text_at, word_of
from perflint.trace.launch.containers.templates import documents_in

# The documents that may define something of a kind.
Nearby: TypeAlias = Callable[[str], Iterable[Node]]
_OMP = "OMP_NUM_THREADS"
_TRAINER_STEP = ("metadata", "labels", "trainer.kubeflow.org/trainjob-ancestor-step")


def as_ray_task(call: Call, cpus: Word | None) -> Call:
    """Ray gives what it runs as many threads as the CPUs that it reserved, and at least one."""
    if call.env.get(_OMP) is not None:
        return call
    threads = Const(at_least(cpus.value, 1)) if cpus else counts.ONE
    return call.setting(counts.provided(_OMP, threads, "set by Ray"))


def as_pod(document: Node, nearby: Nearby, files: Files) -> Node:
    """Any other kind of document is returned as it is."""
    kind, spec = text_at(document, "kind"), node_at(document, "spec")
    if kind == "TrainJob" and node_at(spec, "trainer"):
        pod = _train_job(spec, nearby, document.span)
    elif kind == "RayJob" and node_at(spec, "entrypoint"):
        pod = _ray_job(spec, nearby, files, document.span)
    else:
        return document
    reserved = {k: node for k, node in entries_of(spec).items() if k == "entrypointNumCpus"}
    return _table(document.span, document, spec=_table(document.span, pod, **reserved))


def _ray_job(spec: Node | None, nearby: Nearby, files: Files, span: Span) -> Node:
    """The entry point runs in the first container of the head pod."""
    selected = text_at(spec, "clusterSelector", "ray.io/cluster")
    cluster = node_at(spec, "rayClusterSpec") or _spec_of(nearby, selected, "RayCluster")
    pod = node_at(cluster, "headGroupSpec", "template", "spec")
    head = node_at(pod, "containers", "0")
    variables = items_of(node_at(head, "env"))
    if node_at(cluster, "workerGroupSpecs", "0") or cluster is None:
        variables = [*variables, _variable("RAY_ADDRESS", Leaf(Const("auto"), span))]
    text = word_of(node_at(spec, "runtimeEnvYAML"), files)
    for runtime in documents_in(text.pieces, text.site or span) if text else ():
        given = entries_of(node_at(runtime, "env_vars"))
        variables = [*variables, *(_variable(name, node) for name, node in given.items())]
    line = [
        Leaf(Const("sh"), span),
        Leaf(Const("-c"), span),
        *items_of(node_at(spec, "entrypoint")),
    ]
    container = _table(
        span,
        head,
        command=Items(line, line[-1].span),
        args=Items([], span),
        env=Items(variables, span),
    )
    amounts = node_at(head, "resources")
    memory = node_at(amounts, "limits", "memory") or node_at(amounts, "requests", "memory")
    return _with_shm(pod, container, memory, span)


def _train_job(spec: Node | None, nearby: Nearby, span: Span) -> Node:
    """The job's `trainer` overrides the container `node` of its runtime."""
    trainer, named = node_at(spec, "trainer"), text_at(spec, "runtimeRef", "name")
    runtime = _spec_of(nearby, named, "TrainingRuntime")
    pod = _trainer_pod(runtime)
    containers = items_of(node_at(pod, "containers"))
    base = next((each for each in containers if text_at(each, "name") == "node"), None)
    own = {
        key: node
        for key in ("image", "command", "args")
        if (node := node_at(trainer, key)) is not None
    }
    if resources := node_at(trainer, "resourcesPerNode") or node_at(base, "resources"):
        own["resources"] = resources
    variables = [*items_of(node_at(base, "env")), *items_of(node_at(trainer, "env"))]
    if runtime is None or node_at(runtime, "mlPolicy", "torch"):
        variables += _torch_variables(trainer, node_at(runtime, "mlPolicy"), resources, span)
    container = _table(span, base, **own, env=Items(variables, span))
    for patch in _patches(spec):
        pod = _table(span, pod, **patch)
    patched = node_at(spec, "runtimePatches") or node_at(spec, "podTemplateOverrides")
    # A runtime that is not in the project, or a patch, may mount /dev/shm.
    if patched or base is None:
        return _with_shm(pod, container, None, span)
    return _alone_in(pod, container, span)


def _alone_in(pod: Node | None, container: Node, span: Span) -> Table:
    return _table(span, pod, containers=Items([container], span), initContainers=Items([], span))


def _with_shm(pod: Node | None, container: Node, size: Node | None, span: Span) -> Table:
    """A volume at /dev/shm, which yields to one that the container has there already."""
    name = Leaf(Const("shared-mem"), span)
    mount = _table(span, None, name=name, mountPath=Leaf(Const("/dev/shm"), span))
    volume = _table(
        span, None, name=name, emptyDir=Table({"sizeLimit": size} if size else {}, span)
    )
    mounts = Items([*items_of(node_at(container, "volumeMounts")), mount], span)
    pod = _table(span, pod, volumes=Items([*items_of(node_at(pod, "volumes")), volume], span))
    return _alone_in(pod, _table(span, container, volumeMounts=mounts), span)


def _trainer_pod(runtime: Node | None) -> Node | None:
    for job in items_of(node_at(runtime, "template", "spec", "replicatedJobs")):
        if text_at(job, "template", *_TRAINER_STEP) == "trainer" or text_at(job, "name") == "node":
            return node_at(job, "template", "spec", "template", "spec")
    return None


def _patches(spec: Node | None) -> Iterator[dict[str, Node]]:
    """What a TrainJob says about the nodes that it runs on."""
    pods = [node_at(each, "spec") for each in items_of(node_at(spec, "podTemplateOverrides"))]
    for patch in items_of(node_at(spec, "runtimePatches")):
        pods.append(_trainer_pod(node_at(patch, "trainingRuntimeSpec")))
    for pod in pods:
        yield {k: node for k, node in entries_of(pod).items() if k in ("nodeSelector", "affinity")}


def _torch_variables(
    trainer: Node | None, policy: Node | None, resources: Node | None, span: Span
) -> Iterator[Node]:
    if nodes := node_at(trainer, "numNodes") or node_at(policy, "numNodes"):
        yield _variable("PET_NNODES", nodes)
    ranks = node_at(trainer, "numProcPerNode") or node_at(policy, "torch", "numProcPerNode")
    amounts = [node_at(resources, key) for key in ("requests", "limits")]
    has_gpus = any("gpu" in key for each in amounts for key in entries_of(each))
    if text_at(ranks) in ("", "auto") and not has_gpus:
        cpus = value_at(amounts[0], "cpu") or value_at(amounts[1], "cpu") or counts.ONE
        ranks = Leaf(_whole_cpus(cpus), cpus.origin.span or span)
    yield _variable("PET_NPROC_PER_NODE", ranks or Leaf(Const("auto"), span))


def _whole_cpus(cpus: Value) -> Value:
    amount, origin = memory_bytes(cpus, decimal=True), cpus.origin._replace(editable=False)
    return with_origin(cpus, origin) if amount is None else Const(max(1, math.ceil(amount)), origin)


def _spec_of(nearby: Nearby, name: str, kind: str) -> Node | None:
    for document in nearby(kind) if name else ():
        if (
            text_at(document, "kind").endswith(kind)
            and text_at(document, "metadata", "name") == name
        ):
            return node_at(document, "spec")
    return None


def _variable(name: str, value: Node) -> Node:
    return Table({"name": Leaf(Const(name), value.span), "value": value}, value.span)


def _table(span: Span, base: Node | None, /, **changes: Node) -> Table:
    return Table({**entries_of(base), **changes}, base.span if base else span)
