"""`modal run`, `serve` and `deploy`, which import an app and run its functions."""

from __future__ import annotations

from perflint.trace.launch.commands import programs
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.words import word


def run_app(options: Options, call: Call, process: Process) -> None:
    """The `::name` after the file or module becomes the first argument."""
    if not options.rest:
        return
    app, *named = options.rest[0].split("::")
    target = [word(f"::{each.outline}") for each in named]
    run = programs.run_script if app.suffix.endswith(".py") else programs.run_module
    run(call.running([app, *target, *options.rest[1:]]), process)
