"""The releases of its libraries, and of Python or Julia, that a project pins."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase

from perflint.project.manifests import folders_around, ini_of, table, text_of, toml_of
from perflint.project.reader import Reader
from perflint.project.releases import Release, newest_allowed

Requirements = Iterator[tuple[str, str]]  # names with their specifiers

_REQUIREMENT = re.compile(
    r"\s*(?:[\w-]+::)?([A-Za-z][\w.-]*)\s*(?:\[[^\]]*\])?\s*\(?([<>=!~^\d][^;#)\\]*)?"
)
_EXTRA = re.compile(r"([\w-]+)(?=[^\[]*\])")
_INCLUDE = re.compile(r"\s*(?:-r|-c|--requirement|--constraint)[\s=]*(\S+)")
_QUOTED_REQUIREMENT = re.compile(r"""["']([A-Za-z][\w.\[\],-]* ?[<>=~]=?[ \d][^"'\n]*)["']""")
_PYTHON_REQUIRES = re.compile(r"""python_requires\s*=\s*["']([^"'\n]+)""")
_BUILD_VARIANT = re.compile(r"-(cpu|gpu|headless|cu\d+|cuda\d+)$")
_OTHER_NAMES = {"pytorch": "torch", "py-xgboost": "xgboost", "opencv": "opencv-python"}


def pinned_version(distribution: str, near: str, files: Reader) -> Release | None:
    """From the nearest folder that names it. An exact source comes before a loose one."""
    name = _canonical(distribution)
    for folder in folders_around(near, files):
        specifiers = _specifiers_in(folder, files).get(name, [])
        for specifier in specifiers:
            if release := newest_allowed(specifier, is_python=name == "python"):
                return release
        if specifiers:
            break
    return None


def is_required(distribution: str, near: str, files: Reader) -> bool:
    """Whether the project lists it at any release, or an extra of its name."""
    spellings = {_canonical(distribution), f"[{_canonical(distribution)}]"}
    return any(spellings & _specifiers_in(f, files).keys() for f in folders_around(near, files))


def is_pin_file(path: str) -> bool:
    """Whether a file says which releases or commands a project has."""
    folder, name = os.path.split(path)
    spellings = (name, f"{os.path.basename(folder)}/{name}")
    return any(fnmatchcase(spellings["/" in pattern], pattern) for pattern, _ in _SOURCES)


def _specifiers_in(folder: str, files: Reader) -> dict[str, list[str]]:
    def collect() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for pattern, read in _SOURCES:
            # Matched by hand, as the folder's own name may hold a bracket.
            at = os.path.normpath(os.path.join(folder, os.path.dirname(pattern)))
            names = (n for n in files.list_dir(at) if fnmatchcase(n, os.path.basename(pattern)))
            for file_name in sorted(names, key=len):  # requirements.txt, then requirements-dev.txt
                for name, specifier in read(os.path.join(at, file_name), files):
                    found.setdefault(_canonical(name), []).append(specifier)
        return found

    return files.memo(("specifiers", folder), collect)


def _canonical(name: str) -> str:
    name = _BUILD_VARIANT.sub("", re.sub(r"[-_.]+", "-", name.lower()))
    return _OTHER_NAMES.get(name, name)


def _parsed(lines: object) -> Requirements:
    for line in lines if isinstance(lines, list) else ():
        if isinstance(line, str) and (match := _REQUIREMENT.match(line)):
            yield match[1], (match[2] or "").partition(" --")[0]
            yield from ((f"[{extra}]", "") for extra in _EXTRA.findall(match[0]))


def _requirements(path: str, files: Reader) -> Requirements:
    paths = [path]
    for current in paths:
        lines = text_of(current, files).splitlines()
        yield from _parsed(lines)
        for match in filter(None, map(_INCLUDE.match, lines)):
            included = os.path.normpath(os.path.join(os.path.dirname(current), match[1]))
            if included not in paths:
                paths.append(included)


def _by_name(dependencies: dict[str, object]) -> Requirements:
    """Poetry's, Pipenv's and Pixi's form: `torch = "^2.1"`, or a table with a version."""
    for name, wanted in dependencies.items():
        specifier = wanted.get("version") if isinstance(wanted, dict) else wanted
        if isinstance(specifier, str):
            yield name, specifier


def _pyproject(path: str, files: Reader) -> Requirements:
    document = toml_of(path, files)
    project = table(document, "project")
    yield from _by_name({"python": project.get("requires-python")})
    yield from _parsed(project.get("dependencies"))
    yield from _by_name(table(document, "tool", "poetry", "dependencies"))
    yield from _by_name(table(document, "tool", "pixi", "dependencies"))
    for groups in (table(project, "optional-dependencies"), table(document, "dependency-groups")):
        for group in groups.values():
            yield from _parsed(group)


def _pipfile_or_pixi(path: str, files: Reader) -> Requirements:
    document = toml_of(path, files)
    yield from _by_name({"python": table(document, "requires").get("python_version")})
    for key in ("packages", "dependencies", "pypi-dependencies"):
        yield from _by_name(table(document, key))


def _setup_cfg(path: str, files: Reader) -> Requirements:
    document = ini_of(path, files)
    options = table(document, "options")
    yield from _by_name({"python": options.get("python_requires")})
    extras = table(document, "options.extras_require").values()
    for listed in (options.get("install_requires", ""), *extras):
        yield from _parsed(listed.splitlines())


def _setup_py(path: str, files: Reader) -> Requirements:
    text = re.sub(r"(?m)^\s*#.*", "", text_of(path, files))
    yield from (("python", specifier) for specifier in _PYTHON_REQUIRES.findall(text))
    yield from _parsed(_QUOTED_REQUIREMENT.findall(text))


def _conda_environment(path: str, files: Reader) -> Requirements:
    _, _, dependencies = text_of(path, files).partition("dependencies:")
    listed = re.split(r"(?m)^\w", dependencies, maxsplit=1)[0]
    yield from _parsed(re.findall(r"""(?m)^[ \t]*-[ \t]+["']?([^"'\n]+)""", listed))


def _matching(pattern: str) -> Callable[[str, Reader], Requirements]:
    """For lock files, which are regular, and too long to parse in full on every run."""

    def read(path: str, files: Reader) -> Requirements:
        found: dict[str, set[str]] = {}
        for name, release in re.findall(pattern, text_of(path, files)):
            found.setdefault(name or "python", set()).add(release)
        for name, releases in found.items():  # one for each platform, in a universal lock
            yield name, max(releases, key=lambda release: newest_allowed(release) or ())

    return read


def _julia_compat(path: str, files: Reader) -> Requirements:
    for name, specifier in _by_name(table(toml_of(path, files), "compat")):
        newest = specifier.split(",")[-1].strip()
        # In Julia a bare release is a caret range, and a hyphen gives both ends.
        _, hyphen, last = newest.rpartition(" - ")
        yield name, f"<={last}" if hyphen else f"^{newest}" if newest[:1].isdigit() else newest


_toml_lock = _matching(r'(?m)^name = "([^"]+)"\nversion = "([^"]+)"')
_julia_manifest = _matching(
    r"(?m)^(?:\[\[(?:deps\.)?)?(julia(?=_version)|(?<=[\[.])\w+)"
    r'(?:_|\]\]\n(?:.+\n)*?)version = "(.+)"'
)
_SOURCES: tuple[tuple[str, Callable[[str, Reader], Requirements]], ...] = (
    (".python-version", _matching(r"\A\s*()(?:cpython[-@]|pypy)?(\d+\.\d+(?:\.\d+)?)")),
    ("uv.lock", _toml_lock),
    ("poetry.lock", _toml_lock),
    ("pdm.lock", _toml_lock),
    ("pylock.toml", _toml_lock),
    ("Pipfile.lock", _matching(r'"([\w.-]+)": \{[^{}]*?"version": "==([^"]+)"')),
    ("requirements*.txt", _requirements),
    ("constraints*.txt", _requirements),
    ("pyproject.toml", _pyproject),
    ("setup.cfg", _setup_cfg),
    ("setup.py", _setup_py),
    ("Pipfile", _pipfile_or_pixi),
    ("pixi.toml", _pipfile_or_pixi),
    ("environment*.y*ml", _conda_environment),
    ("conda*.y*ml", _conda_environment),
    ("requirements*.in", _requirements),
    ("requirements/*.txt", _requirements),
    ("Manifest*.toml", _julia_manifest),
    ("JuliaManifest*.toml", _julia_manifest),
    ("Project.toml", _julia_compat),
    ("JuliaProject.toml", _julia_compat),
)
