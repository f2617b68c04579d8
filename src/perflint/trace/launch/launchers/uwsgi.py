"""uWSGI, whose options have the same names on its command line and in an `.ini` file."""

from __future__ import annotations

import re
from dataclasses import replace

from perflint.core.command import Setting
from perflint.core.job import Start
from perflint.core.values import Unknown
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import Option, Options
from perflint.trace.launch.commands.paths import find_file
from perflint.trace.launch.commands.source import Source
from perflint.trace.launch.commands.words import Word
from perflint.trace.launch.launchers.generic import group_of, in_folder, serve
from perflint.trace.launch.launchers.servers import load_before_fork

_SECTION = re.compile(r"^\[uwsgi\].*\n((?:(?!\[).*\n?)*)", re.MULTILINE)
_ENTRY = re.compile(r"^[ \t]*([\w-]+)[ \t]*=[ \t]*((?:(?![ \t][;#]).)*)", re.MULTILINE)
_PLACEHOLDER = re.compile(r"[%$@]\(|%[a-zA-Z]")
# They bring in options that we do not read.
_INDIRECT = ("--ini", "--yaml", "--xml", "--json", "--emperor", "--envdir", "--for-readline")


def run_uwsgi(options: Options, call: Call, process: Process) -> None:
    files = process.tracing.files
    named = options.word("--ini") or next(iter(options.rest), None)
    found = find_file(named, call, files) if named else None
    source = files.parse(found.path, Source) if found else None
    if source is not None:
        process.tracing.launched.add(source.path)
        options.given = [*_entries(source), *(o for o in options.given if o.flag != "--ini")]
    app = options.word(*options.model.program)
    if app is None or (named and source is None) or options.has(*_INDIRECT):
        process.gap(call.span, "the configuration of uWSGI cannot be read")
        return
    for option in options.every("--env"):
        call = call.assigning(option.value)
    call = in_folder(options, call, process)
    count = counts.first_present(options.model.count, options, call) or Setting("", counts.ONE)
    if source is not None and call.span.path == source.path:
        call = replace(call, span=count.site or call.span)  # no command line exists to point at
    group = group_of(counts.settled(count, options, call, process), options, call)
    group.start = Start.FORK
    with process.members(group) as worker:
        serve(app, call, worker)
    lazy = options.last("--lazy-apps", "--lazy")
    if lazy is None or lazy.value.outline.lower() in ("false", "0", "no", "off"):
        load_before_fork(group, process)


def _entries(source: Source) -> list[Option]:
    section = _SECTION.search(source.text)
    entries = []
    for entry in _ENTRY.finditer(source.text, *section.span(1)) if section else ():
        start, text = entry.start(2), entry[2].rstrip()
        end, mark = start + len(text), _PLACEHOLDER.search(text)
        pieces = source.pieces(start, start + mark.start() if mark else end)
        pieces += (Unknown("uWSGI fills it in"),) if mark else ()
        entries.append(Option(f"--{entry[1]}", Word(pieces, source.span(start, end))))
    return entries
