"""The one door to checked files. It notes every question, so results can be cached."""

from __future__ import annotations

import fnmatch
import hashlib
import os
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

from perflint.core.data import Size
from perflint.core.errors import Unreadable
from perflint.project import encoding
from perflint.project.blobs import Blobs
from perflint.project.discovery import list_project
from perflint.project.disk import Disk, is_within

Parsed = TypeVar("Parsed")
Question = tuple[str, str]  # a topic and its subject: ("kind", "/project/train.py")
HEAD_BYTES = 512
_OF_CONTENT = ("code", "head", "mentions")
_OF_EXISTENCE = ("kind", "names", "find")


@dataclass(slots=True)
class Record:
    """What one piece of work learnt from the project."""

    questions: set[Question] = field(default_factory=set)
    skipped: dict[str, str] = field(default_factory=dict)
    parts: set[tuple[str, str, int | str]] = field(default_factory=set)  # see `Files.note_part`

    def files_read(self) -> list[str]:
        return list({subject for topic, subject in self.questions if topic in ("text", "code")})

    def distinct(self) -> list[Question]:
        """Without the questions that a file's whole text answers, where that was read too."""
        return [
            (topic, subject)
            for topic, subject in self.questions
            if topic not in _OF_CONTENT
            or ("text", subject.partition("\0")[0]) not in self.questions
        ]

    def add(self, other: Record) -> None:
        self.questions |= other.questions
        self.parts |= other.parts
        for path, reason in other.skipped.items():
            self.skipped.setdefault(path, reason)


