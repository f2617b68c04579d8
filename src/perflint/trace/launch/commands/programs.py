"""Hands a process over to the tracer of the language that it runs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from perflint.core.command import Ineffective, Setting, Why
from perflint.core.events import IgnoredSetting
from perflint.core.job import Cause
from perflint.core.values import Basis, Const, Origin, number_of
from perflint.project.files import Files
from perflint.trace.context import PythonTarget
from perflint.trace.launch.commands import frameworks
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.devices import with_visible_gpus
from perflint.trace.launch.commands.paths import bases, find_file
from perflint.trace.launch.commands.unfollowed import stand_in
from perflint.trace.launch.commands.words import Word, word
from perflint.trace.threads import is_invalid, misspelt, thread_variables

_CONFIG_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".py", ".jl")


def run_python(call: Call, process: Process) -> None:
    """`python [options] (script | -m module | -c code | -) [arguments]`."""
    words = list(call.words[1:])
    while words and words[0].prefix.startswith("-") and words[0].text != "-":
        option = words.pop(0)
        if match := re.match(r"-[A-Za-z]*?([cm])", option.prefix):
            attached = option.after(match.end())
            words[:0] = [attached] if attached.pieces else []
            if words and match[1] == "m":
                run_module(call.running(words), process)
            elif words and words[0].text is not None:
                named = call.running([word("-c"), *words[1:]])
                trace_python(PythonTarget("code", words[0].text), named, process)
            return
        value = words[0] if option.text == "-X" and words else option.after(2)
        if value.prefix.startswith("cpu_count="):
            count = value.after(len("cpu_count=")).value
            call = call.setting(Setting("PYTHON_CPU_COUNT", count, value.site))
        if option.text in ("-W", "-X", "--check-hash-based-pycs"):
            del words[:1]
    if words and words[0].text != "-":
        run_script(call.running(words), process)
    elif call.stdin and (code := Word(call.stdin).text):
        trace_python(PythonTarget("code", code), call.running(words or [word("-")]), process)


def run_script(call: Call, process: Process) -> None:
    """The first word names a Python file, a notebook or a package's folder."""
    files, script = process.tracing.files, call.words[0]
    if code := Word(call.written.get(script.outline, ())).text:
        trace_python(PythonTarget("code", code), call, process)
        return
    found = find_file(script, call, files)
    for ending in ("/__main__.py", ".py") if script.text and "." not in script.text else ():
        found = found or find_file(word(f"{script.text}{ending}"), call, files)
    if found is None and run_installed(["python", script.program], call, process):
        return
    if found is None and re.fullmatch(r"[\w-]+", script.program):
        # An installed command, as in `torchrun $(which acme-train)`.
        name = word(Const(script.program, Origin(script.site)))
        process.run(call.running([name, *call.words[1:]]))
        body = process.timeline.body
        if body.events or body.groups or (process.group and process.group.language):
            return
    if found is None:
        stand_in(call, process)
        spelt = script.outline.replace("\0", "*").removeprefix(files.root + os.sep)
        reason = "is not in the project" if script.text else "is not known"
        process.gap(script.site or call.span, f"the script `{spelt}` {reason}")
        return
    named = [word(Const(found.path, Origin(script.site))), *call.words[1:]]
    trace_python(PythonTarget("script", found.path), call.running(named).within(found.cwd), process)


def run_module(call: Call, process: Process) -> None:
    """The first word is the name after `-m`."""
    name = call.words[0].text
    if name is None:
        process.gap(call.span, "the module that `python -m` runs is not known")
    else:
        trace_python(PythonTarget("module", name), where_importable(name, call, process), process)


def where_importable(module: str, call: Call, process: Process) -> Call:
    files, path = process.tracing.files, module.replace(".", os.sep)
    for base in bases(call, files):
        stem = os.path.join(base, path)
        if files.is_file(stem + ".py") or files.is_dir(stem):
            return call.within(base)
    return call


def trace_python(target: PythonTarget, call: Call, process: Process) -> str | None:
    tracing = process.tracing
    prepared, head = _prepared(call, tracing.files), _head(target, call)
    path = tracing.languages.python(target, prepared.command(), process.timeline, tracing)
    if path is not None and head:
        frameworks.complete(head, prepared, process)
    elif target.kind == "module" and not run_installed(head, call, process):
        _run_absent_module(target.name, call, process)
    _started(path, "python", call, process)
    return path


