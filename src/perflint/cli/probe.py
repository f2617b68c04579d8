"""`perflint probe`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from perflint.cli.terminal import complain, emit

if TYPE_CHECKING:
    from perflint.core.hardware import Hardware


@click.command()
@click.option(
    "--output-format",
    type=click.Choice(["text", "yaml", "json"]),
    help="yaml and json print a profile for --hardware.  [default: text, or yaml with --from]",
)
@click.option("--list", "list_named", is_flag=True, help="List the named machines instead.")
@click.option(
    "--from",
    "description",
    type=click.Path(readable=False, allow_dash=True),
    metavar="FILE|-",
    help="Make the profile from the output of `scontrol show node`, `kubectl get node -o json` "
    "or `lscpu --json`.",
)
@click.option("--node", metavar="NAME", help="With --from: pick one of several nodes.")
def probe(
    output_format: str | None, list_named: bool, description: str | None, node: str | None
) -> None:
    """Show this machine, or print its profile.

    \b
    On the training machine:   perflint probe --output-format yaml > cluster.yaml
    Or on a login node:        scontrol show node gpu01 | perflint probe --from - > cluster.yaml
    Anywhere else:             perflint check . --hardware cluster.yaml
    """
    from perflint.hardware.machines import named_machines
    from perflint.hardware.probe import probe as probe_machine
    from perflint.report import machines

    if list_named and description is not None:
        raise click.UsageError("--list and --from cannot be used together")
    if node is not None and description is None:
        raise click.UsageError("--node needs --from")
    if list_named:
        emit(machines.render_named(named_machines(), output_format or "text"))
    elif description is not None:
        emit(machines.render_probed(_imported(description, node), output_format or "yaml"))
    else:
        emit(machines.render_probed(probe_machine(), output_format or "text"))


def _imported(description: str, node: str | None) -> Hardware:
    from perflint.cli.inputs import STDIN, read_standard_input
    from perflint.core.own_files import read_own_file, shown_path
    from perflint.hardware.nodes.importing import import_node

    if description == STDIN:
        hardware, notes = import_node(read_standard_input(), "standard input", node)
    else:
        hardware, notes = import_node(read_own_file(description), shown_path(description), node)
    for note in notes:
        complain(f"note: {note}")
    return hardware
