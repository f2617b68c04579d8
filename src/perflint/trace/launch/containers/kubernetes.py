"""Kubernetes workloads of any kind that holds a pod's specification. Each container is a job."""

from __future__ import annotations

import math
import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from perflint.core.job import Job
from perflint.core.resources import Limit, Resources
from perflint.core.values import Const, Origin, Unknown, Value, at_least
from perflint.project.files import Files
from perflint.trace.config.nodes import Items, Node, Table, node_at, value_at
from perflint.trace.instances import on_instance
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.devices import limit, memory_bytes
from perflint.trace.launch.commands.words import Text, Word, replaced
from perflint.trace.launch.containers import images
from perflint.trace.launch.containers.dockerfile import enter
from perflint.trace.launch.containers.manifests import entries_of, items_of, text_at, word_of
from perflint.trace.launch.containers.operators import as_pod, as_ray_task
from perflint.trace.launch.containers.templates import read_manifest
from perflint.trace.launch.kinds import text_or_empty

# These say how jobs are to be run, and start none.
_NO_JOBS = ("CustomResourceDefinition", "TrainingRuntime", "ClusterTrainingRuntime")
_INSTANCE_LABEL = "kubernetes.io/instance-type"
_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_SHM_REMEDY = "mount an emptyDir with `medium: Memory` and `sizeLimit: {n}` at /dev/shm"


def trace_manifest(call: Call, process: Process) -> None:
    trace_documents(read_manifest(call.span.path, process.tracing.files), call, process)


def trace_documents(documents: list[Node], call: Call, process: Process) -> None:
    files = process.tracing.files
    documents = [item for each in documents for item in items_of(node_at(each, "items") or each)]
    nearby = partial(_nearby, documents, os.path.dirname(call.span.path), files)
    documents = [as_pod(each, nearby, files) for each in documents]
    found = [
        _Container(node, pod, document, documents, call, process)
        for document in documents
        if text_at(document, "kind") not in _NO_JOBS
        for pod, node in _containers(document)
    ]
    own = {images.repository(each.image) for each in found if not images.is_public(each.image)}
    for container in found:
        container.trace(only_image=len(own) == 1)


def _containers(node: Node) -> Iterator[tuple[Node, Node]]:
    """Every container, with the node that holds it."""
    children = list(node.items) if isinstance(node, Items) else []
    for key, child in entries_of(node).items():
        if key in ("containers", "initContainers", "container"):
            yield from ((node, each) for each in items_of(child) if isinstance(each, Table))
        else:
            children.append(child)
    for child in children:
        yield from _containers(child)


def _nearby(documents: list[Node], folder: str, files: Files, kind: str) -> Iterator[Node]:
    """A file's own documents, then those of the files beside it that mention a kind."""
    yield from documents
    for name in files.list_dir(folder):
        path = os.path.join(folder, name)
        if name.endswith((".yaml", ".yml")) and kind in text_or_empty(path, files):
            yield from read_manifest(path, files)


def _instance_type(pod: Node) -> str:
    """The one type of node that a pod may run on."""
    for key, node in entries_of(node_at(pod, "nodeSelector")).items():
        if key.endswith(_INSTANCE_LABEL):
            return text_at(node)
    terms = items_of(node_at(pod, "affinity", "nodeAffinity", _REQUIRED, "nodeSelectorTerms"))
    named = {
        text_at(value)
        for term in terms
        for match in items_of(node_at(term, "matchExpressions"))
        if text_at(match, "key").endswith(_INSTANCE_LABEL) and text_at(match, "operator") == "In"
        for value in items_of(node_at(match, "values"))
    }
    return " or ".join(sorted(named))


