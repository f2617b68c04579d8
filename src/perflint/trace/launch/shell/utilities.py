"""What the small commands that scripts compute with would print."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from perflint.core.spans import Span
from perflint.core.values import Const, Origin, Unknown, Value, derived, number_of, with_origin
from perflint.trace.launch.commands.words import (
    Lines,
    Text,
    Word,
    count_items,
    count_of,
    fields_of,
    joined,
    outline,
    replaced,
    spelling,
    split_text,
    value_of,
)
from perflint.trace.launch.shell.braces import counted
from perflint.trace.launch.shell.envsubst import envsubst
from perflint.trace.launch.shell.probes import CoreLines, lscpu, probe
from perflint.trace.launch.shell.queries import setting_in_file

if TYPE_CHECKING:
    from perflint.trace.launch.shell.interpreter import Shell

_END = Const("\n")
_AWK = re.compile(r"(?:-F ?(.) )?\s*(?:/(.+)/)?\s*\{\s*print\s+(NF|\$NF|\$[1-9])\s*;?\s*\}\s*")
_EVERY_LINE = ("GPU", "^GPU", "UUID", ".")


class _Use(NamedTuple):
    shell: Shell
    name: str
    words: list[Word]
    span: Span

    @property
    def flags(self) -> str:
        return " ".join(word.outline for word in self.words if _is_flag(word))

    @property
    def operands(self) -> list[Word]:
        return [word for word in self.words if not _is_flag(word)]

    def input(self, skip: int = 0) -> Text | None:
        """The files named after `skip` operands, or else standard input."""
        texts = [self.shell.read(name) for name in self.operands[skip:]] or [self.shell.stdin]
        return None if None in texts else joined(filter(None, texts), ())


def output_of(shell: Shell, words: list[Word], span: Span) -> Text | None:
    """None for a command whose output we cannot tell."""
    name = os.path.basename(words[0].suffix)
    if (reading := probe(shell, name, words[1:], span)) is not None:
        return (reading,) if isinstance(reading, Lines) else (reading, _END)
    return _UTILITIES[name](_Use(shell, name, words[1:], span)) if name in _UTILITIES else None


def _is_flag(word: Word) -> bool:
    return re.match(r"--?[A-Za-z]|--$", word.prefix) is not None


def _echo(use: _Use) -> Text:
    words, letters = list(use.words), ""
    while words and re.fullmatch(r"-[neE]+", words[0].outline):
        letters += words.pop(0).outline
    text = joined(word.pieces for word in words)
    text = replaced(text, r"\\n", (_END,)) if "e" in letters else text
    return text if "n" in letters else (*text, _END)


def _printf(use: _Use) -> Text | None:
    if len(use.words) > 1 and use.words[0].text == "-v":
        use.shell.state.forget(use.words[1].outline, "`printf` sets it")
        return ()
    if not use.words:
        return ()
    template = replaced(use.words[0].pieces, r"\\[n0]", (_END,))
    between = split_text(template, "%[sdi]")
    if "%" in outline(joined(between)):
        return None
    arguments, printed = [word.pieces for word in use.words[1:]], list[Value]()
    while not printed or (arguments and len(between) > 1):
        printed += between[0] or (Const(""),) * (len(between) == 1 or not arguments)
        for text in between[1:]:
            printed += (*(arguments.pop(0) if arguments else ()), *text)
    return tuple(printed)


def _cat(use: _Use) -> Text | None:
    if [word.text for word in use.words] == ["/proc/cpuinfo"]:
        return (Unknown("a file's text", Origin(label="/proc/cpuinfo")),)
    return use.input()


def _seq(use: _Use) -> Text | None:
    bounds = [count_of(word) for word in use.operands]
    if not 1 <= len(bounds) <= 3 or use.flags not in ("", "-w"):
        return _separated_seq(use)
    first, last = bounds[0] if len(bounds) > 1 else Const(1), bounds[-1]
    step = bounds[1] if len(bounds) == 3 else Const(1)
    use.shell.compared.append(last)
    numbers = [number_of(value) for value in (first, last, step)]
    origin = derived(use.span, *bounds)._replace(editable=False)
    if numbers[0] is None or numbers[1] is None or not numbers[2]:
        return (Lines("an unknown range of numbers", origin),)
    items = counted(int(numbers[0]), int(numbers[1]), int(numbers[2]), origin)
    return tuple(piece for item in items for piece in (item, _END))


def _separated_seq(use: _Use) -> Text | None:
    """`seq -s, 0 3`, the usual way to list devices."""
    if not use.words or not use.words[0].prefix.startswith("-s"):
        return None
    attached = use.words[0].after(2).pieces
    separator = attached or joined(word.pieces for word in use.words[1:2])
    lines = _seq(use._replace(words=use.words[1 if attached else 2 :]))
    if lines is None or spelling(lines) is None:
        return None
    return (*joined(fields_of(lines), separator), _END)


def _wc(use: _Use) -> Text | None:
    text = use.input()
    if text is None or use.flags not in ("-l", "-w", "--lines"):
        return None
    count = count_items(text, r"\s+" if use.flags == "-w" else "\n")
    return (with_origin(count, count.origin._replace(editable=False)), _END)


def _tr(use: _Use) -> Text | None:
    text, sets = use.shell.stdin, [word.outline.replace("\\n", "\n") for word in use.operands]
    if text is None or not sets:
        return None
    if use.flags == "-d" and sets[0] in (" ", "\n", "[:space:]", "\\r"):
        return joined(split_text(text, " " if sets[0] == " " else r"\s"), ())
    if use.flags or len(sets) != 2 or len(sets[0]) != 1:
        return None
    return joined(split_text(text, re.escape(sets[0])), (Const(sets[1][:1]),))


def _awk(use: _Use) -> Text | None:
    """Only `/text/ {print NF}` and `{print $N}`."""
    match = _AWK.fullmatch(" ".join(word.outline for word in use.words))
    lines = fields_of(use.shell.stdin or (), "\n")
    lines = _matching(lines, match[2]) or [] if match and match[2] else lines
    if match is None or len(lines) != 1:
        return None
    separator = re.escape(match[1]) if match[1] else r"\s+"
    if match[3] == "NF":
        return (count_items(lines[0], separator), _END)
    return _field(lines[0], separator, 0 if match[3] == "$NF" else int(match[3][1]))


def _cut(use: _Use) -> Text | None:
    match = re.fullmatch(r"-d ?(.) -f ?([1-9])", " ".join(word.outline for word in use.words))
    lines = fields_of(use.shell.stdin or (), "\n")
    return (
        match and _field(lines[0], re.escape(match[1]), int(match[2])) if len(lines) == 1 else None
    )


def _field(line: Text, separator: str, number: int) -> Text | None:
    """Fields count from 1, and 0 is the last."""
    if spelling(line) is None:
        return None
    fields = fields_of(line, separator)
    chosen = joined(fields[number - 1 : number] if number else fields[-1:])
    return (*joined(fields_of(chosen)), _END)


def _matching(lines: list[Text], pattern: str) -> list[Text] | None:
    """Only for plain text, as a user's own regular expression may never finish."""
    wanted = re.sub(r"\\([()])", r"\1", pattern.removeprefix("^"))
    if re.search(r"[\\.*+?|\[$^{\0]", wanted) or any(spelling(line) is None for line in lines):
        return None
    finds = str.startswith if pattern.startswith("^") else str.__contains__
    return [line for line in lines if finds(outline(line), wanted)]


