"""The commands that a project installs."""

from __future__ import annotations

import os
import re

from perflint.project.manifests import folders_around, table, text_of, toml_of
from perflint.project.reader import Reader

# As setup.py, setup.cfg and entry_points.txt all spell it.
_ENTRY = re.compile(r"""(?:^|["'])[ \t]*([\w.-]+)[ \t]*=[ \t]*([\w.]+:[\w.]+)""", re.MULTILINE)
_SCRIPT_LISTS = re.compile(r"""\bscript(?:s|-files)["']?\s*=\s*(\[[^\]]*\]|.*(?:\n[ \t].*)*)""")
_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "entry_points.txt")


def console_script(name: str, near: str, files: Reader) -> str | None:
    """The nearest package's entry, or else that of any package in the project."""
    around = [os.path.join(at, file) for at in folders_around(near, files) for file in _MANIFESTS]
    for path in around:
        if target := _declared_in(path, files).get(name):
            return target
    return console_scripts(files).get(name)


def console_scripts(files: Reader) -> dict[str, str]:
    paths = [path for name in _MANIFESTS for path in files.find(name)]
    return {name: to for path in reversed(paths) for name, to in _declared_in(path, files).items()}


def installed_file(name: str, files: Reader) -> str | None:
    """The file that `scripts=` in a package's set-up puts on the path under a name."""
    return files.memo("installed files", lambda: _installed_files(files)).get(name)


def _installed_files(files: Reader) -> dict[str, str]:
    found: dict[str, str] = {}
    for manifest in (path for name in _MANIFESTS for path in files.find(name)):
        listed = " ".join(_SCRIPT_LISTS.findall(text_of(manifest, files)))
        for spelt in re.findall(r"[\w./*-]+", listed):
            paths = files.glob(os.path.normpath(os.path.join(os.path.dirname(manifest), spelt)))
            found |= {os.path.basename(path): path for path in paths if files.is_file(path)}
    return found


def _declared_in(path: str, files: Reader) -> dict[str, str]:
    if not path.endswith(".toml"):
        text = text_of(path, files)
        return dict(_ENTRY.findall(text)) if "console_scripts" in text else {}
    document = toml_of(path, files)
    scripts = table(document, "tool", "poetry", "scripts") | table(document, "project", "scripts")
    return {
        name: target.partition("[")[0].replace(" ", "")
        for name, target in scripts.items()
        if isinstance(target, str) and ":" in target
    }