class _Container:
    def __init__(
        self,
        node: Node,
        pod: Node,
        document: Node,
        documents: list[Node],
        call: Call,
        process: Process,
    ) -> None:
        self._node, self._pod, self._document, self._documents = node, pod, document, documents
        self._call, self._process, self._files = call, process, process.tracing.files
        self.image = text_at(node, "image")

    def trace(self, only_image: bool) -> None:
        node = self._node
        names = (text_at(self._document, "metadata", "name"), text_at(node, "name"))
        written = (
            node_at(node, "command") or node_at(node, "args") or node_at(node, "image") or node
        )
        resources, instance = self._resources(), _instance_type(self._pod)
        resources = on_instance(instance, resources) if instance else resources
        call = replace(self._call, span=written.span, resources=resources)
        job = Job(call.span.path, "/".join(filter(None, names)), call.resources)
        with self._process.submitted(job) as process:
            call = self._environment(self._operator_variables(call))
            if text_at(self._document, "kind") == "RayJob":
                call = as_ray_task(call, self._word(self._document, "spec", "entrypointNumCpus"))
            call = replace(call, written=dict(self._mounted_texts()))
            image = images.image_named(self.image, call, process, only_image)
            if text_at(self._document, "kind") in ("RayCluster", "RayService", "RayJob"):
                image.name = ""  # the operator starts Ray there, which only waits for jobs
            command, arguments = (self._words(key, call) for key in ("command", "args"))
            workdir = text_at(node, "workingDir")
            process.spawn(enter(image, call, process, command or None, arguments, workdir))

    def _word(self, node: Node | None, *keys: str) -> Word | None:
        return word_of(node_at(node, *keys), self._files)

    def _words(self, key: str, call: Call) -> list[Word]:
        words = (self._word(item) for item in items_of(node_at(self._node, key)))
        return [_expanded(each, call) for each in words if each]

    def _resources(self) -> Resources:
        limits = node_at(self._node, "resources", "limits")
        cpu = self._word(limits, "cpu")
        amount = memory_bytes(cpu.value, decimal=True) if cpu else None
        gpus = next(
            (node for key, node in entries_of(limits).items() if key.endswith("/gpu")), None
        )
        count = self._word(gpus)
        return Resources(
            self._call.resources.hardware,
            quota=Limit(amount, "limits.cpu", cpu.site) if cpu and amount != 0 else None,
            memory=images.size_limit(self._word(limits, "memory"), "limits.memory", decimal=True),
            shm=self._shm(),
            gpus=limit(count.value, "the GPU limit") if count and at_least(count.value) else None,
            scheduler="kubernetes",
        )

    def _shm(self) -> Limit | None:
        # With no image it is a patch, and the volume may be in the manifest that it changes.
        if text_at(self._pod, "hostIPC") == "True" or node_at(self._node, "image") is None:
            return None
        for mount in items_of(node_at(self._node, "volumeMounts")):
            if text_at(mount, "mountPath").rstrip("/") in ("/dev/shm", "/dev"):
                for volume in items_of(node_at(self._pod, "volumes")):
                    if text_at(volume, "name") == text_at(mount, "name"):
                        size = self._word(volume, "emptyDir", "sizeLimit")
                        return images.size_limit(size, "sizeLimit", decimal=True)
                return None
        named = node_at(self._node, "name") or node_at(self._node, "image") or self._node
        return images.default_shm("the container runtime's default", named.span, _SHM_REMEDY)

    def _operator_variables(self, call: Call) -> Call:
        """What Kubeflow's operator tells each pod of a PyTorchJob."""
        spec = node_at(self._document, "spec")
        replicas = entries_of(node_at(spec, "pytorchReplicaSpecs")).values()
        if not replicas:
            return call
        pods = Const(sum(at_least(value_at(replica, "replicas"), 1) for replica in replicas))
        call = call.setting(
            counts.mirrored("PET_NNODES", pods),
            counts.mirrored("WORLD_SIZE", pods),
            counts.rank_of("RANK", pods),
        )
        ranks = self._word(spec, "nprocPerNode") or self._word(
            spec, "elasticPolicy", "nProcPerNode"
        )
        if ranks:
            return call.exporting("PET_NPROC_PER_NODE", ranks)
        return call.setting(
            counts.provided("PET_NPROC_PER_NODE", Const("auto"), "the default of nprocPerNode")
        )

    def _environment(self, call: Call) -> Call:
        for source in items_of(node_at(self._node, "envFrom")):
            name = text_at(source, "configMapRef", "name")
            data = self._config_map(name) if name else {}
            if data is None:
                call = call.opened_by(f"the ConfigMap {name}")
            for key, node in (data or {}).items():
                call = call.exporting(text_at(source, "prefix") + key, self._word(node) or Word(()))
        for entry in items_of(node_at(self._node, "env")):
            other = node_at(entry, "valueFrom")
            given = self._referenced(other, call) if other else self._word(entry, "value")
            call = call.exporting(
                text_at(entry, "name"), _expanded(given or Word((), entry.span), call)
            )
        return call

    def _referenced(self, source: Node, call: Call) -> Word:
        if name := text_at(source, "configMapKeyRef", "name"):
            data = self._config_map(name) or {}
            if given := self._word(data.get(text_at(source, "configMapKeyRef", "key"))):
                return given
        value: Value = Unknown("the cluster supplies it", Origin(source.span))
        resource = text_at(source, "resourceFieldRef", "resource")
        if resource in ("limits.cpu", "requests.cpu"):
            value = self._cpus(resource, node_at(source, "resourceFieldRef"), call)
        return Word((value,), source.span)

    def _cpus(self, resource: str, reference: Node | None, call: Call) -> Value:
        """A request defaults to the limit, and the limit to the node."""
        amounts = node_at(self._node, "resources")
        given = value_at(amounts, *resource.split(".")) or value_at(amounts, "limits", "cpu")
        if given is None:
            return call.resources.host_cpus() if resource == "limits.cpu" else Const(0)
        amount = memory_bytes(given, decimal=True)
        divisor = memory_bytes(value_at(reference, "divisor") or Const(1), decimal=True) or 1
        origin = Origin(reference.span if reference else None, resource, parents=(given.origin,))
        if amount is None:
            return Unknown(f"{resource} is not known", origin)
        return Const(math.ceil(round(amount / divisor, 6)), origin)

    def _mounted_texts(self) -> Iterator[tuple[str, Text]]:
        """The files that ConfigMaps put into the container, among which may be its script."""
        volumes = {text_at(each, "name"): each for each in items_of(node_at(self._pod, "volumes"))}
        for mount in items_of(node_at(self._node, "volumeMounts")):
            name = text_at(volumes.get(text_at(mount, "name")), "configMap", "name")
            path, only = text_at(mount, "mountPath"), text_at(mount, "subPath")
            for key, node in ((self._config_map(name) if name else None) or {}).items():
                if (
                    key.endswith((".py", ".sh"))
                    and only in ("", key)
                    and (text := self._word(node))
                ):
                    yield path if only else posixpath.join(path, key), text.pieces

    def _config_map(self, name: str) -> dict[str, Node] | None:
        folder = os.path.dirname(self._call.span.path)
        for document in _nearby(self._documents, folder, self._files, "ConfigMap"):
            if (
                text_at(document, "kind") == "ConfigMap"
                and text_at(document, "metadata", "name") == name
            ):
                return entries_of(node_at(document, "data"))
        return None


def _expanded(given: Word, call: Call) -> Word:
    """Kubernetes replaces `$(NAME)` for the container's own variables, and leaves any other."""
    pieces = given.pieces
    for name in dict.fromkeys(re.findall(r"\$\((\w+)\)", given.outline)):
        if value := call.variable(name):
            pieces = replaced(pieces, re.escape(f"$({name})"), value.pieces)
    return Word(pieces, given.site)
