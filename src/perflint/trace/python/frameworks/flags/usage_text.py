"""docopt, whose flags are declared by the help text, and getopt, whose are by a string."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from perflint.core.lines import Lines
from perflint.core.values import UNKNOWN, Const, Origin, Unknown
from perflint.trace.python.frameworks.options.command_line import UNREAD, command_line, scan
from perflint.trace.python.machine.objects import FALSE, NONE, Call, Obj, string
from perflint.trace.python.machine.registry import intrinsic
from perflint.trace.python.semantics.containers import OTHER_KEYS, Dictionary, exact_items, sequence
from perflint.trace.python.semantics.externals import External

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_DOCSTRING = re.compile(r"""\A(?:\s|#.*\n)*+[ru]?(\"\"\"|''')(?s:(.*?))\1""")
# Two spaces end the spellings, and the description runs on to the next option.
_OPTION = re.compile(r"^[ \t]*(-\S+(?: \S+)*)(.*(?:\n(?![ \t]*-).*)*)", re.MULTILINE)
_DEFAULT = re.compile(r"\[default: ([^\]\n]*)\]", re.IGNORECASE)


def _help_text(vm: Interpreter, given: Obj) -> tuple[str, int, int] | None:
    """The file that holds the text, and where."""
    if given == External("builtins.__doc__"):
        path = vm.frame.module.path
        found = _DOCSTRING.match(vm.files.text(path)) if path.endswith(".py") else None
        return (path, *found.span(2)) if found else None
    span = given.origin.span
    if string(given) is None or span is None or not span.path.endswith(".py"):
        return None
    starts = Lines(span.path, vm.files.text(span.path)).starts
    return span.path, starts[span.line - 1], starts[span.end_line - 1] + span.end_column - 1


@intrinsic("docopt.docopt")
def _docopt(vm: Interpreter, call: Call) -> Obj:
    place = _help_text(vm, call.get(0, "doc") or call.arg(None, "docstring"))
    if place is None:
        return UNKNOWN
    text = vm.files.text(place[0])
    lines = Lines(place[0], text)
    values: dict[object, Obj] = {OTHER_KEYS: UNKNOWN}
    keys: dict[str, str] = {}
    for option in _OPTION.finditer(text, *place[1:]):
        words = re.split(r"[ ,=]+", option[1])
        spellings = [each for each in words if each.startswith("-")]
        key = max(spellings, key=len)
        keys.update({each.lstrip("-"): key for each in spellings})
        values[key] = NONE if len(words) > len(spellings) else FALSE
        if default := _DEFAULT.search(text, *option.span(2)):
            origin = Origin(lines.span(*default.span(1)), key, editable=True)
            values[key] = Const(default[1], origin)
    switches = {name for name, key in keys.items() if values[key] is FALSE}
    line = scan(command_line(vm, call.arg(1, "argv", NONE)), lambda name: name not in switches)
    if line.is_open or any(flag.name not in keys for flag in line.flags):
        # A flag that is not listed may be an abbreviation, or have its value attached.
        values = dict.fromkeys(values, Unknown(UNREAD))
    for flag in line.flags:
        if flag.name in keys:
            values[keys[flag.name]] = flag.values[0] if flag.values else flag.switched()
    return Dictionary(vm, values)


@intrinsic("getopt.getopt", "getopt.gnu_getopt")
def _getopt(vm: Interpreter, call: Call) -> Obj:
    short = string(call.arg(1, "shortopts"))
    long = exact_items(call.arg(2, "longopts", sequence(vm, ())))
    if short is None or long is None or None in map(string, long):
        return UNKNOWN
    takes = {letter: bool(colon) for letter, colon in re.findall(r"(\w)(:?)", short)}
    takes.update({name.rstrip("="): name.endswith("=") for name in filter(None, map(string, long))})
    line = scan(command_line(vm, call.arg(0, "args")), lambda name: takes.get(name, 0))
    if line.is_open or line.positionals or any(flag.name not in takes for flag in line.flags):
        return UNKNOWN
    pairs = (
        (Const(("--" if flag.name[1:] else "-") + flag.name), *(flag.values or [Const("")]))
        for flag in line.flags
    )
    options = sequence(vm, (sequence(vm, pair, "tuple") for pair in pairs))
    return sequence(vm, (options, sequence(vm, ())), "tuple")
