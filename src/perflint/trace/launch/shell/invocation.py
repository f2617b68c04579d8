"""Recognises a command that starts a shell, and finds the script that it is given."""

from __future__ import annotations

from typing import NamedTuple

from perflint.core.errors import Unreadable
from perflint.core.spans import Span
from perflint.core.values import Const
from perflint.project.files import Files
from perflint.trace.launch.commands.call import Call
from perflint.trace.launch.commands.paths import find_file
from perflint.trace.launch.commands.source import Spliced
from perflint.trace.launch.commands.words import Text, Word
from perflint.trace.launch.kinds import SHEBANG, SUFFIXES
from perflint.trace.launch.shell.parser import Script, parse, parse_file

SHELLS = frozenset({"sh", "bash", "zsh", "dash", "ksh", "ash"})


class Invocation(NamedTuple):
    script: Script
    call: Call  # its words are $0 and the arguments
    path: str = ""  # empty for text given on the command line


def shell_invocation(call: Call, files: Files) -> Invocation | None:
    if call.name not in SHELLS:
        is_path = bool(call.words) and ("/" in call.words[0].suffix or call.name.endswith(SUFFIXES))
        return script_file(call, files, any_kind=False) if is_path else None
    words, letters = list(call.words[1:]), ""
    while words and (option := words[0].text or "").startswith(("-", "+")):
        letters += "" if option.startswith("--") else option
        del words[: 2 if option[1:2] != "-" and option.endswith(("o", "O")) else 1]
    if "n" in letters:
        return None
    if "c" in letters and words:
        named = call.running(words[1:] or call.words[:1])
        return script_text(words[0].pieces, words[0].site or call.span, named)
    if words and "s" not in letters:
        return script_file(call.running(words), files)
    named = call.running([call.words[0], *words])
    return script_text(call.stdin, call.span, named) if call.stdin else None


def script_file(call: Call, files: Files, any_kind: bool = True) -> Invocation | None:
    """The script that a call's first word names."""
    if written := call.written.get(call.words[0].outline):
        return script_text(written, call.span, call)
    found = find_file(call.words[0], call, files)
    if found is None:
        return None
    if not (any_kind or found.path.endswith(SUFFIXES) or SHEBANG.match(files.head(found.path))):
        return None
    script = files.parse(found.path, parse_file)
    words = [Word((Const(found.path),)), *call.words[1:]]
    return script and Invocation(script, call.running(words).within(found.cwd), found.path)


def script_text(text: Text, site: Span, call: Call) -> Invocation | None:
    script = parse_text(text, site)
    return script and Invocation(script, call)


def parse_text(text: Text, site: Span) -> Script | None:
    """None if the text is not shell, as happens when the parts that we lack hold its syntax."""
    try:
        return parse(Spliced(text, site))
    except Unreadable:
        return None
