"""`xargs` and GNU parallel."""

from __future__ import annotations

import math
import re

from perflint.core.arithmetic import calculate
from perflint.core.command import Setting
from perflint.core.values import (
    Bounds,
    Const,
    Origin,
    Trait,
    Unknown,
    Value,
    at_least,
    derived,
    number_of,
)
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.paths import find_file
from perflint.trace.launch.commands.source import file_text
from perflint.trace.launch.commands.words import (
    Text,
    Word,
    count_items,
    count_of,
    fields_of,
    joined,
    outline,
    replaced,
    word,
)
from perflint.trace.launch.launchers.generic import group_of
from perflint.trace.readings import apply

_REPLACEMENT = r"\{(?:\d*(?:\.|/|//|/\.)?|#|%|=.*?=)\}"
_SEPARATORS = (":::", ":::+", "::::", "::::+")


def run_xargs(options: Options, call: Call, process: Process) -> None:
    replaces = options.last("-I", "-i", "--replace", "-J")
    size = options.word("-n", "--max-args", "-L", "-l", "--max-lines")
    count = counts.first_present(options.model.count, options, call)
    if count is None or not (replaces or size or options.open):
        count = Setting("", counts.ONE)  # every item goes to one command
    by_line = replaces or options.has("-L", "-l", "--max-lines", "-0", "--null", "-d")
    text = _listed(options.word("-a", "--arg-file"), call, process)
    items = count_items(text, "\n" if by_line else r"\s+") if text else Unknown()
    if size and size.pieces and not replaces:
        items = counts.per_node(Setting("", items), count_of(size)).value
    item = _item(call)
    if replaces:
        mark = re.escape(replaces.value.text or "{}")
        words = [Word(replaced(w.pieces, mark, item), w.site) for w in options.rest]
    else:
        words = [*options.rest, Word(item)]
    call = call.setting(counts.rank_of(options.text("--process-slot-var"), count.value))
    _start(count, items, options, call.without("").running(words), process)


def run_parallel(options: Options, call: Call, process: Process) -> None:
    if options.has("--dry-run", "--dryrun"):
        return
    words = options.rest
    first = next((at for at, each in enumerate(words) if each.text in _SEPARATORS), len(words))
    lists = _lists(words[first:], options, call, process)
    items: Value = counts.ONE
    for texts in lists:
        size = count_items(joined(texts, (Const("\n"),)), "\n") if texts else Unknown()
        linked = options.has("--link", "--xapply")
        items = calculate("max" if linked else "*", items, size, size.origin)
    command = joined(each.pieces for each in words[:first])
    if not command:
        # Each item is a command line, and the first stands for them all.
        command = joined(lists[0][:1])
    elif not re.search(_REPLACEMENT, outline(command)):
        command = (*command, Const(" {}"))
    command = replaced(command, _REPLACEMENT, _item(call))
    line = [word("sh"), word("-c"), Word(command, call.span)]
    _start(_slots(options, call), items, options, call.running(line), process)


def _lists(words: list[Word], options: Options, call: Call, process: Process) -> list[list[Text]]:
    """The items of each input that multiplies the number of jobs."""
    lists: list[list[Text]] = []
    mode = ""
    for each in words:
        if each.text in _SEPARATORS:
            mode = each.text or ""
            lists += [[]] if mode == ":::" else []
        elif mode == ":::":
            lists[-1].append(each.pieces)
        elif mode == "::::":
            lists.append(fields_of(_listed(each, call, process) or (), "\n"))
    given = options.word("-a", "--arg-file")
    return lists or [fields_of(_listed(given, call, process) or (), "\n")]


def _listed(name: Word | None, call: Call, process: Process) -> Text | None:
    if name is None:
        return call.stdin
    found = find_file(name, call, process.tracing.files)
    stored = found and process.tracing.files.parse(found.path, file_text)
    return call.written.get(name.outline) or stored


def _slots(options: Options, call: Call) -> Setting:
    count = counts.first_present(options.model.count, options, call) or Setting("", counts.ONE)
    spelt = options.text(*options.model.count[0].flag)
    relative = re.fullmatch(r"([+-]\d{1,6})|(\d{1,6})%", spelt)
    if relative is None:
        return count
    cpus = call.resources.mask_cpus()
    if relative[1]:
        slots = apply("+", cpus, int(relative[1]))
    else:
        slots = apply("//", apply("*", cpus, int(relative[2])), 100)
    origin = derived(count.site, cpus, label=count.name)
    return count._replace(value=calculate("max", slots, counts.ONE, origin))


def _item(call: Call) -> Text:
    return (Unknown("each run is given its own item", Origin(call.span, traits=Trait.RANK)),)


def _start(count: Setting, items: Value, options: Options, call: Call, process: Process) -> None:
    slots, total = number_of(count.value), number_of(items)
    if total and slots is not None and (slots == 0 or total < slots):
        count = count._replace(value=Const(at_least(items), count.value.origin))
    elif slots == 0:
        count = count._replace(value=Bounds(1, math.inf, count.value.origin))
    group = group_of(count, options, call)
    with process.members(group) as member:
        member.run(call.reading(None))
    if group in process.timeline.body.groups:
        group.count = counts.settled(group.count, options, call, process)
