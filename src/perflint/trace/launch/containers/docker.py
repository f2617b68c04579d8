"""`docker build` and `docker run`, and podman's."""

from __future__ import annotations

import os
from dataclasses import replace

from perflint.core.command import Environment
from perflint.core.resources import Limit, Resources
from perflint.core.values import number_of
from perflint.trace.launch.commands.call import Build, Call, Process, command_group
from perflint.trace.launch.commands.devices import cpu_list
from perflint.trace.launch.commands.env_files import with_env_file
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.paths import find_file, find_folder
from perflint.trace.launch.commands.words import Word, count_items, word
from perflint.trace.launch.containers import images
from perflint.trace.launch.containers.dockerfile import enter


def note_build(options: Options, call: Call, process: Process) -> None:
    files = process.tracing.files
    context = find_folder(options.rest[0].outline, call, files) if options.rest else None
    default = word(os.path.join(context or call.cwd, "Dockerfile"))
    if found := find_file(options.word("-f", "--file") or default, call, files):
        arguments = tuple(option.value for option in options.every("--build-arg"))
        build = Build(found.path, context or "", options.text("--target"), arguments)
        for tag in options.every("-t", "--tag"):
            process.builds[images.repository(tag.value.outline)] = build


def run_container(options: Options, call: Call, process: Process) -> None:
    if not options.operands:
        return
    name, command = options.operands[0], options.rest
    inside = replace(call, env=Environment(), resources=_resources(options, call), mounts=())
    if not _asks_for_gpus(options, call):
        inside = images.without_gpus(inside, process, "a container that is run without --gpus")
    if options.open:
        inside = inside.opened_by("unread options of `docker run`")
    for option in options.every("--env-file"):
        inside = with_env_file(option.value, inside, process, literal=True)
    for option in options.every("-e", "--env"):
        passed = call.variable(option.value.outline)
        inside = inside.exporting(option.value.outline, passed) if passed else inside
        inside = inside.assigning(option.value)
    for host, inner in _volumes(options):
        inside = with_volume(host, inner, inside, process)
    entrypoint = options.word("--entrypoint")
    image = images.image_named(name.outline, call, process)
    workdir = options.text("-w", "--workdir")
    inside = enter(image, inside, process, entrypoint and [entrypoint], command, workdir)
    group = command_group(f"{call.name} run", call.span)
    group.resources = inside.resources
    with process.members(group) as container:
        container.run(inside)


def with_volume(host: str, inner: str, call: Call, process: Process) -> Call:
    files = process.tracing.files
    path = os.path.normpath(os.path.join(call.cwd, host))
    if "\0" in host or not (files.is_dir(path) or files.is_file(path)):
        return call
    return replace(call, mounts=(*call.mounts, (os.path.normpath(inner), path)))


def _volumes(options: Options) -> list[tuple[str, str]]:
    pairs = []
    for option in options.every("-v", "--volume", "--tmpfs"):
        host, _, inner = option.value.outline.partition(":")
        pairs.append(("\0", host) if option.flag == "--tmpfs" else (host, inner.partition(":")[0]))
    for option in options.every("--mount"):
        entries = dict(entry.partition("=")[::2] for entry in option.value.outline.split(","))
        inner = entries.get("target") or entries.get("dst") or entries.get("destination", "")
        pairs.append((entries.get("source") or entries.get("src", "\0"), inner))
    return pairs


def _resources(options: Options, call: Call) -> Resources:
    cpus, quota, cpuset = (options.word(f) for f in ("--cpus", "--cpu-quota", "--cpuset-cpus"))
    label = "--cpus" if cpus else "--cpu-quota"
    replaced = any(inner.rstrip("/") in ("/dev/shm", "/dev") for _, inner in _volumes(options))
    shm = images.size_limit(options.word("--shm-size"), "--shm-size")
    if replaced or options.text("--ipc") not in ("", "private", "shareable"):
        shm = None
    elif shm is None and not options.open:
        shm = images.default_shm("Docker's default", call.span, "--shm-size={n}")
    return Resources(
        call.resources.hardware,
        cpuset=cpuset and cpu_list(cpuset, "--cpuset-cpus"),
        quota=images.quota_limit(cpus, quota, options.word("--cpu-period"), label),
        memory=images.size_limit(options.word("-m", "--memory"), "--memory"),
        shm=shm,
        gpus=_gpus(options.word("--gpus")),
        scheduler="docker",
    )


def _asks_for_gpus(options: Options, call: Call) -> bool:
    """NVIDIA's variable is of use only on a host whose default runtime is NVIDIA's."""
    variables = (option.value.outline for option in options.every("-e", "--env"))
    return (
        options.open
        or call.name == "nvidia-docker"
        or options.has("--gpus", "--runtime", "--device", "--privileged")
        or any(name.startswith("NVIDIA_VISIBLE_DEVICES") for name in variables)
    )


def _gpus(given: Word | None) -> Limit | None:
    if given is None:
        return None
    if "device=" in given.outline:
        count = number_of(count_items(given.pieces, ","))
    else:
        count = number_of(given.value)
    return Limit(count, "--gpus", given.site) if count and count > 0 else None
