"""Lines that a script types into the shells of tmux and screen."""

from __future__ import annotations

import re

from perflint.core.values import Const
from perflint.trace.launch.commands.call import Call
from perflint.trace.launch.commands.words import (
    Text,
    Word,
    joined,
    outline,
    replaced,
    split_text,
    word,
)
from perflint.trace.launch.shell.record import Record

_ENTER = re.compile(r"Enter|ENTER|enter|C-m|C-j|KPEnter")
_LINE_END = r"(?:\\n|\\r|\\015|\^M|\n|\r)$"
_PREPARES = re.compile(
    r"\s*(?:(?:export|unset|cd|source|\.|module|clear|ulimit|\w+ activate)(?:\s.*)?"
    r"|(?:\w++=\S*+\s*+)*)"
)


def typed(call: Call, record: Record) -> tuple[str, Call | None] | None:
    """The pane that a call types into, and what that runs. A line of set-up is kept for later."""
    found = _keys(call)
    if found is None:
        return None
    pane, line = found
    earlier = record.typed.setdefault(pane, [])
    before, steps = list(earlier), split_text(line, "&&|;")
    # What sets the shell up outlasts the line, even one that goes on to run a program.
    preparing = [step for step in steps if _PREPARES.fullmatch(outline(step))]
    earlier += preparing
    if len(preparing) == len(steps):
        return pane, None
    script = Word(joined([*before, line], (Const("\n"),)), call.span)
    return pane, call.running([call.words[0], *_new_shell(call), script])


def with_server_variables(call: Call, record: Record) -> Call:
    """Remember a `tmux setenv`, and give its variable to the later panes of every session."""
    if call.name != "tmux":
        return call
    if len(call.words) > 3 and call.words[1].text in ("setenv", "set-environment"):
        record.server_variables[call.words[-2].outline] = call.words[-1]
    for name, value in record.server_variables.items():
        call = call.exporting(name, value)
    return call


def _new_shell(call: Call) -> list[Word]:
    return [word("new"), word("-d")] if call.name == "tmux" else [word("-d")]


def _keys(call: Call) -> tuple[str, Text] | None:
    words = list(call.words[1:])
    spelt = [each.outline for each in words]
    if call.name == "screen" and "stuff" in spelt[:-1]:
        at = spelt.index("stuff")
        line = words[at + 1].pieces
        is_entered = re.search(_LINE_END, outline(line))
        return (" ".join(spelt[:at]), replaced(line, _LINE_END, ())) if is_entered else None
    if call.name != "tmux" or spelt[:1] not in (["send-keys"], ["send"]):
        return None
    pane, keys = (spelt[2], words[3:]) if spelt[1:2] == ["-t"] and spelt[2:] else ("", words[1:])
    if len(keys) < 2 or not _ENTER.fullmatch(keys[-1].outline):
        return None
    return pane, joined((each.pieces for each in keys[:-1]), ())
