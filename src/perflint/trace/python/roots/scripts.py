"""Tells from a file's text and shape whether it is run."""

from __future__ import annotations

import os
import re

from perflint.core.errors import Unreadable
from perflint.project.console_scripts import console_scripts
from perflint.project.files import Files
from perflint.trace.context import PythonTarget
from perflint.trace.python.frameworks import is_hosted_app
from perflint.trace.python.frameworks.config.runner_files import is_runner_config
from perflint.trace.python.parsing import queries, syntax
from perflint.trace.python.parsing.tree_cache import load_outline

# Cheap signs that a file's top level may do something, which spare most modules a parse.
_ACTS_IN_PACKAGE = re.compile(r"__main__|^\w.*parse_args", re.MULTILINE)
_ACTS = re.compile(
    r"__main__|^(?!def |class |import |from )\w.*\(|^(?:for|while|with|try|if)\b", re.MULTILINE
)
_ACTIONS = (syntax.Evaluate, syntax.For, syntax.While, syntax.With)


def is_script(path: str, files: Files) -> bool:
    """Whether a file is meant to be run, as opposed to only imported."""
    name = os.path.basename(path)
    if path.endswith(".ipynb") or name == "__main__.py":
        return True
    if installed_as(path, files):
        return True
    if name in ("__init__.py", "setup.py", "conftest.py"):
        return False
    if is_runner_config(path, files):
        return True
    in_package = files.is_package(os.path.dirname(path))
    try:
        if is_hosted_app(files.text(path)):
            return True
        if not (_ACTS_IN_PACKAGE if in_package else _ACTS).search(files.text(path)):
            return False
    except Unreadable:
        return False
    tree = load_outline(path, files) or ()
    if any(map(queries.is_main_guard, tree)):
        return True
    own = {node.name for node in tree if isinstance(node, syntax.Function)}
    for node in tree:
        if isinstance(node, syntax.Function | syntax.Class):
            continue
        called = {queries.called_name(part) for part in queries.walk(node)} - {"", "dict"}
        acts = any(isinstance(part, _ACTIONS) for part in queries.walk(node))
        # A comprehension over the file's own function is a loop, whatever is done with its result.
        acts |= bool(own & {*called, *queries.names_in(node)}) and any(
            isinstance(part, syntax.Comprehension) for part in queries.walk(node)
        )
        if "parse_args" in called or (called and not in_package and (acts or not own)):
            return True
    return False


def is_run_by_name(path: str, files: Files) -> bool:
    """Whether a script that no launch file starts is imported as part of its package."""
    if not files.is_package(os.path.dirname(path)):
        return False
    if is_runner_config(path, files):
        return False
    if any(isinstance(n, syntax.ImportFrom) and n.level for n in load_outline(path, files) or ()):
        return True
    return installed_as(path, files) is not None


def installed_as(path: str, files: Files) -> str | None:
    """The "module:function" of the first command that the project installs from a file."""
    module = path.removesuffix(".py").removesuffix(f"{os.sep}__init__").replace(os.sep, ".")
    installed = files.memo("console scripts", lambda: console_scripts(files)).values()
    return next((to for to in installed if module.endswith(f".{to.partition(':')[0]}")), None)


def target_of(path: str, files: Files) -> PythonTarget:
    """A file without a `__main__` block is run through the command that it is installed as."""
    function = installed_as(path, files)
    if function is None or any(map(queries.is_main_guard, load_outline(path, files) or ())):
        return PythonTarget("script", path)
    return PythonTarget("function", function)
