"""Compose files. Each service is a job."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import replace

from perflint.core.command import Environment, Setting
from perflint.core.job import Job
from perflint.core.resources import Limit, Resources
from perflint.core.spans import Span
from perflint.core.values import Const, at_least, number_of
from perflint.trace.config.nodes import Items, Leaf, Node, Table, node_at
from perflint.trace.config.read import read_config, read_dotenv
from perflint.trace.launch.commands.call import Build, Call, Process, command_group
from perflint.trace.launch.commands.devices import cpu_list
from perflint.trace.launch.commands.env_files import with_env_file
from perflint.trace.launch.commands.options import PYTHON, Options
from perflint.trace.launch.commands.paths import find_file
from perflint.trace.launch.commands.source import Spliced
from perflint.trace.launch.commands.words import Word, count_of
from perflint.trace.launch.containers import images
from perflint.trace.launch.containers.docker import with_volume
from perflint.trace.launch.containers.dockerfile import Image, enter
from perflint.trace.launch.containers.manifests import entries_of, items_of, word_of
from perflint.trace.launch.shell.expansion import Expander
from perflint.trace.launch.shell.lexer import Lexer, literal_words
from perflint.trace.launch.shell.state import State

_MAIN_FILES = ("compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml")
_APPENDED = ("volumes", "env_file", "tmpfs", "environment")


def trace_compose(call: Call, process: Process) -> None:
    path, files = call.span.path, process.tracing.files
    services = node_at(read_config(path, files), "services")
    stem, suffix = os.path.splitext(path)
    if files.is_file(override := f"{stem}.override{suffix}"):
        process.tracing.launched.add(override)
        services = _merged(services, node_at(read_config(override, files), "services"))
    if not isinstance(services, Table):
        return
    _trace_services(_over_main_file(services, call, process), call, process)


def run_compose(options: Options, call: Call, process: Process) -> None:
    """Files that are given together are merged in order, and none of them runs alone."""
    files = process.tracing.files
    if not options.rest or options.rest[0].text != "up":
        if any(PYTHON.fullmatch(each.outline) for each in options.rest[:-1]):
            process.gap(call.span, "of Compose's commands, only `up` is followed")
        return
    named = [find_file(option.value, call, files) for option in options.every("-f", "--file")]
    paths = [found.path for found in named if found]
    if len(paths) < 2 or len(paths) < len(named):
        return
    services: Node | None = None
    for path in paths:
        services = _merged(services, node_at(read_config(path, files), "services"))
    if isinstance(services, Table):
        process.tracing.launched.update(paths)
        span, resources = Span(paths[-1], 1, 1, 1, 1), Resources(call.resources.hardware)
        engine = Call((), Environment(), os.path.dirname(paths[0]), resources, span)
        _trace_services(services, engine, process, call.env.variables.values())


def _trace_services(
    services: Table, call: Call, process: Process, exported: Iterable[Setting] = ()
) -> None:
    files = process.tracing.files
    scope = Expander(State({}, call.cwd, ()))
    scope.special = {"$": (Const("$"),), "PWD": (Const(call.cwd),)}.get
    dotenv = os.path.join(call.cwd, ".env")
    for name, setting in read_dotenv(dotenv, files).items() if files.is_file(dotenv) else ():
        scope.assign(name, (setting.value,), setting.site)
    for setting in exported:
        scope.assign(setting.name, (setting.value,), setting.site)
    readers = [
        _Service(name, _extended(node, services, call, process), services, scope, call, process)
        for name, node in services.entries.items()
    ]
    for service in readers:
        service.note_build()
    own = {name for each in readers if (name := each.text("image")) and not images.is_public(name)}
    for service in readers:
        service.trace(only_image=len(own) == 1 and not any(each.build() for each in readers))


def _over_main_file(services: Table, call: Call, process: Process) -> Table:
    """A service with no image and no build only changes the one in the folder's main file."""
    files, entries = process.tracing.files, dict(services.entries)
    paths = (os.path.join(call.cwd, name) for name in _MAIN_FILES)
    main = next(filter(files.is_file, paths), call.span.path)
    for name, node in entries.items() if main != call.span.path else ():
        if not (node_at(node, "image") or node_at(node, "build")):
            entries[name] = (
                _merged(node_at(read_config(main, files), "services", name), node) or node
            )
    return replace(services, entries=entries)


