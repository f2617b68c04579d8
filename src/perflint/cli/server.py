"""`perflint server`."""

from __future__ import annotations

import gc
from importlib.util import find_spec
from typing import TYPE_CHECKING

import click

from perflint.cli import options
from perflint.core.errors import PerflintError

if TYPE_CHECKING:
    from perflint.api import Finding, Report, Session


@click.command()
@options.hardware
@options.config
@options.jobs
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some clients add it
def server(hardware: tuple[str, ...], config: str | None, jobs: int | None) -> int:
    """Serve an editor over standard input and output.

    It speaks the Language Server Protocol, and needs perflint's `server` extra.
    """
    if find_spec("pygls") is None:
        raise PerflintError(
            "the language server needs the `server` extra: install perflint with `[server]` after "
            "its path, or run `pipx inject perflint-ml pygls`"
        )
    from perflint.cli.baselines import Baselines
    from perflint.server.checker import Options
    from perflint.server.protocol import serve

    def new_findings(report: Report, session: Session) -> list[Finding]:
        baselines = Baselines(report, session.settings, None, nested=config is None)
        return baselines.new_findings(session.check_on)

    gc.enable()  # unlike the other commands, this one lives for days
    return 0 if serve(Options(hardware, config, jobs, new_findings)) else 1
