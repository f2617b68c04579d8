"""Adds a suppression comment where it cannot change what the file means."""

import ast
import re
import shlex
import warnings

import yaml

_HEREDOC = re.compile(r"(?<!<)<<-?\s*[\"'\\]?([A-Za-z_]\w*)")


def silenced(path: str, text: str, line: int, code: str) -> str | None:
    """The text with a comment above a line, or None if none can stand there."""
    lines, row = text.split("\n"), line - 1
    while row and lines[row - 1].endswith("\\"):
        row -= 1
    if path.endswith((".json", ".jsonc", ".ipynb")) or lines[row].startswith("#!"):
        return None
    indent = lines[row][: len(lines[row]) - len(lines[row].lstrip())]
    new = "\n".join([*lines[:row], f"{indent}# perflint: ignore[{code}]", *lines[row:]])
    return new if _means_the_same(path, text, new, "\n".join(lines[:row])) else None


def _means_the_same(path: str, old: str, new: str, above: str) -> bool:
    """Within a string, the comment would become part of it."""
    try:
        if path.endswith((".py", ".pyw")):
            with warnings.catch_warnings(action="ignore"):
                return ast.dump(ast.parse(old)) == ast.dump(ast.parse(new))
        if path.endswith((".yaml", ".yml")):
            return _scalars(old) == _scalars(new)
        if path.endswith((".jl", ".toml")):
            return all(above.count(quotes) % 2 == 0 for quotes in ('"""', "'''", "`"))
        shlex.split(above, comments=True)
    except (SyntaxError, ValueError, RecursionError, yaml.YAMLError):
        return False
    ended = {line.strip() for line in above.split("\n")}
    return ended.issuperset(_HEREDOC.findall(above))


def _scalars(text: str) -> list[str]:
    events = yaml.parse(text, yaml.SafeLoader)
    return [event.value for event in events if isinstance(event, yaml.ScalarEvent)]