def _merged(base: Node | None, over: Node | None, key: str = "") -> Node | None:
    if isinstance(base, Table) and isinstance(over, Table):
        merged = {
            k: _merged(base.entries.get(k), node, k) or node for k, node in over.entries.items()
        }
        return Table({**base.entries, **merged}, over.span, {**over.key_spans, **base.key_spans})
    if key in _APPENDED and base and over:
        parts = [part.items if isinstance(part, Items) else [part] for part in (base, over)]
        return Items([*parts[0], *parts[1]], over.span)
    return over or base


def _extended(node: Node, services: Node | None, call: Call, process: Process) -> Node:
    files, parent = process.tracing.files, node
    for _ in range(8):
        extends = node_at(parent, "extends")
        if named := word_of(node_at(extends, "file"), files):
            path = os.path.normpath(os.path.join(call.cwd, named.outline))
            if os.path.basename(path) not in _MAIN_FILES:
                process.tracing.launched.add(path)  # a template, which is not run as it stands
            services = (
                node_at(read_config(path, files), "services") if files.is_file(path) else None
            )
        name = word_of(node_at(extends, "service") or extends, files)
        found = node_at(services, name.outline) if name else None
        if found is None:
            break
        parent, node = found, _merged(found, node) or node
    return node


def _assignment(name: str, given: Word) -> Word:
    return Word((Const(f"{name}="), *given.pieces), given.site)


