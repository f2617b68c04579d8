"""gunicorn, whose options may also come from a variable or a Python file."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import replace

from perflint.core.command import Setting
from perflint.core.events import Compute, Load
from perflint.core.job import Group, Role, Start
from perflint.core.values import Const, Unknown, Value, at_least, range_of, text_of
from perflint.project.files import Files
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import Options, read_options
from perflint.trace.launch.commands.paths import bases, find_file
from perflint.trace.launch.commands.source import located
from perflint.trace.launch.commands.words import Word, count_of, fields_of, word
from perflint.trace.launch.kinds import text_or_empty
from perflint.trace.launch.launchers.generic import group_of, in_folder, serve

_DEFINES_APP = re.compile(r"^(app|application|server|api)\s*(?::[^=\n]+)?=", re.MULTILINE)
_TAKES_TURNS = re.compile(r"(Lock|Semaphore)\(")
_USUAL_MODULES = ("wsgi", "asgi", "app", "main", "server", "api", "app/main", "app/__init__")


def run_gunicorn(options: Options, call: Call, process: Process) -> None:
    files = process.tracing.files
    if extra := call.variable("GUNICORN_CMD_ARGS"):
        pieces = located(extra.pieces[0], files) if len(extra.pieces) == 1 else extra.pieces
        more = read_options(
            [Word(text, text[-1].origin.span) for text in fields_of(pieces)], options.model
        )
        options.given[:0] = more.given
    named = options.word("-c", "--config")
    path = _configuration(named, call, files)
    settings: Mapping[str, Value] = {}
    if path:
        process.tracing.launched.add(path)
        settings = process.tracing.languages.python_settings(path, call.command(), process.tracing)
    count = counts.flag_count(options, "-w", "--workers")
    if count is None and (workers := settings.get("workers")):
        count = Setting("workers", count_of(workers, "workers"), workers.origin.span)
    if count is None and named and not path:
        count = Setting("workers", Unknown("its configuration is not in the project"))
    count = count or counts.first_present(options.model.count, options, call)
    count = counts.settled(count or Setting("", counts.ONE), options, call, process)
    for key, entry in settings.items():
        if key.startswith("raw_env."):
            assignment = Word(located(entry, files), entry.origin.span)
            call = call.assigning(assignment) if text_of(entry) else call.opened_by("`raw_env`")
    for option in options.every("-e", "--env"):
        call = call.assigning(option.value)
    call = in_folder(options, call, process)
    if call.span.path == path:
        call = replace(call, span=count.site or call.span)  # no command line exists to point at
    group = group_of(count, options, call)
    group.start = Start.FORK
    app = options.rest[0] if options.rest else _application(settings, call, process)
    preloaded = options.has("--preload") or text_of(settings.get("preload_app")) == "True"
    with process.members(group) as worker:
        serve(app, call, worker, hooks=path, preloaded=preloaded)
    _serve_on_threads(group, _request_threads(options, settings), call, process)
    if preloaded:
        load_before_fork(group, process)


def load_before_fork(group: Group, process: Process) -> None:
    """What the application loads on import is loaded once, before the workers are forked."""
    for event in list(group.body.events):
        if isinstance(event, Load) and not event.place.loops:
            group.body.events.remove(event)
            process.timeline.emit(event).time = group.begins - 1


def _request_threads(options: Options, settings: Mapping[str, Value]) -> Setting | None:
    """Only the synchronous workers take `threads`."""
    kind = options.text("-k", "--worker-class") or text_of(settings.get("worker_class", Const("")))
    threads = counts.flag_count(options, "--threads")
    if threads is None and (written := settings.get("threads")):
        threads = Setting("threads", count_of(written, "threads"), written.origin.span)
    return threads if kind in ("", "sync", "gthread") else None


def _serve_on_threads(group: Group, threads: Setting | None, call: Call, process: Process) -> None:
    """Moves the requests' work to a worker's threads, each of which gets a pool of its own.

    They idle under light load, so they count only where one worker's would overfill the CPUs.
    """
    body, files, runtimes = group.body, process.tracing.files, process.tracing.catalogue.runtimes
    shared = {runtime.title or name for name, runtime in runtimes.items() if runtime.shared}
    work = [e for e in body.events if isinstance(e, Compute) and e.pool and e.place.loops]
    work = [event for event in work if event.pool and event.pool.runtime not in shared]
    widest = max((at_least(event.pool.threads) for event in work if event.pool), default=1)
    cpus = call.resources.quota_cpus() or range_of(call.resources.mask_cpus())[1]
    if threads is None or widest < 2 or at_least(threads.value) * widest <= max(cpus, widest):
        return
    paths = {span.path for event in work for span in (event.span, *event.place.calls)}
    if any(_TAKES_TURNS.search(text_or_empty(path, files)) for path in paths):
        return
    serving = Group(
        role=Role.THREADS, label="gunicorn", span=group.span, count=threads, start=Start.THREAD
    )
    serving.begins, serving.body.events = work[0].time, list(work)
    body.events = [e for e in body.events if not isinstance(e, Compute) or e.time < serving.begins]
    body.groups.append(serving)


def _configuration(named: Word | None, call: Call, files: Files) -> str:
    if named is None:
        default = os.path.join(call.cwd, "gunicorn.conf.py")
        return default if files.is_file(default) else ""
    if (named.text or "").startswith("python:"):
        named = word(named.outline.removeprefix("python:").replace(".", "/") + ".py")
    found = find_file(named.after(5 if named.prefix.startswith("file:") else 0), call, files)
    return found.path if found else ""


def _application(settings: Mapping[str, Value], call: Call, process: Process) -> Word:
    if "wsgi_app" in settings:
        return word(settings["wsgi_app"])
    files = process.tracing.files
    for base in dict.fromkeys(bases(call, files)):
        others = [name[:-3] for name in files.list_dir(base) if name.endswith(".py")]
        for module in (*_USUAL_MODULES, *others):
            path = os.path.join(base, f"{module}.py")
            if files.is_file(path) and (defined := _DEFINES_APP.search(text_or_empty(path, files))):
                app = f"{module.removesuffix('/__init__').replace('/', '.')}:{defined[1]}"
                process.assume(f"gunicorn serves {app}")
                return word(Const(app))
    return Word(())
