"""The one way from a user's text to a report, an error or a baseline.

Reports end up in CI logs and pull requests, and no list of secret-looking names is complete. So a
value is hidden unless it is known to be harmless.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any, TypeVar, cast

from perflint.core.events import Edit
from perflint.core.finding import Guard
from perflint.core.spans import Span
from perflint.report.masking.lines import hidden_on_line
from perflint.report.masking.public import Public, is_number, is_own_word, is_plain_name
from perflint.report.masking.ranges import Range, Syntax, masked, syntax_of
from perflint.report.masking.suspects import suspects
from perflint.report.sources import Sources

Record = TypeVar("Record")

_PATH_FIELDS = ("path", "entry")
_JOB_NAME = re.compile(r"[a-z]+(?:[-_ /][a-z]+)*(?:[-_ ]?\d{1,3})?")  # it tells a file's jobs apart
_CHUNK = re.compile(r"[^\s(\[{`\"']\S*")
_NAMED = re.compile(r"(?:--?[A-Za-z][\w.-]*(?:=|$)|[+~]*[A-Za-z_][\w.]*=(?!=|$)|\$\{?\w+\}?$)")
_CAPITALISED = re.compile(r"(?:[A-Z][a-z]{2,}){2,3}")
_EXCEPTION = re.compile(r"(?:[A-Z][a-z]*){1,4}(?:Error|Exception|Warning)")
_CALL = re.compile(r"[A-Za-z_][\w.!]*\(")
_PATH = re.compile(r"[\w.*{}~-]*(?:/[\w.*{}-]*)+|[\w*{}-]+(?:\.\w+)*\.[a-z]\w{0,11}")


def redact(
    text: str,
    syntax: Syntax = "prose",
    about: Iterable[str] = (),
    sources: Sources | None = None,
) -> str:
    """Text with its literal values masked.

    Prose is perflint's own sentence with a user's words in it. Those are shown where a snippet of
    one of the files `about` would show them. `sources` reads them, by default from the disk.
    """
    if syntax != "prose":
        return "\n".join(masked(line, hidden) for line, hidden in _lines(text, syntax))
    if _needs_no_file(text):
        return text
    return _Prose(text, about, sources or Sources(), is_error=False).shown()


@lru_cache(maxsize=4096)
def _needs_no_file(text: str) -> bool:
    """Most sentences recur, and hold only perflint's own words and numbers."""
    words = (word.strip("-") for word in re.findall(r"[\w-]+", text))
    return "://" not in text and all(map(_is_public, words)) and not suspects(text, "prose")


def redacted(record: Record, sources: Sources | None = None, about: Iterable[str] = ()) -> Record:
    """A finding, a plan or any such tree of records, with all of its text taken as prose.

    It is about every file that it has a place in.
    """
    paths = dict.fromkeys([*about, *_paths_in(record)])
    return cast("Record", _rebuilt(record, list(paths), sources or Sources()))


def _parts(record: Any) -> dict[Any, Any]:
    if is_dataclass(record):
        return {field.name: getattr(record, field.name) for field in fields(record) if field.init}
    if isinstance(record, tuple | list):
        return dict(zip(getattr(record, "_fields", range(len(record))), record, strict=True))
    return {}


def _paths_in(record: Any) -> Iterator[str]:
    for name, part in _parts(record).items():
        yield from [part] if name in _PATH_FIELDS and isinstance(part, str) else _paths_in(part)


def _rebuilt(record: Any, about: list[str], sources: Sources) -> Any:
    if type(record) is str:
        return redact(record, about=about, sources=sources)
    if isinstance(record, Span | Edit | Guard) or not (parts := _parts(record)):
        return record
    for name, part in parts.items():
        if name == "fixes":  # with a mask in its text, a fix would corrupt the file
            part = tuple(fix for fix in part if not any(map(_holds_secret, fix.edits)))
        is_kept = name in _PATH_FIELDS or (name == "name" and _JOB_NAME.fullmatch(str(part)))
        parts[name] = part if is_kept else _rebuilt(part, about, sources)
    return type(record)(parts.values()) if 0 in parts else type(record)(**parts)


def _holds_secret(edit: Edit) -> bool:
    return redact(edit.text, syntax_of(edit.span.path)) != edit.text


def redact_error(text: str, *about: str) -> str:
    """An error's text, without the values that it quotes from a file that it is about or names."""
    named = [word for word in re.findall(r"[^\s:]+", text)[:8] if os.path.isfile(word)]
    paths = [*about, *map(os.path.abspath, named)]
    return _Prose(text, paths, Sources(), is_error=True).shown()


def _lines(text: str, syntax: Syntax) -> Iterator[tuple[str, list[Range]]]:
    start = 0
    for line in text.split("\n"):
        yield line, hidden_on_line(text, (start, start + len(line)), syntax, Public())
        start += len(line) + 1


class _Prose:
    def __init__(self, text: str, about: Iterable[str], sources: Sources, is_error: bool) -> None:
        self._text, self._about, self._sources = text, list(dict.fromkeys(about)), sources
        self._is_error = is_error

    def shown(self) -> str:
        hidden = suspects(self._text, "prose")
        for chunk in _CHUNK.finditer(self._text):
            value = chunk[0].rstrip(".,;:!?)]}`\"'").removesuffix("'s")
            name = _NAMED.match(value) or _CALL.match(value)
            skipped = name.end() if name and not re.search(r"[a-z]\d+[A-Za-z]", name[0]) else 0
            is_module = self._text.endswith("No module named '", 0, chunk.start())
            if not (is_module or self._is_shown(value[skipped:])):
                hidden.append((chunk.start() + skipped, chunk.start() + len(value)))
        return masked(self._text, hidden)

    def _is_shown(self, value: str) -> bool:
        if "://" in value:
            return self._is_error and not re.search(r"[@?]", value)
        words = [word.strip("-") for word in re.findall(r"[\w-]+", value)]
        unknown = [word for word in words if not _is_public(word)]
        if not unknown or os.path.lexists(value.partition(":")[0]):
            return True
        seen = [self._sources.shows(word, self._about) for word in unknown]
        if self._is_error:
            return False not in seen
        # A finding about data has to say which, though the data lies on another machine.
        is_file = "/" in value and "." in os.path.basename(value)
        spelt = _CAPITALISED.sub("", value) if is_file else value
        return all(seen) or bool(_PATH.fullmatch(value) and is_plain_name(spelt))


def _is_public(word: str) -> bool:
    if not word or is_number(word) or is_own_word(word) or _EXCEPTION.fullmatch(word):
        return True
    parts = [part for part in word.split("-") if not is_number(part)]
    return len(parts) == 1 and is_own_word(parts[0])  # such as "8-core"
