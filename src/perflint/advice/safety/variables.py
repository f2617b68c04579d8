"""Giving a thread variable to a job: nothing but the libraries may read it."""

import os
import re
from collections.abc import Iterable, Iterator

from perflint.advice.edits.source import Language, Source, holds, language_of, source_of
from perflint.advice.safety.objection import Objection
from perflint.core.spans import Span
from perflint.project.files import Files

SWAY_NPROC = ("OMP_NUM_THREADS", "OMP_THREAD_LIMIT")
_NPROC = re.compile(r"(?<![\w$.{-])(?<!THREADS='' )(?<!-u OMP_NUM_THREADS )nproc(?![\w=:-]| --all)")
_NPROC_IN_CODE = re.compile(r"""(?:["'`!]|\$\()nproc\b(?![\w-]| --all|["']\s*[:\]](?!\s*[,)]))""")
_REPEATS = re.compile(r"(?m)(?:\bdo|\{)(?:\s|$)")
_PRINTS = re.compile(r"""\s*"?\s*(?:echo|printf|print(?:ln)?\(|@info|(?:\w+\.)+(?:info|debug)\()""")
_IS_SET = re.compile(r"""(?:\\?["']\] *=(?!=)|=|["'] *(?::|=>))""")


def occurrences(pattern: re.Pattern[str], source: Source) -> Iterator[tuple[Span, re.Match[str]]]:
    """The matches that are not in a comment."""
    for match in pattern.finditer(source.text):
        span = source.lines.span(*match.span())
        if not re.search(r"(?:^|\s)#(?!SBATCH)", source.line(span.line)[: span.column - 1]):
            yield span, match


def only_prints(source: Source, span: Span) -> bool:
    line = source.line(span.line)
    calls = set(re.findall(r"(\w+)\(", line)[1:]) - {"get", "getenv", "format"}
    return bool(_PRINTS.match(line)) and not (calls or re.search(r"[|;&]|\s>[^&]", line))


def mentioning(word: str, paths: Iterable[str], files: Files) -> Iterator[Source]:
    holders = (source_of(path, files) for path in sorted(paths) if files.mentions(path, word))
    return filter(None, holders)


def check_unread(name: str, edited: Span, paths: list[str], files: Files, moves: bool) -> None:
    """Raises Objection if the project's own code would see a variable that is set at a place.

    Where an assignment `moves` up from there, it must not pass another one either.
    """
    check_nproc(name, edited, paths, files)
    in_code = language_of(edited.path).is_code
    for source in mentioning(name, paths, files):
        is_own = source.path == edited.path
        for span, match in occurrences(re.compile(rf"\b{re.escape(name)}\b"), source):
            if not source.language.is_code:
                is_read = source.text[: match.start()].endswith(("$", "${"))
                matters = is_read and not (is_own or in_code or only_prints(source, span))
            elif moves:
                matters = not is_own or span.line < edited.line
            else:
                is_default = "setdefault" in source.line(span.line)
                is_set = is_default or _IS_SET.match(source.text, match.end())
                matters = not is_set and not only_prints(source, span)
            if matters:
                raise Objection(f"the project's own code also uses {name}", span)


def check_named_once(name: str, edited: Span, paths: list[str], files: Files) -> None:
    """A variable that is misspelt may be read under that very spelling."""
    for source in mentioning(name, paths, files):
        for span, _ in occurrences(re.compile(rf"\b{re.escape(name)}\b"), source):
            if span != edited:
                raise Objection(f"the project's own code also uses {name}", span)


def check_nproc(name: str, edited: Span, paths: list[str], files: Files) -> None:
    """GNU `nproc` prints the value of these variables in place of the number of CPUs."""
    if name not in SWAY_NPROC:
        return
    in_code = language_of(edited.path).is_code
    for source in mentioning("nproc", paths, files):
        if in_code and not source.language.is_code and not _is_started(source.path, paths, files):
            continue
        for span, match in occurrences(
            _NPROC_IN_CODE if source.language.is_code else _NPROC, source
        ):
            is_above = source.path == edited.path and span[1:3] < edited[1:3]
            runs_first = is_above and not _REPEATS.search(source.text, 0, match.start())
            if not (holds(edited, span) or (runs_first and source.language is Language.SHELL)):
                raise Objection(f"`nproc` would then print {name}", span)


def _is_started(script: str, paths: list[str], files: Files) -> bool:
    code = (path for path in paths if language_of(path).is_code)
    return any(files.mentions(path, os.path.basename(script)) for path in code)