def _grep(use: _Use) -> Text | None:
    text = use.input(skip=1)
    if text is None or not use.operands:
        return None
    wanted, letters = use.operands[0].outline, set(use.flags) - set("- E")
    comments = letters == {"v"} and "#" in wanted and re.fullmatch(r"[\^#$|\\s*()]+", wanted)
    if len(text) == 1 and isinstance(text[0], Lines):
        if letters == {"c"} and wanted in _EVERY_LINE:
            return (text[0].count, _END)
        return text if comments or (not letters and wanted in _EVERY_LINE) else None
    lines = fields_of(text, "\n")
    if comments:
        kept = [line for line in lines if not re.match(r"\s*(#|$)", outline(line))]
    elif letters or (found := _matching(lines, wanted)) is None:
        return None
    else:
        kept = found
    if not kept:
        return None  # what we know of a command's output may be only a part
    return tuple(piece for line in kept for piece in (*line, _END))


def _unique(use: _Use) -> Text | None:
    """`sort -u` or `uniq` on the listing of `lscpu -p`."""
    text = use.shell.stdin
    if not text or not isinstance(listing := text[0], CoreLines):
        return None
    sorts_only = use.name == "sort" and "u" not in use.flags
    return text if sorts_only else (Lines(listing.reason, listing.origin, listing.distinct),)


