"""The ways into the Julia tracer. The interpreter is imported only when there is Julia to trace."""

from __future__ import annotations

from perflint.core.command import Command
from perflint.project.files import Files
from perflint.trace.context import Tracing
from perflint.trace.timeline import Timeline


def trace_julia(command: Command, timeline: Timeline, tracing: Tracing) -> str | None:
    """Trace a whole `julia ...` line. Returns the file that ran."""
    from perflint.trace.julia.roots.interpreter import run_command

    return run_command(command, timeline, tracing) if tracing.has_room(command.span) else None


def trace_script(path: str, tracing: Tracing) -> None:
    from perflint.trace.julia.roots.interpreter import run_script

    run_script(path, tracing)


def trace_unreached(path: str, skip: frozenset[int], tracing: Tracing) -> None:
    from perflint.trace.julia.roots.interpreter import run_unreached

    run_unreached(path, skip, tracing)


def is_script(path: str, files: Files) -> bool:
    """Whether a file does work of its own when run, and is neither a test nor part of a package."""
    from perflint.trace.julia.evaluation.modules import is_test, outermost_includer, source_of
    from perflint.trace.julia.roots.interpreter import does_work

    source = source_of(path, files)
    if source is None or is_test(path, files) or not does_work(source.tree):
        return False
    includer = outermost_includer(path, files)
    around = source_of(includer, files) if includer != path else None
    return around is None or does_work(around.tree)
