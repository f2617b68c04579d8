"""The config file that a project's own pages give to a script that cannot run without one."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING

from perflint.core.values import Const
from perflint.trace.documented import pages

if TYPE_CHECKING:
    from perflint.trace.python.machine.interpreter import Interpreter

_CONFIG = r"[\w./-]+\.(?:ya?ml|json|toml|py)\b"


def documented_config(vm: Interpreter, flags: list[str]) -> Const | None:
    """The first file that follows one of `flags` in a command that runs this script."""
    if vm.partial or vm.path != vm.tracing.job.entry:
        return None
    script, names = re.escape(os.path.basename(vm.path)), "|".join(map(re.escape, flags))
    command = re.compile(rf"[\s/]{script}\b[^\n]*?\s(?:{names})[ =]+[\"']?({_CONFIG})")
    for page, text in pages(vm.path, vm.files):
        for spelt in command.findall(re.sub(r"\\[ \t]*\n", " ", text)):
            path = os.path.normpath(os.path.join(os.path.dirname(page), spelt))
            if vm.files.is_file(path):
                guess = f"no launch script was found, so `{flags[-1]} {spelt}` is assumed"
                vm.tracing.job.assumptions.append(f"{guess}, as in {os.path.basename(page)}")
                return Const(path)
    return None