def _xargs(use: _Use) -> Text | None:
    """With no command, it prints its input on one line."""
    text = use.shell.stdin
    if text is None or use.operands or use.flags not in ("", "-r"):
        return None
    return (*joined(fields_of(joined(split_text(text, "[\"']"), ()))), _END)


def _head(use: _Use) -> Text | None:
    text = use.shell.stdin
    if text is None or "".join(word.outline for word in use.words) not in ("-1", "-n1"):
        return None
    first = joined(fields_of(text, "\n")[:1])
    return (value_of(first), _END)


def _calculator(use: _Use) -> Text | None:
    """`expr`, and `bc` on whole numbers."""
    text = joined(word.pieces for word in use.words) if use.operands else use.shell.stdin
    if text is None or use.flags or re.search(r"[A-Za-z.^:]", outline(text)):
        return None
    value = use.shell.calculate(text, use.span)
    return (with_origin(value, value.origin._replace(editable=False)), _END)


def _on_path(change: Callable[[_Use, str], str]) -> Callable[[_Use], Text]:
    def utility(use: _Use) -> Text:
        spelt = use.operands[0].text if use.operands else "."
        value = Unknown("a path that is not known") if spelt is None else Const(change(use, spelt))
        return (value, _END)

    return utility


def _basename(use: _Use, path: str) -> str:
    suffix = use.operands[1].outline if len(use.operands) > 1 else ""
    return os.path.basename(path.rstrip("/")).removesuffix(suffix)


def _absolute(use: _Use, path: str) -> str:
    return os.path.normpath(os.path.join(use.shell.state.cwd, path))


def _which(use: _Use) -> Text | None:
    return (*use.operands[0].pieces, _END) if use.operands else None


def _git(use: _Use) -> Text | None:
    return (Const(use.shell.files.root), _END) if use.flags == "--show-toplevel" else None


_UTILITIES: dict[str, Callable[[_Use], Text | None]] = {
    "echo": _echo,
    "printf": _printf,
    "cat": _cat,
    "seq": _seq,
    "wc": _wc,
    "tr": _tr,
    "awk": _awk,
    "cut": _cut,
    "grep": _grep,
    "sort": _unique,
    "uniq": _unique,
    "lscpu": lambda use: lscpu(use.shell, use.words),
    "xargs": _xargs,
    "head": _head,
    "envsubst": lambda use: envsubst(use.shell, use.operands, use.span),
    "expr": _calculator,
    "bc": _calculator,
    "dirname": _on_path(lambda use, path: os.path.dirname(path.rstrip("/")) or "."),
    "basename": _on_path(_basename),
    "realpath": _on_path(_absolute),
    "readlink": _on_path(_absolute),
    "pwd": _on_path(_absolute),
    "which": _which,
    "command": _which,
    "git": _git,
    **dict.fromkeys(("jq", "yq"), lambda use: setting_in_file(use.shell, use.operands, use.span)),
}
