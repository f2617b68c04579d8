"""Which files may lead a job to a given one, judged from their words alone.

It errs towards too many: tracing then shows which jobs really read the file. But each file that
is found is looked for in its turn, so one loose match can bring in the whole project. Hence the
further a file is from the targets, the more exactly it must be named.
"""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property

from perflint.project import module_names
from perflint.project.console_scripts import console_scripts
from perflint.project.discovery import ancestors
from perflint.project.disk import is_within
from perflint.project.files import Files
from perflint.project.kinds import Kind, kind_of
from perflint.project.manifests import text_of
from perflint.project.module_names import QUOTED, WORD

# These list files, describe a package or drive a code host's runners. None leads a job on.
_BYSTANDERS = re.compile(
    r"ignore$|\.gitattributes$|CODEOWNERS$|MANIFEST\.in$|\.(?:dist|egg)-info\b"
    r"|[/\\]\.(?:github|gitlab|circleci)[/\\].*\.ya?ml$|[/\\](?:setup\.py|pyproject\.toml)$"
)
_LONGEST_CONFIG = 200_000  # characters; a longer file that holds no code is data
_FEW_NAMES = 16
_FOR_HYDRA, _FOLDER, _ABOVE, _AS_GIVEN = "hydra:", "folder:", "above:", "given:"
_FILE_NAME = re.compile(r"(?<![\w.-])[\w.-]++")
_GIVEN = re.compile(r"""(?<![\w.$-])\w[\w-]*+(?=[\s"',;)\]}]|$)""")
_PHRASE = re.compile(r"\w \w+ \w")
# The end of a path whose name is chosen by a glob or a variable: `exp/*.py`, `run_${size}.sh`.
_VARIABLE = re.compile(r"\$\{[^{}\n]*\}|\$\([^()\n]*\)|\$\w+|\{[^{}\n]*\}")
_CHOSEN = re.compile(r"(?<![\w*\0-])(?:([\w-]++)/)?([\w-]*+[*\0][\w*\0-]*+)(\.(?:py|jl|sh))\b")
_CHOOSES_A_CONFIG = re.compile(r"[*\0][\w-]*\.(?:ya?ml|json|toml|gin)\b|config.(?:dir|path)|-cd ")
_CHOSEN_FROM = re.compile(r"(?<![\w-])([\w-]++)/[\w-]*+[*\0%]")
_CONFIG_SUFFIXES = (".yaml", ".yml", ".json", ".toml", ".gin", ".cfg", ".ini")
# Files that a tool reads without being told to, by a part of their name, and how it is called.
_BUILDS = r"\b(?:docker|podman|buildah)\b.*\bbuild|\bbuild[\"']?:"
_READ_BY_DEFAULT = {
    ".env": r"dotenv|\.env\b|environs|decouple|\bservices[\"']?:|\bcompose\b",
    "dockerfile": _BUILDS,
    "containerfile": _BUILDS,
    "gunicorn": r"\bgunicorn\b",
    "compose": r"\b(?:docker|podman)\W+compose\b|\bservices[\"']?:",
    "makefile": r"(?m)(?:^|[;&|(\[@:=]|\b(?:RUN|CMD|srun|exec|then|do))[ \t\"']*make\b|\(MAKE\)",
}


def referrers(targets: Collection[str], others: Iterable[str], files: Files) -> set[str]:
    """Those of `others` that name a target, or name such a file in turn."""
    texts = {path: text_of(path, files) for path in others if not _BYSTANDERS.search(path)}
    pending = [
        _Mentions(path, text, files)
        for path, text in texts.items()
        if len(text) <= _LONGEST_CONFIG or _is_code(path)
    ]
    commands = console_scripts(files) if pending else {}
    # With `python $STAGE.py` anywhere, a bare word that some script passes on may name a file.
    by_stem = {end for each in pending for _, stem, end in each.chosen if not stem.strip("\0")}
    found: set[str] = set()
    newest = set(targets)
    while newest and pending:
        code = list(filter(_is_code, newest))
        exact: set[str] = set()
        hints: set[str] = set()  # a file that has none of these words need not be looked into
        words: set[str] = set()
        for path in code:
            own = _commands_for(path, commands)
            exact |= module_names.names_of(path, own, files)
            hints.update(word for name in (_module_of(path), *own) for word in _last_word(name))
            if os.path.splitext(path)[1] in by_stem:
                words.update(_AS_GIVEN + word for word in _last_word(_module_of(path)))
        for path in newest.difference(code):
            words.update(_config_names(path, files, is_target=not found))
        names = " ".join(map(os.path.basename, newest)).lower()
        calls = [call for part, call in _READ_BY_DEFAULT.items() if part in names]
        newest = {
            each.path
            for each in pending
            if (each.may_hold(hints) and not each.modules.isdisjoint(exact))
            or (each.may_hold(words) and not each.words.isdisjoint(words))
            or each.chooses(code)
            or each.calls(calls)
        }
        found |= newest
        pending = [each for each in pending if each.path not in newest]
    return found


