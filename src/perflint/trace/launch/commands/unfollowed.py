"""Stands in for a program that is not in the project, from what its command line states."""

from __future__ import annotations

from itertools import takewhile

from perflint.models.stated import has_word, stated_names
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.devices import with_visible_gpus
from perflint.trace.stated import meaning, starting
from perflint.trace.stated.given import flags_of, settings_of


def stand_in(call: Call, process: Process) -> bool:
    """Says whether the program is taken to train. Any other is left alone."""
    names, tracing = stated_names(), process.tracing
    command = with_visible_gpus(call).command()
    if call.name in names.programs.tools or not command.argv:
        return False
    leading = takewhile(lambda each: "." not in each.outline, call.words[1:3])
    spelt = [call.name, *(each.outline for each in leading if not each.prefix.startswith("-"))]
    in_rank = starting.is_rank(process.groups)
    line = flags_of(command)
    trains = (
        in_rank
        or any(has_word(each, names.programs.verbs) for each in spelt)
        or meaning.loader_workers(line, in_rank) is not None
    )
    if not trains and not any(has_word(key[-1], names.configs.flags) for key in line.entries):
        return False
    given = settings_of(command, tracing.files)
    if not trains and meaning.loader_workers(given, in_rank) is None:
        return False
    starting.stand_in(given, command, call.span, in_rank, process.timeline, tracing)
    return True
