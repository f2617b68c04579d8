"""Traces a root into its jobs, handing each command to its language.

A language is imported only when one of its files is met.
"""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping
from functools import partial

from perflint.core.command import Command
from perflint.core.errors import Unreadable
from perflint.core.job import walk
from perflint.core.values import Value, range_of
from perflint.project.files import Files
from perflint.project.kinds import SHELL_SUFFIXES, Kind, kind_of
from perflint.trace.context import PythonTarget, Tracing
from perflint.trace.documented import trace_documented
from perflint.trace.roots import Revision, Root, Survey
from perflint.trace.timeline import Timeline

_SHEBANG = re.compile(r"#!.*\b(python|julia)")
_MOST_COMPILED = 250_000  # characters; a longer file must meet the limits of the real parser
_SYNTAX_CHECKED_CONFIGS = (".yaml", ".yml", ".toml")


class AllLanguages:
    """The `Languages` of a real run."""

    def command(self, command: Command, timeline: Timeline, tracing: Tracing) -> None:
        from perflint.trace.launch import entry

        entry.run_command(command, timeline, tracing)

    def shell(self, source: Value, command: Command, timeline: Timeline, tracing: Tracing) -> None:
        from perflint.trace.launch import entry

        entry.run_shell(source, command, timeline, tracing)

    def python(
        self, target: PythonTarget, command: Command, timeline: Timeline, tracing: Tracing
    ) -> str | None:
        from perflint.trace.python.roots import entry

        trace = partial(entry.trace_python, target, command, timeline, tracing)
        key = (target, command.span and command.span.path, _surroundings(timeline, tracing))
        return _launched(tracing.repeats.run(key, command, timeline, tracing.jobs, trace), tracing)

    def python_settings(self, path: str, command: Command, tracing: Tracing) -> Mapping[str, Value]:
        from perflint.trace.python.roots import entry

        return entry.python_settings(path, command, tracing)

    def julia(self, command: Command, timeline: Timeline, tracing: Tracing) -> str | None:
        from perflint.trace.julia.roots import entry

        return _launched(entry.trace_julia(command, timeline, tracing), tracing)


def trace(root: Root, tracing: Tracing) -> None:
    """Adds a root's jobs to `tracing`."""
    if root.role in ("launch", "line"):
        from perflint.trace.launch import entry as launch

        if root.line is None:
            launch.trace_root(root.path, tracing)
        else:
            launch.trace_job_line(root.line, root.cwd, tracing)
    elif _language(root.path, tracing.files) is Kind.JULIA:
        from perflint.trace.julia.roots import entry as julia

        if root.role == "script":
            julia.trace_script(root.path, tracing)
            trace_documented(root.path, tracing)
        else:
            julia.trace_unreached(root.path, frozenset(root.reached), tracing)
    else:
        from perflint.trace.python.roots import entry as python

        if root.role == "script":
            python.trace_script(root.path, tracing)
            trace_documented(root.path, tracing)
        else:
            python.trace_unreached(root.path, frozenset(root.reached), tracing)


def survey(root: Root, files: Files) -> Survey:
    """Which roots a file gives. One that is being checked is skipped here if it is malformed."""
    path, language = root.path, _language(root.path, files)
    try:
        if language is Kind.PYTHON:
            return _survey_python(root, files)
        if language is Kind.JULIA:
            from perflint.trace.julia.roots import entry as julia

            files.text(path)
            return Survey(source=True, script=julia.is_script(path, files), telling=True)
        if language is Kind.OTHER and _is_launch_file(path, files):
            files.text(path)
            return Survey(launch=True)
        if root.role != "context":
            _check_config(root, files)
    except Unreadable as error:
        files.skip(path, error.reason)
    return Survey()


def revision(root: Root, files: Files) -> Revision | None:
    from perflint.trace.python.parsing import tree_cache

    found = tree_cache.revision(root.path, root.since, files)
    return found and found._replace(answer=files.fingerprint(("code", root.path)))


def _surroundings(timeline: Timeline, tracing: Tracing) -> Hashable:
    """What a program's trace may ask of its job, besides its command."""
    around = next((groups for groups, body in walk(tracing.job.body) if body is timeline.body), ())
    counts = tuple((group.role, range_of(group.count.value)) for group in around)
    return tracing.job.entry, tuple(tracing.active), counts


def _launched(path: str | None, tracing: Tracing) -> str | None:
    if path is not None:
        tracing.launched.add(path)
    return path


def _language(path: str, files: Files) -> Kind:
    kind = kind_of(path)
    if kind is Kind.OTHER and (shebang := _SHEBANG.match(files.head(path))):
        return Kind.PYTHON if shebang[1] == "python" else Kind.JULIA
    return kind


def _is_launch_file(path: str, files: Files) -> bool:
    from perflint.trace.launch import entry

    return entry.is_launch_file(path, files)


def _survey_python(root: Root, files: Files) -> Survey:
    from perflint.trace.python.parsing.tree_cache import load_outline
    from perflint.trace.python.roots import prefilter, scripts

    path, text = root.path, files.text(root.path)
    # A Python file can be a server's configuration, or carry a scheduler's directives.
    launch = ("gunicorn" in path or "#SBATCH" in text) and _is_launch_file(path, files)
    if root.role == "context":
        return Survey(launch, True, scripts.is_script(path, files))
    telling = prefilter.may_hold_findings(text)
    # Parsing here spreads the work evenly over the workers, which then share the trees.
    is_plain = not telling and not path.endswith(".ipynb") and len(text) < _MOST_COMPILED
    needs_tree = not (is_plain and files.parse(path, _compiles))
    if needs_tree and load_outline(path, files) is None:
        return Survey()
    return Survey(launch, True, scripts.is_script(path, files), telling)


def _compiles(path: str, text: str) -> bool:
    """A quick proof of valid syntax. If it fails, the syntax may only be newer than this Python."""
    import symtable
    import warnings

    try:
        with warnings.catch_warnings(action="ignore"):
            symtable.symtable(text, path, "exec")
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return False
    return True


def _check_config(root: Root, files: Files) -> None:
    """JSON is more often data than configuration, so it is read only if named or used."""
    path, named = root.path, root.role == "named"
    if path.endswith(_SYNTAX_CHECKED_CONFIGS) or (named and path.endswith(".json")):
        from perflint.trace.config.read import read_documents

        text = files.text(path)
        is_template = "{{" in text or "{%" in text
        if named or not is_template:
            read_documents(path, files)
    elif named or path.endswith(SHELL_SUFFIXES):
        files.text(path)
    elif files.is_dir(path):  # a folder is listed only when it could not be searched
        files.skip(path, "the folder cannot be read")
