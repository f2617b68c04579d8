"""Stands in for a program that is not in the project, from what its command line states."""

from __future__ import annotations

from itertools import takewhile

from perflint.models.stated import has_word, stated_names
from perflint.trace.launch.commands import counts
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.devices import with_visible_gpus
from perflint.trace.launch.commands.paths import find_file
from perflint.trace.launch.commands.words import word
from perflint.trace.stated import meaning, starting
from perflint.trace.stated.given import flags_of, python_reader, settings_of

_RANK_VARIABLES = ("RANK", "LOCAL_RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE")


def stand_in(call: Call, process: Process) -> bool:
    """Says whether the program is taken to train. Any other is left alone."""
    names, tracing = stated_names(), process.tracing
    command = with_visible_gpus(call).command()
    if call.name in names.programs.tools or not command.argv:
        return False
    if _run_as_launcher(call, process):
        return True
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
    given = settings_of(command, tracing.files, python=python_reader(command, tracing))
    if not trains and meaning.loader_workers(given, in_rank) is None:
        return False
    starting.stand_in(given, command, call.span, in_rank, process.timeline, tracing)
    return True


def _run_as_launcher(call: Call, process: Process) -> bool:
    """`launcher --nproc_per_node 8 train.py`: it is told its ranks, and then given a script."""
    at = next((n for n, each in enumerate(call.words) if each.suffix.endswith(".py")), 0)
    own, names = with_visible_gpus(call.running(call.words[:at])), stated_names()
    spelt = " ".join(each.outline for each in own.words[:2])
    if at < 2 or not has_word(spelt, names.programs.launchers) or starting.is_rank(process.groups):
        return False
    count = meaning.ranks(flags_of(own.command()), (*names.ranks, *names.own_ranks), own.resources)
    if count is None or not find_file(call.words[at], call, process.tracing.files):
        return False
    ranks = counts.rank_variables(_RANK_VARIABLES, count.value, count.value)
    with process.members(starting.ranks_group(count, call.span)) as member:
        member.run(call.running([word("python"), *call.words[at:]]).setting(*ranks))
    return True