class _Service:
    def __init__(
        self, name: str, node: Node, services: Table, scope: Expander, call: Call, process: Process
    ) -> None:
        self._name, self._node, self._scope, self._process = name, node, scope, process
        self._header = services.key_spans.get(name, node.span)
        self._call = call

    def note_build(self) -> None:
        if (build := self.build()) and self.text("image"):
            self._process.builds[images.repository(self.text("image"))] = build

    def trace(self, only_image: bool) -> None:
        replicas = self._word("deploy", "replicas") or self._word("scale")
        if replicas and number_of(replicas.value) == 0:
            return
        job = Job(self._call.span.path, self._name, self._call.resources)
        with self._process.submitted(job) as process:
            build = self.build()
            image = images.built(build, process) if build else None
            image = image or images.image_named(self.text("image"), self._call, process, only_image)
            call = self._container(image, process)
            group = command_group(call.title, call.span)
            if replicas and at_least(count := count_of(replicas)) > 1:
                group.count = Setting("replicas", count, replicas.site)
                group.member_resources = call.resources
            else:
                job.resources = call.resources
            with process.members(group) as container:
                container.run(call)

    def build(self) -> Build | None:
        if node_at(self._node, "build") is None:
            return None
        context = self.text("build", "context") or self.text("build")
        context = os.path.normpath(os.path.join(self._call.cwd, context.replace("\0", "")))
        name = self.text("build", "dockerfile").replace("\0", "") or "Dockerfile"
        path = os.path.normpath(os.path.join(context, name))
        arguments = tuple(self._assignments(node_at(self._node, "build", "args")))
        is_file = self._process.tracing.files.is_file(path)
        return Build(path, context, self.text("build", "target"), arguments) if is_file else None

    def text(self, *keys: str) -> str:
        given = self._word(*keys)
        return given.outline if given else ""

    def _container(self, image: Image, process: Process) -> Call:
        written = node_at(self._node, "command") or node_at(self._node, "entrypoint")
        span: Span = written.span if written else self._header
        call = replace(self._call, span=span, resources=self._resources())
        for entry in items_of(node_at(self._node, "env_file")):
            if name := self._interpolated(node_at(entry, "path") or entry):
                call = with_env_file(name, call, self._process)
        for assignment in self._assignments(node_at(self._node, "environment")):
            call = call.assigning(assignment)
        if not self._asks_for_gpus(call):
            call = images.without_gpus(call, process, "a service that reserves no device")
        for host, inner in self._volumes():
            call = with_volume(host, inner, call, self._process)
        entrypoint, command = self._command("entrypoint"), self._command("command") or ()
        return enter(image, call, self._process, entrypoint, command, self.text("working_dir"))

    def _word(self, *keys: str) -> Word | None:
        return self._interpolated(node_at(self._node, *keys))

    def _interpolated(self, node: Node | None) -> Word | None:
        given = word_of(node, self._process.tracing.files)
        if given is None or "$" not in given.outline or given.site is None:
            return given
        source = Spliced(given.pieces, given.site)
        token = Lexer(source).whole(0, len(source.text), quoted=True)
        return Word(self._scope.text(token.parts), given.site)

    def _assignments(self, node: Node | None) -> list[Word]:
        """A list of `NAME=value`, or a mapping. A name alone takes the caller's value."""
        words = []
        for entry in items_of(node):
            for name, value in entries_of(entry).items():
                if given := self._interpolated(value) or self._callers(name):
                    words.append(_assignment(name, given))
            if isinstance(entry, Leaf) and (given := self._interpolated(entry)):
                passed = self._callers(given.outline)
                words.append(_assignment(given.outline, passed) if passed else given)
        return words

    def _callers(self, name: str) -> Word | None:
        """A variable of the shell that runs Compose, or of `.env`."""
        held = self._scope.state.variables.get(name)
        return Word(held.text, held.site) if held else None

    def _command(self, key: str) -> list[Word] | None:
        node = node_at(self._node, key)
        if isinstance(node, Items):
            return list(filter(None, map(self._interpolated, node.items)))
        line = self._interpolated(node)
        if line is None or node is None:
            return None
        source = Spliced(line.pieces, node.span)
        return literal_words(source, 0, len(source.text))

    def _volumes(self) -> list[tuple[str, str]]:
        pairs = []
        for key in ("volumes", "tmpfs"):
            for entry in items_of(node_at(self._node, key)):
                nodes = (node_at(entry, "source"), node_at(entry, "target"), entry)
                source, target, short = (
                    each.outline if each else "" for each in map(self._interpolated, nodes)
                )
                host, _, inner = short.partition(":") if key == "volumes" else ("\0", "", short)
                pairs.append((source or host or "\0", target or inner.partition(":")[0]))
        return pairs

    def _resources(self) -> Resources:
        limits = ("deploy", "resources", "limits")
        cpus, cpuset = self._word(*limits, "cpus") or self._word("cpus"), self._word("cpuset")
        memory = images.size_limit(self._word(*limits, "memory"), "limits.memory")
        label = "cpus" if cpus else "cpu_quota"
        shm = images.size_limit(self._word("shm_size"), "shm_size")
        replaced = any(inner.rstrip("/") in ("/dev/shm", "/dev") for _, inner in self._volumes())
        if replaced or self.text("ipc") not in ("", "private", "shareable"):
            shm = None
        elif shm is None:
            shm = images.default_shm("Docker's default", self._header, "shm_size: {n}")
        return Resources(
            self._call.resources.hardware,
            cpuset=cpuset and cpu_list(cpuset, "cpuset"),
            quota=images.quota_limit(
                cpus, self._word("cpu_quota"), self._word("cpu_period"), label
            ),
            memory=memory or images.size_limit(self._word("mem_limit"), "mem_limit"),
            shm=shm,
            gpus=self._gpus(),
            scheduler="compose",
        )

    def _asks_for_gpus(self, call: Call) -> bool:
        return bool(
            node_at(self._node, "deploy", "resources", "reservations", "devices")
            or any(node_at(self._node, key) for key in ("gpus", "runtime", "devices", "privileged"))
            or call.variable("NVIDIA_VISIBLE_DEVICES")
        )

    def _gpus(self) -> Limit | None:
        for device in items_of(
            node_at(self._node, "deploy", "resources", "reservations", "devices")
        ):
            if listed := items_of(node_at(device, "device_ids")):
                return Limit(len(listed), "device_ids", listed[0].span)
            count = self._interpolated(node_at(device, "count"))
            if count and at_least(count.value):
                return Limit(at_least(count.value), "count", count.site)
        return None