class Files:
    """Paths are absolute and normalised. Nothing outside `root` exists.

    It is a snapshot: each question is put to the disk once.
    """

    def __init__(
        self,
        root: str,
        *,
        blobs: Blobs | None = None,
        listing: Sequence[str] | None = None,
    ) -> None:
        self.root = root
        self.blobs = blobs or Blobs()
        self.overlay: Mapping[str, str] = {}
        # Declared sizes, by the folder of their settings. The first always hold, and the others
        # once a file in their folder has been read.
        self.sizes: Sequence[tuple[str, Mapping[str, Size]]] = ()
        self.refused: dict[str, str] = {}  # files that must not be parsed, and why
        self.on_parse: Callable[[str], None] = lambda _: None  # told "" when a parser returns
        self._disk = Disk(root)
        self._listing = listing
        self._record = Record()
        self._answers: dict[Question, Any] = {}
        self._fingerprints: dict[Question, str] = {}
        self._texts: dict[str, str] = {}
        self._memos: dict[Hashable, tuple[Any, Record]] = {}
        self._by_name: dict[str, list[str]] = {}

    @property
    def skipped(self) -> dict[str, str]:
        return self._record.skipped

    @property
    def listing(self) -> Sequence[str]:
        """Every file of the project. Asking for it is not recorded."""
        if self._listing is None:
            self._listing = list_project(self.root)
        return self._listing

    def set_overlay(self, overlay: Mapping[str, str]) -> None:
        """Let texts stand in for files, saved or not, and forget what rested on the old ones."""
        paths = {*overlay, *self.overlay}
        changed = [path for path in paths if overlay.get(path) != self.overlay.get(path)]
        stale = {(topic, path) for path in changed for topic in ("text", "code", "head")}
        if not all(map(os.path.isfile, overlay.keys() ^ self.overlay.keys())):
            stale |= {question for question in self._answers if question[0] in _OF_EXISTENCE}
        self.overlay = dict(overlay)
        if stale:
            asked = (q for q in self._answers if q[0] == "mentions")
            stale |= {q for q in asked if ("text", q[1].partition("\0")[0]) in stale}
            self._answers = {q: answer for q, answer in self._answers.items() if q not in stale}
            self._fingerprints = {q: f for q, f in self._fingerprints.items() if q not in stale}
            self._memos = {k: m for k, m in self._memos.items() if stale.isdisjoint(m[1].questions)}

    def text(self, path: str) -> str:
        """Decoded, without a byte-order mark, with every line end as "\\n". Raises Unreadable."""
        self._record.questions.add(("text", path))
        if path in self.overlay:
            return self.overlay[path]
        if path not in self._texts:
            self._texts[path] = self._stored(path).text
        return self._texts[path]

    def rest_on_parts(self, path: str) -> None:
        """Within a `memo` that has parsed a module: only the parts that are noted will matter."""
        self._record.questions.discard(("text", path))
        self._record.questions.add(("code", path))

    def note_part(self, path: str, version: str, part: int | str) -> None:
        """A part by its number, or by a word, for whichever parts come to hold that."""
        self._record.parts.add((path, version, part))

    def mentions(self, path: str, word: str) -> bool:
        """Whether a file's text holds a word. A result that asks this outlives most edits."""
        return bool(self._ask("mentions", f"{path}\0{word}"))

    def files_read(self) -> list[str]:
        """By the work that is being recorded."""
        return self._record.files_read()

    def head(self, path: str) -> str:
        """The start of a file, enough for a shebang. Empty if it is unreadable or binary."""
        return cast("str", self._ask("head", path))

    def raw(self, path: str) -> bytes:
        """The bytes on disk. Raises Unreadable."""
        self._record.questions.add(("text", path))
        try:
            data = self._disk.read(path)
        except Unreadable as error:
            self._answers.setdefault(("text", path), error.reason)
            raise
        if path not in self.overlay:
            # Taken from the very bytes that are analysed, in case the file is being edited.
            self._answers.setdefault(("text", path), _digest(data))
        return data

    def encode(self, path: str, text: str) -> bytes:
        """New text for a file, in its own encoding and line ends. Raises Unreadable."""
        stored = self._stored(path)
        try:
            return encoding.encode(stored, text)
        except UnicodeError as error:
            raise Unreadable(path, f"the new text cannot be stored as {stored.codec}") from error

    def parse(self, path: str, parser: Callable[[str, str], Parsed]) -> Parsed | None:
        """`parser(path, text)`, once a run. If that raises Unreadable the file is skipped."""
        return self.memo((path, parser), lambda: self._parse(path, parser))

    def memo(self, key: Hashable, compute: Callable[[], Parsed]) -> Parsed:
        """`compute()`, once a run. Its questions and skips count for everyone who asks."""
        if key not in self._memos:
            with self.recording() as record:
                self._memos[key] = (compute(), record)
        value, record = self._memos[key]
        self._record.add(record)
        return cast("Parsed", value)

    def skip(self, path: str, reason: str) -> None:
        """Report that all or part of a file could not be checked."""
        self._record.skipped.setdefault(path, reason)

    def is_file(self, path: str) -> bool:
        return bool(self._ask("kind", path) == "file")

    def is_package(self, folder: str) -> bool:
        return self.is_file(os.path.join(folder, "__init__.py"))

    def is_dir(self, path: str) -> bool:
        return bool(self._ask("kind", path) == "folder")

    def list_dir(self, path: str) -> list[str]:
        """The sorted names in a folder."""
        return list(self._ask("names", path))

    def glob(self, pattern: str) -> list[str]:
        """The files and folders that an absolute pattern matches, as in a shell."""
        if not pattern.startswith(self.root):
            return []
        found = [self.root]
        for part in filter(None, pattern[len(self.root) :].split(os.sep)):
            found = [os.path.join(at, name) for at in found for name in self._matching(at, part)]
        return [path for path in found if self._ask("kind", path) in ("file", "folder")]

    def find(self, suffix: str) -> list[str]:
        """The project's files whose path ends in these components, such as "tools/train.py"."""
        return list(self._ask("find", suffix))

    def size(self, spelt: str, cwd: str) -> Size | None:
        """The declared size of a path, glob or model name, or else its size on disk."""
        from perflint.project.sizes import size_of

        read = self._record.files_read() if len(self.sizes) > 1 else ()
        nested = [entry for entry in self.sizes[1:] if any(is_within(p, entry[0]) for p in read)]
        return size_of(
            spelt, cwd, [*nested, *self.sizes[:1]], lambda path: self._ask("measure", path)
        )

    def version(self, distribution: str, near: str) -> tuple[int, ...] | None:
        """The release that the project around the file `near` pins; "python" is one too."""
        from perflint.project.pins import pinned_version

        key = ("version", distribution, os.path.dirname(near))
        return self.memo(key, lambda: pinned_version(distribution, near, self))

    def console_script(self, name: str, near: str) -> str | None:
        """The "module:function" that the project installs under a command's name."""
        from perflint.project.console_scripts import console_script

        key = ("console script", name, os.path.dirname(near))
        return self.memo(key, lambda: console_script(name, near, self))

    @contextmanager
    def recording(self) -> Iterator[Record]:
        """Collects questions and skips apart from those of the work around it."""
        outer, self._record = self._record, Record()
        try:
            yield self._record
        except BaseException:
            outer.add(self._record)  # whoever handles the failure depends on its cause
            raise
        finally:
            self._record = outer

    def fingerprint(self, question: Question) -> str:
        """A short text that differs whenever the answer to a question does."""
        answer = self._answer(question)
        if isinstance(answer, bool) or question[0] in ("text", "code", "kind"):
            return str(answer)
        return _digest(ascii(answer).encode())

    def changed(self, answers: Mapping[Question, str]) -> list[Question]:
        """The questions whose fingerprints are no longer these."""
        known = self._fingerprints
        if answers.items() <= known.items():
            return []
        known.update((q, self.fingerprint(q)) for q in answers if q not in known)
        return [question for question, answer in answers.items() if known[question] != answer]

    def _ask(self, topic: str, subject: str) -> Any:
        question = (topic, subject)
        self._record.questions.add(question)
        return self._answer(question)

    def _answer(self, question: Question) -> Any:
        if question not in self._answers:
            topic, subject = question
            self._answers[question] = _TOPICS[topic](self, subject)
        return self._answers[question]

    def _stored(self, path: str) -> encoding.Stored:
        try:
            return encoding.decode(path, self.raw(path))
        except ValueError as error:
            raise Unreadable(path, str(error)) from error

    def _parse(self, path: str, parser: Callable[[str, str], Parsed]) -> Parsed | None:
        try:
            text = self.text(path)
            if path in self.refused:
                raise Unreadable(path, self.refused[path])
            self.on_parse(path)
            return parser(path, text)
        except Unreadable as error:
            self.skip(path, error.reason)
        except RecursionError:
            self.skip(path, "it is nested too deeply")
        finally:
            self.on_parse("")
        return None

    def _matching(self, folder: str, pattern: str) -> list[str]:
        if not any(character in pattern for character in "*?["):
            return [pattern]
        shown = (name for name in self.list_dir(folder) if name[0] != "." or pattern[0] == ".")
        return [name for name in shown if fnmatch.fnmatchcase(name, pattern)]

    def _content_digest(self, path: str) -> str:
        if path in self.overlay:
            return _digest(self.overlay[path].encode("utf-8", "surrogatepass"))
        try:
            return _digest(self._disk.read(path))
        except Unreadable as error:
            return error.reason

    def _head(self, path: str) -> str:
        if path in self.overlay:
            return self.overlay[path][:HEAD_BYTES]
        try:
            return encoding.decode(path, self._disk.head(path, HEAD_BYTES), cut=True).text
        except (Unreadable, ValueError):
            return ""

    def _mentions(self, subject: str) -> bool:
        path, _, word = subject.partition("\0")
        with self.recording():
            try:
                return word in self.text(path)
            except Unreadable:
                return False

    def _find(self, suffix: str) -> list[str]:
        if not self._by_name:
            for path in self.listing:
                self._by_name.setdefault(os.path.basename(path), []).append(path)
        ending = os.sep + suffix.replace("/", os.sep)
        named = self._by_name.get(os.path.basename(ending), ())
        return [path for path in named if path.endswith(ending) and self._kind(path) == "file"]

    def _kind(self, path: str) -> str:
        if path in self.overlay:
            return "file"
        kind = self._disk.kind(path)
        if kind == "none" and self.overlay and is_within(path, self.root):
            return "folder" if any(is_within(other, path) for other in self.overlay) else kind
        return kind

    def _names(self, folder: str) -> list[str]:
        unsaved = (p for p in self.overlay if os.path.dirname(p) == folder and p in self.listing)
        return sorted({*self._disk.names(folder), *map(os.path.basename, unsaved)})

    def _measure(self, path: str) -> Size | None:
        from perflint.project.measure import measure

        return measure(path)


_TOPICS: dict[str, Callable[[Files, str], object]] = {
    "text": Files._content_digest,
    "code": lambda files, path: files._answer(("text", path)),
    "head": Files._head,
    "mentions": Files._mentions,
    "kind": Files._kind,
    "names": Files._names,
    "find": Files._find,
    "measure": Files._measure,
}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]