class _Mentions:
    """What one file names, each kind worked out only if it is asked for."""

    def __init__(self, path: str, text: str, files: Files) -> None:
        self.path, self._text, self._files = path, text, files
        self._is_python = kind_of(path) is Kind.PYTHON

    def may_hold(self, names: Collection[str]) -> bool:
        """A quick search, while that is cheaper than taking the file apart."""
        return len(names) > _FEW_NAMES or any(n.rpartition(":")[2] in self._text for n in names)

    def calls(self, tools: Iterable[str]) -> bool:
        """Python may read a `.env` itself, and starts any other tool through a command."""
        if self._is_python and not module_names.runs_commands(self._text):
            tools = (tool for tool in tools if "dotenv" in tool)
        return any(re.search(tool, self._code) for tool in tools)

    def chooses(self, paths: Iterable[str]) -> bool:
        """Whether a glob, or a name that is partly written out, fits one of some scripts."""
        patterns = [
            os.path.join("*", folder if stem == "*" else "", stem.replace("\0", "*") + ending)
            for folder, stem, ending in self.chosen
            if stem.strip("\0_-")
        ]
        return bool(patterns) and any(fnmatchcase(p, each) for each in patterns for p in paths)

    @cached_property
    def chosen(self) -> set[tuple[str, str, str]]:
        """Each folder, stem and ending. A NUL stands for a variable."""
        if self._is_python or not any(end in self._text for end in (".py", ".jl", ".sh")):
            return set()
        return set(_CHOSEN.findall(_VARIABLE.sub("\0", self._code)))

    @cached_property
    def modules(self) -> set[str]:
        return module_names.names_used(self.path, self._code, self._files)

    @cached_property
    def words(self) -> set[str]:
        """In Python only strings name a config, and not those that are sentences."""
        text = self._code
        if self._is_python:
            text = "\n".join(s for s in QUOTED.findall(text) if not _PHRASE.search(s))
        blanked = _VARIABLE.sub("\0", text)
        words, last = set(WORD.findall(text)), set(_GIVEN.findall(text))
        found = words | {name for name in _FILE_NAME.findall(self._code) if "." in name}
        found.update(_ABOVE + folder for folder in _CHOSEN_FROM.findall(blanked))
        if self._is_python or _CHOOSES_A_CONFIG.search(blanked):
            found.update(_FOLDER + word for word in last)
        if "hydra" in self._text if self._is_python else "defaults:" in text:
            found.update(_FOR_HYDRA + word for word in words)
        if not self._is_python and ("=" in text or ".sh" in text or ".py" in text):
            found.update(_AS_GIVEN + word for word in last)
        return found

    @cached_property
    def _code(self) -> str:
        return module_names.without_prose(self.path, self._text)


def _is_code(path: str) -> bool:
    return kind_of(path) in (Kind.PYTHON, Kind.JULIA) or path.endswith(".sh")


def _module_of(path: str) -> str:
    folder, name = os.path.split(path)
    stem = os.path.splitext(name)[0]
    return os.path.basename(folder) if stem in ("__init__", "__main__") else stem


def _commands_for(path: str, commands: dict[str, str]) -> list[str]:
    module = _module_of(path)
    return [name for name, to in commands.items() if to.split(":")[0].split(".")[-1] == module]


def _last_word(name: str) -> list[str]:
    return WORD.findall(name)[-1:]


def _config_names(path: str, files: Files, is_target: bool) -> Iterator[str]:
    """The words by which other files may refer to one that is no module or script."""
    name = os.path.basename(path)
    yield from _FILE_NAME.findall(name)[-1:]
    if not name.endswith(_CONFIG_SUFFIXES) and not is_target:
        return
    # A config is often chosen by its stem, or from its folder by a variable.
    stem, folders = _last_word(_module_of(path)), list(_folder_names(path, files))
    yield from (_FOR_HYDRA + word for word in (*stem, *folders))
    yield from stem if is_target else (_AS_GIVEN + word for word in stem)
    if is_target:
        yield from (_ABOVE + word for word in folders)
        yield from (_FOLDER + word for at, word in enumerate(folders) if not at or "conf" in word)


def _folder_names(path: str, files: Files) -> Iterator[str]:
    """Up to the package that holds a config, whose own name is in every import."""
    for depth, folder in enumerate(ancestors(os.path.dirname(path))):
        name = os.path.basename(folder)
        is_package = "conf" not in name and files.is_package(folder)
        if folder == files.root or not is_within(folder, files.root) or (depth and is_package):
            return
        yield from _last_word(name)
