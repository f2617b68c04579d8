"""The environment, the command line, the affinity mask and the shell."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from perflint.core.command import Command, Environment, Ineffective, Setting, Why
from perflint.core.job import Group, Role
from perflint.core.resources import Limit
from perflint.core.spans import Span
from perflint.core.values import (
    UNKNOWN,
    Const,
    Origin,
    Value,
    number_of,
    with_origin,
)
from perflint.trace.python.domains.hotness import slow_passes
from perflint.trace.python.machine.objects import (
    NONE,
    Call,
    Native,
    Obj,
    Object,
    scalar,
    string,
    truth,
)
from perflint.trace.python.machine.registry import STATEMENTS, intrinsic, intrinsic_value
from perflint.trace.python.parsing import syntax
from perflint.trace.python.semantics import text
from perflint.trace.python.semantics.containers import (
    ANY_LENGTH,
    Content,
    Sequence,
    sequence,
)
from perflint.trace.python.semantics.environ import (
    Environ,
)
from perflint.trace.timeline import Timeline

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_TRANSFER = re.compile(
    r"\s*(wget|curl|aria2c|aws|gsutil|gcloud|rclone|rsync|scp|ssh|git|yt-dlp|sbatch|qsub|bsub|kubectl|azcopy|s5cmd)\b"
)
_LONE_EXPORT = re.compile(r"\s*(?:export|set)\s+(\w+)=[\"']?([^\s;&\"']*)[\"']?\s*;?\s*")


@intrinsic_value("os.environ", "os.environb")
def _environ(vm: Interpreter, span: Span) -> Obj:
    return Environ(vm)


@intrinsic("os.getenv")
def _getenv(vm: Interpreter, call: Call) -> Obj:
    return vm.call_method(Environ(vm), "get", call)


@intrinsic("os.register_at_fork")
def _register_at_fork(vm: Interpreter, call: Call) -> Obj:
    if (hook := call.get(None, "after_in_child")) is not None:
        vm.process.put("after fork", (*vm.process.state.get("after fork", ()), hook))
    return NONE


@intrinsic("os.putenv")
def _putenv(vm: Interpreter, call: Call) -> Obj:
    Environ(vm).set_item(vm, call.arg(0), call.arg(1), call.span)
    return NONE


@intrinsic("unittest.mock.patch.dict")
def _patch(vm: Interpreter, call: Call) -> Obj:
    patched = call.arg(0)
    return Patch(patched, call.without_first()) if isinstance(patched, Environ) else UNKNOWN


class Patch(Object):
    """Variables that hold for the length of a `with` block."""

    def __init__(self, environ: Environ, values: Call) -> None:
        self.environ, self.values = environ, values

    def manage(self, vm: Interpreter, body: Callable[[Obj], None], span: Span) -> None:
        before = self.environ.env(vm)
        self.environ.update(vm, self.values)
        body(self.environ)
        self.environ.write(vm, before)


@dataclass(slots=True)
class _Argv:
    argv: Sequence | None = None


@intrinsic_value("sys.argv")
def command_line(vm: Interpreter, span: Span) -> Obj:
    made = vm.state(_Argv)
    if made.argv is None:
        words = [
            Const(str(w.value), w.origin) if isinstance(w, Const) else w for w in vm.command.argv
        ]
        content = (
            Content((*words, UNKNOWN), ANY_LENGTH)
            if vm.command.argv_open
            else Content(tuple(words))
        )
        made.argv = Sequence(vm, content)
    return made.argv


class SearchPath(Object):
    def attribute(self, vm: Interpreter, name: str, span: Span) -> Obj | None:
        def add(vm: Interpreter, call: Call) -> Obj:
            if folder := string(call.arg(len(call.args) - 1)):
                vm.importer.add_folder(folder)
            return NONE

        return Native(add) if name in ("insert", "append") else UNKNOWN


@intrinsic_value("sys.path")
def _search_path(vm: Interpreter, span: Span) -> Obj:
    return SearchPath()


@intrinsic_value("sys.executable")
def _executable(vm: Interpreter, span: Span) -> Obj:
    return Const("python")


def _by_system(vm: Interpreter, linux: str, macos: str, windows: str) -> Const:
    return Const({"linux": linux, "macos": macos, "windows": windows}[vm.tracing.hardware.os])


@intrinsic_value("sys.platform")
def _platform(vm: Interpreter, span: Span) -> Obj:
    return _by_system(vm, "linux", "darwin", "win32")


@intrinsic_value("os.name")
def _os_name(vm: Interpreter, span: Span) -> Obj:
    return _by_system(vm, "posix", "posix", "nt")


@intrinsic("platform.system")
def _system_name(vm: Interpreter, call: Call) -> Obj:
    return _by_system(vm, "Linux", "Darwin", "Windows")


@intrinsic_value("sys.version_info")
def _version(vm: Interpreter, span: Span) -> Obj:
    pinned = vm.version("python")
    return sequence(
        vm, [*map(Const, pinned[:2]), UNKNOWN] if pinned else [Const(3), UNKNOWN], "tuple"
    )


@intrinsic("os.sched_getaffinity", "psutil.Process.cpu_affinity")
def _get_affinity(vm: Interpreter, call: Call) -> Obj:
    if len(call.args) > 1:
        return _set_affinity(vm, call)
    count = vm.process.resources.mask_cpus()
    origin = count.origin._replace(span=call.span, label="the affinity mask")
    return Sequence(vm, Content((ANY_LENGTH,), with_origin(count, origin)), "set")


@intrinsic("os.sched_setaffinity")
def _set_affinity(vm: Interpreter, call: Call) -> Obj:
    limit = Limit(number_of(vm.length(call.arg(1), call.span)), "sched_setaffinity", call.span)
    vm.process.put("resources", replace(vm.process.resources, cpuset=limit))
    vm.process.pinned = vm.timeline.tick()
    return NONE


@intrinsic("psutil.cpu_count")
def _psutil_count(vm: Interpreter, call: Call) -> Obj:
    return count_cpus(
        vm, call, "psutil.cpu_count()", physical=truth(call.arg(0, "logical", Const(True))) is False
    )


@intrinsic("os.sysconf")
def _sysconf(vm: Interpreter, call: Call) -> Obj:
    counts = (string(call.arg(0)) or "").startswith("SC_NPROCESSORS")
    return count_cpus(vm, call, "os.sysconf()", physical=False) if counts else UNKNOWN


def count_cpus(vm: Interpreter, call: Call, label: str, physical: bool) -> Value:
    resources = vm.process.resources
    count = resources.host_cores() if physical else resources.host_cpus()
    return with_origin(count, count.origin._replace(span=call.span, label=label, editable=True))


@intrinsic("os.system", "os.popen")
def _system(vm: Interpreter, call: Call) -> Obj:
    slow_passes.note_long_pass(vm)
    run_shell(vm, scalar(call.arg(0)), call.site(0), call.span)
    return UNKNOWN


def run_shell(
    vm: Interpreter, source: Value, site: Span, span: Span, env: Environment | None = None
) -> Group | None:
    """Run shell text in a child, and wait for it. Returns the child, if it started anything."""
    spelt = text.spelling(source)
    note_transfer(vm, spelt)
    if export := _LONE_EXPORT.fullmatch(spelt):
        value: Value = UNKNOWN if "*" in export[2] else Const(export[2], Origin(site, export[1]))
        lost = Ineffective(Setting(export[1], value, site), Why.CHILD_SHELL, span)
        vm.process.put("env", replace(vm.process.env, lost=(*vm.process.env.lost, lost)))
        return None
    if spelt == "*" or vm.partial:
        return None
    # What we could not work out becomes a word that the shell cannot work out either.
    script = Const(
        spelt if isinstance(source, Const) else spelt.replace("*", "{{x}}"), Origin(site)
    )
    return run_child(
        vm,
        span,
        env,
        lambda command, timeline: vm.tracing.languages.shell(script, command, timeline, vm.tracing),
    )


def _shell_line(vm: Interpreter, node: syntax.Shell) -> None:
    run_shell(vm, scalar(vm.evaluate(node.source)), vm.span(node.source.at), vm.span(node.at))


STATEMENTS[syntax.Shell] = _shell_line


def note_transfer(vm: Interpreter, command: str) -> None:
    """A process that runs a download or a remote copy spends its time waiting."""
    vm.process.waits |= _TRANSFER.match(command) is not None


def run_child(
    vm: Interpreter,
    span: Span,
    env: Environment | None,
    run: Callable[[Command, Timeline], None],
    argv: tuple[Value, ...] = (),
) -> Group | None:
    command = Command(
        argv, env or vm.process.env, vm.cwd, vm.process.resources, span, mounts=vm.command.mounts
    )
    group = Group(
        role=Role.COMMAND, label="a child process", span=span, count=Setting("", Const(1))
    )
    run(command, vm.timeline.start(group))
    vm.timeline.stop(group)
    if group.body.events or group.body.groups:
        return group
    vm.timeline.body.groups.remove(group)
    return None