def _run_absent_module(name: str, call: Call, process: Process) -> None:
    """A package's set-up may install a folder that lies beside it, such as `tools`, inside it."""
    files, (top, *inner) = process.tracing.files, name.split(".")
    beside = os.path.join(call.cwd, *inner) + ".py"
    if len(inner) > 1 and files.is_package(os.path.join(call.cwd, top)) and files.is_file(beside):
        run_script(call.running([word(beside), *call.words[1:]]), process)
    elif stand_in(call, process):
        process.gap(call.span, f"the module `{name}` is not in the project")


def run_installed(head: list[str], call: Call, process: Process) -> bool:
    """Says whether a framework's model took a program that is not in the project."""
    installed = frameworks.find(head, _prepared(call, process.tracing.files), process)
    if installed:
        frameworks.start(installed, call, process)
        _check_variables(call, process)
    return installed is not None


def _head(target: PythonTarget, call: Call) -> list[str]:
    """The program, as a framework's model names it."""
    spellings = {
        "module": ["python", "-m", target.name],
        "script": ["python", os.path.basename(target.name)],
        "function": [call.name],
    }
    return spellings.get(target.kind, [])


def run_julia(call: Call, process: Process) -> None:
    tracing = process.tracing
    script = next((each for each in call.words[1:] if each.suffix.endswith(".jl")), None)
    if script and (found := find_file(script, call, tracing.files)):
        named = word(Const(found.path, Origin(script.site)))
        call = call.running(named if each is script else each for each in call.words)
        call = call.within(found.cwd)
    command = _prepared(call, tracing.files).command()
    _started(tracing.languages.julia(command, process.timeline, tracing), "julia", call, process)


def _prepared(call: Call, files: Files) -> Call:
    def resolved(argument: Word) -> Word:
        """A config below a folder that we do not know, such as `$ROOT/conf/big.yaml`."""
        if argument.text is not None or not argument.suffix.endswith(_CONFIG_SUFFIXES):
            return argument
        key = re.match(r"[-\w.]+=|", argument.prefix)
        found = find_file(argument, call, files)
        if key is None or found is None:
            return argument
        return word(Const(key[0] + found.path, Origin(argument.site)))

    return with_visible_gpus(call.running(map(resolved, call.words)))


def _started(path: str | None, language: str, call: Call, process: Process) -> None:
    if path is None:
        return
    process.tracing.launched.add(path)
    if process.group:
        process.group.program, process.group.language = path, language
    _check_variables(call, process)


def _check_variables(call: Call, process: Process) -> None:
    if cause := call.env.opened_by:
        hint = "add what is missing to the project, or set the thread variables after it"
        process.gap(
            call.span, f"{cause} cannot be read, and may set any variable", hint, Cause.ASIDE
        )
    for fault in _plain_mistakes(call, process):
        event = IgnoredSetting(span=fault.statement, label=fault.setting.name, ineffective=fault)
        process.timeline.emit(event)


def _plain_mistakes(call: Call, process: Process) -> Iterator[Ineffective]:
    """Thread variables that no library can obey, whatever the program goes on to do."""
    catalogue, variables = process.tracing.catalogue, call.env.variables
    names = thread_variables(catalogue)
    for name, setting in variables.items():
        if setting.site is None:
            continue
        # Julia's own variable also takes `auto`.
        if name in names and is_invalid(setting.value) and "JULIA" not in name:
            yield Ineffective(setting, Why.NOT_A_NUMBER, setting.site)
        elif meant := misspelt(name, catalogue):
            right = variables.get(meant)
            if right is None or right.value.origin.basis is Basis.DEFAULT:
                yield Ineffective(setting, Why.MISNAMED, setting.site, meant=meant)
    for lost in call.env.lost:
        # A launcher saw no such variable, and put its own limit in place of the user's.
        used = variables.get(lost.setting.name) if lost.setting.name in names else None
        if used and used.value.origin.basis is Basis.DEFAULT:
            asked = number_of(lost.setting.value)
            if asked is not None and asked != number_of(used.value):
                yield lost
