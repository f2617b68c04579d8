"""`perflint check`: its arguments."""

from typing import Any

import click

from perflint.cli import options
from perflint.cli.output_files import OUTPUT_FILE

FORMATS = ("full", "concise", "json", "github", "sarif", "gitlab")
_FILE = click.Path(dir_okay=False, readable=False)


@click.command()
@options.paths
@options.command
@options.stdin_filename
@options.hardware
@click.option(
    "--output-format",
    type=click.Choice(FORMATS),
    default="full",
    show_default=True,
    help="github prints annotations, and adds to the job summary.",
)
@click.option("-o", "--output-file", type=OUTPUT_FILE, help="Write the report here, not to stdout.")
@click.option("--sarif-file", type=OUTPUT_FILE, help="Also write a SARIF report here.")
@click.option(
    "--select",
    multiple=True,
    metavar="RULES",
    shell_complete=options.complete_rule,
    help="Report only these: codes, prefixes or names, such as CPU,MEM001.",
)
@click.option(
    "--ignore",
    multiple=True,
    metavar="RULES",
    shell_complete=options.complete_rule,
    help="Leave these out, besides those that the settings ignore.",
)
@click.option(
    "--fail-on",
    type=click.Choice(["note", "warning", "error"]),
    help="The least severity that gives exit status 1.  [default: warning]",
)
@click.option(
    "--fail-on-incomplete/--no-fail-on-incomplete",
    default=None,
    help="Exit with status 1 if a job could not be followed in full.",
)
@click.option("--exit-zero", is_flag=True, help="Exit with status 0 whatever is found.")
@click.option(
    "--baseline",
    type=_FILE,
    help="Report only findings that are new or worse than in this file. Otherwise the `baseline` "
    "setting, then perflint-baseline.json if the project has one.",
)
@click.option("--update-baseline", is_flag=True, help="Accept today's findings into the baseline.")
@click.option("--no-baseline", is_flag=True, help="Report what the baseline accepts too.")
@click.option("--fix", is_flag=True, help="Apply the safe fixes, and report what is left.")
@click.option(
    "--unsafe-fixes",
    is_flag=True,
    help="With --fix or --diff: also change counts, which may change random streams or rounding.",
)
@click.option("--diff", is_flag=True, help="Print the fixes as a diff, and change nothing.")
@click.option("--strict", is_flag=True, help="Exit with status 2 if a file had to be skipped.")
@options.runs
@options.config
@options.jobs
@options.no_cache
def check(**arguments: Any) -> int:
    """Report findings for the jobs that read the given files.

    PATH is a file or a folder, and defaults to the current one. The launch scripts, configs and
    modules that belong to the same jobs are read too, wherever they are in the project.
    `-` is standard input, as in `helm template . | perflint check - --stdin-filename job.yaml`.

    Exit status: 0 if nothing reaches --fail-on, 1 if something does, 2 for a wrong call, a
    missing path, or bad settings or profile.
    """
    from perflint.cli.check_run import Request, run
    from perflint.cli.inputs import with_standard_input

    for first, second in (
        ("update_baseline", "no_baseline"),
        ("update_baseline", "diff"),
        ("baseline", "no_baseline"),
        ("diff", "sarif_file"),
        ("command", "update_baseline"),
        *((unsaved, edit) for unsaved in ("command", "stdin_filename") for edit in ("fix", "diff")),
    ):
        if arguments[first] and arguments[second]:
            flags = f"--{first} and --{second}".replace("_", "-")
            raise click.UsageError(f"{flags} cannot be used together")
    paths, unsaved = with_standard_input(arguments.pop("paths"), arguments.pop("stdin_filename"))
    return run(Request(tuple(paths), unsaved, **arguments))
