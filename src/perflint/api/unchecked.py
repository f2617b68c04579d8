"""Why a file that was named plays no part in any job, where its user would want to know."""

from __future__ import annotations

import os
import re

from perflint.project.files import Files
from perflint.project.kinds import Kind, kind_of
from perflint.project.manifests import text_of

IGNORED = "git ignores it, or it belongs to an environment"
_SPEC_SUFFIXES = (".yaml", ".yml", ".json", ".toml")
# A word, and then a program for it to run, as a line of shell or as a list of arguments.
_COMMAND = re.compile(
    r"""^[^#\n]{0,300}?\b(?:python[\d.]*|julia|\w*run|launch|deepspeed)["',\s]"""
    r"""[^#\n]{0,300}?[\w-]\.(?:py|jl)\b""",
    re.MULTILINE,
)


def why_not_understood(path: str, files: Files) -> str | None:
    """None for settings and data, which start nothing."""
    is_spec = kind_of(path) is Kind.OTHER or path.endswith(_SPEC_SUFFIXES)
    if not is_spec or os.path.basename(path) in ("pyproject.toml", "perflint.toml"):
        return None
    text = text_of(path, files)
    if (command := _COMMAND.search(text)) is None:
        return None
    line = text.count("\n", 0, command.end()) + 1
    return (
        f"line {line} starts a program, but perflint does not read this kind of job spec; "
        "give the line with --command, or in the `jobs` setting"
    )
