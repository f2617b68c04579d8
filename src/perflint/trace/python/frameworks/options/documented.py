"""The config file that a project's own pages give to a script that cannot run without one."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from perflint.core.errors import Unreadable
from perflint.core.values import Const

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_CONFIG = r"[\w./-]+\.(?:ya?ml|json|toml|py)\b"
MOST_PAGES = 12


def documented_config(vm: Interpreter, flags: list[str]) -> Const | None:
    """The first file that follows one of `flags` in a command that runs this script."""
    if vm.partial or vm.path != vm.tracing.job.entry:
        return None
    script, names = re.escape(os.path.basename(vm.path)), "|".join(map(re.escape, flags))
    command = re.compile(rf"[\s/]{script}\b[^\n]*?\s(?:{names})[ =]+[\"']?({_CONFIG})")
    for page, text in _pages(vm):
        for spelt in command.findall(re.sub(r"\\[ \t]*\n", " ", text)):
            path = os.path.normpath(os.path.join(os.path.dirname(page), spelt))
            if vm.files.is_file(path):
                guess = f"no launch script was found, so `{flags[-1]} {spelt}` is assumed"
                vm.tracing.job.assumptions.append(f"{guess}, as in {os.path.basename(page)}")
                return Const(path)
    return None


def _pages(vm: Interpreter) -> Iterator[tuple[str, str]]:
    """The Markdown beside the script and at the project's top, each README first."""
    for folder in dict.fromkeys((os.path.dirname(vm.path), vm.files.root)):
        names = [name for name in vm.files.list_dir(folder) if name.endswith(".md")]
        for name in sorted(names, key=lambda name: name.lower() != "readme.md")[:MOST_PAGES]:
            path = os.path.join(folder, name)
            try:
                yield path, vm.files.text(path)
            except Unreadable:
                continue
