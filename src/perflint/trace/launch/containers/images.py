"""Which of the project's Dockerfiles an image's name refers to, and a container's own limits."""

from __future__ import annotations

import os
import re
from dataclasses import replace

from perflint.core.resources import Limit
from perflint.core.spans import Span
from perflint.core.values import Basis, Value, number_of
from perflint.trace.launch.commands.call import Build, Call, Process
from perflint.trace.launch.commands.devices import memory_bytes
from perflint.trace.launch.commands.paths import bases
from perflint.trace.launch.commands.unfollowed import stand_in
from perflint.trace.launch.commands.words import Word
from perflint.trace.launch.containers.dockerfile import UNSEEN_ENTRY_POINT, Image, build_image
from perflint.trace.stated.starting import keep_thread_variables
from perflint.trace.threads import thread_variables

DEFAULT_SHM_BYTES = 64 * 2**20
_PUBLIC = re.compile(
    r"(docker\.io/)?(library/)?(nvcr\.io/nvidia/|(nvidia|pytorch|tensorflow|huggingface|rayproject"
    r"|jupyter|bitnami|grafana|prom|minio|continuumio|rocm|envoyproxy|istio|amazon|google)/"
    r"|(python|julia|ubuntu|debian|alpine|busybox|redis|postgres|mysql|mariadb|mongo|nginx|node"
    r"|rabbitmq|memcached|elasticsearch|traefik|caddy)$)"
)


def repository(image: str) -> str:
    return re.sub(r"(@.*|:[^/]*)$", "", image)


def is_public(image: str) -> bool:
    return _PUBLIC.match(repository(image)) is not None


def built(build: Build, process: Process) -> Image:
    process.tracing.launched.add(build.dockerfile)
    return build_image(build, process.tracing.files)


def image_named(name: str, call: Call, process: Process, only_image: bool = True) -> Image:
    image = _find_image(name, call, process, only_image)
    return replace(image, name=repository(name).rpartition("/")[2].replace("\0", "*"))


def run_unseen(call: Call, process: Process) -> None:
    """An entry point that is not known is a job if it shows any sign of computing."""
    tracing, gpus = process.tracing, call.resources.gpus
    if not stand_in(call, process):
        if gpus is None and thread_variables(tracing.catalogue).isdisjoint(call.env.variables):
            return
        keep_thread_variables(call.command(), process.timeline, tracing)
    name = call.name.removeprefix(UNSEEN_ENTRY_POINT)
    hint = "write the command here, or add the image's Dockerfile to the project"
    process.gap(call.span, f"what the image {name} runs is not known", hint)


def _find_image(name: str, call: Call, process: Process, only_image: bool) -> Image:
    """The image that a name stands for.

    Unless a build of it was seen, it is the Dockerfile that shares its name, or else the nearest,
    provided that no other image could as well be the project's own.
    """
    if build := process.builds.get(repository(name)):
        return built(build, process)
    if not name or is_public(name):
        return Image()
    files, short = process.tracing.files, repository(name).rpartition("/")[2]
    candidates = []
    if re.fullmatch(r"[\w.-]+", short):
        for spelt in (f"{short}/Dockerfile", f"Dockerfile.{short}", f"{short}.Dockerfile"):
            candidates += files.find(spelt)
    for base in bases(call, files) if only_image else ():
        near = ("Dockerfile", "Containerfile", "docker/Dockerfile")
        candidates += filter(files.is_file, (os.path.join(base, spelt) for spelt in near))
    if not candidates:
        return Image()
    shown = os.path.relpath(candidates[0], files.root).replace(os.sep, "/")
    process.assume(f"the image {short.replace(chr(0), '*')} is built from {shown}")
    return built(Build(candidates[0]), process)


def without_gpus(call: Call, process: Process, container: str) -> Call:
    if not call.resources.hardware.gpus:
        return call
    process.assume(f"{container} has no GPU, as under Docker's default runtime")
    return call.limited(gpus=Limit(0, "Docker's default", call.span, Basis.DEFAULT))


def default_shm(label: str, span: Span, remedy: str) -> Limit:
    return Limit(DEFAULT_SHM_BYTES, label, span, Basis.DEFAULT, remedy=remedy)


def size_limit(given: Word | None, label: str, decimal: bool = False) -> Limit | None:
    amount = memory_bytes(given.value, decimal=decimal) if given else 0
    return Limit(amount, label, given.site) if given and amount != 0 else None


def quota_limit(
    cpus: Word | None, quota: Word | None, period: Word | None, label: str
) -> Limit | None:
    """A count of CPUs, or microseconds in each period. Zero and -1 mean no limit."""
    given = cpus or quota
    if given is None:
        return None
    amount = number_of(given.value)
    if amount is not None and amount <= 0:
        return None
    if cpus is None:
        length: Value | None = period.value if period else None
        microseconds = number_of(length) if length else 100_000
        amount = amount / microseconds if amount and microseconds else None
    return Limit(amount, label, given.site)
