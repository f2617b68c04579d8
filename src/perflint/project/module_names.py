"""The names by which a file may reach a Python module or a script, judged from its text alone.

A file reaches another if `names_used` of the one and `names_of` the other share a member. Bare
words would not do: in a large project every `utils` and `train` would lead to all the others.
"""

import os
import re
from collections.abc import Iterator

from perflint.project.discovery import ancestors
from perflint.project.disk import is_within
from perflint.project.files import Files
from perflint.project.kinds import Kind, kind_of

WORD = re.compile(r"\w[\w-]*")
QUOTED = re.compile(r"""["']([^"'\n]{1,300})(?=["'])""")
IMPORT = re.compile(
    r"(?:\bfrom[ \t]+(\.*)([\w.]*)[ \t]*)?\bimport\b[ \t]*(\([^()]*\)|(?:\\\n|[^\n;])*)"
)
_IMPORTED = re.compile(r"\w[\w.]*")
_DOTTED_NAME = re.compile(r"[\w{}]*(?:[.:][\w{}]+)+")
_CODE_FILE = re.compile(r"(?<![\w-])[\w-]++\.(?:py|ipynb|jl|sh|bash|sbatch|slurm)\b")
_COMMAND_RUNNERS = ("subprocess", "system(", "popen(", "#SBATCH")
_RUNS_A_MODULE = re.compile(r"""(?<![\w-])(?:-m|--module)["',\s=-]++([\w.]+)?""")
_TOKEN = re.compile(r"[\w.:{}]+")
_ANY_MODULE, _COMMAND = "module:", "command:"
_COMMENT = r"^[ \t]*+#(?!SBATCH|!).*"
_DOCSTRING = r"(?:\A|(?<=:\n))\s*+[rR]?(\"{3}|'{3})(?s:.*?)\1"
_COMMENTS, _PYTHON_PROSE = (
    re.compile(pattern, re.MULTILINE) for pattern in (_COMMENT, f"{_DOCSTRING}|{_COMMENT}")
)


def without_prose(path: str, text: str) -> str:
    """Without docstrings and lines of comment, which name files and run none."""
    return (_PYTHON_PROSE if path.endswith(".py") else _COMMENTS).sub("", text)


def names_of(path: str, commands: list[str], files: Files) -> set[str]:
    """`commands` are the console scripts that may lead to the file."""
    folder, name = os.path.split(path)
    names = {*_CODE_FILE.findall(name), *(_COMMAND + command for command in commands)}
    stem, extension = os.path.splitext(name)
    if extension == ".jl":
        return names | {_COMMAND + stem}  # `using` names a package by a bare word
    if extension != ".py":
        return names
    if stem == "__main__":  # importing its package does not run it
        names.add(_ANY_MODULE + os.path.basename(folder))
    module = folder if stem == "__init__" else os.path.join(folder, stem)
    parts = module.split(os.sep)
    # A package's own folder is on the search path only for the programs in it.
    shortest = 2 if files.is_package(os.path.dirname(module)) else 1
    names.update(".".join(parts[-length:]) + "." for length in range(shortest, len(parts)))
    return names | {module, _ANY_MODULE + parts[-1]}


def runs_commands(python: str) -> bool:
    return any(word in python for word in _COMMAND_RUNNERS)


def names_used(path: str, text: str, files: Files) -> set[str]:
    is_python = kind_of(path) is Kind.PYTHON
    runs = not is_python or path.endswith(".ipynb") or runs_commands(text)
    strings = QUOTED.findall(text) if is_python else [text]
    names = set(_CODE_FILE.findall(text if runs else " ".join(strings)))
    folders = [at for at in ancestors(os.path.dirname(path)) if is_within(at, files.root)]
    in_package = files.is_package(os.path.dirname(path))
    moves_path = "sys.path" in text or "PYTHONPATH" in text or path.endswith(".ipynb")
    dotted = _TOKEN.findall(" ".join(strings)) if runs else strings
    for level, parts in _modules_named(text, dotted):
        if moves_path or level is None:
            names.update(_ANY_MODULE + part for part in parts)
        # Beside a script, its own `utils.py` hides every other.
        is_beside = not in_package and files.is_file(os.path.join(folders[0], *parts[:1]) + ".py")
        for length in range(0 if level else 1, len(parts) + 1):
            bases = folders[level - 1 : level] if level else folders
            names.update(os.sep.join((base, *parts[:length])) for base in bases)
            if not level and not is_beside:
                names.add(".".join(parts[:length]) + ".")
    if runs:
        words = set(WORD.findall(" ".join(strings)))
        names.update(_COMMAND + word for word in words)
        for module in _RUNS_A_MODULE.findall(text):
            # A module that a variable names may be any word in the file.
            names.update(_ANY_MODULE + word for word in (WORD.findall(module) or words))
    return names


def _modules_named(text: str, strings: list[str]) -> Iterator[tuple[int | None, list[str]]]:
    """Each dotted name with its leading dots, or with None if it begins with something unknown."""
    for dots, source, imported in IMPORT.findall(text):
        package = source.split(".") if source else []
        for name in _IMPORTED.findall(imported) or [""]:
            yield len(dots), [*package, *filter(None, name.split("."))]
    for string in filter(_may_be_module, set(strings)):
        is_anchored = string[0] != "." and "{" not in string and ":" not in string
        yield 0 if is_anchored else None, WORD.findall(string)


def _may_be_module(string: str) -> bool:
    """Such as "pkg.models.Net" or "server:app", but not "train.json"."""
    is_dotted = _DOTTED_NAME.fullmatch(string) and not _CODE_FILE.fullmatch(string)
    return bool(is_dotted) and kind_of(string) not in (Kind.INERT, Kind.CONFIG)
