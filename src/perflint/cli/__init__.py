"""The `perflint` command.

Each command imports what it needs when it runs, so that `--help` and completion stay quick.
"""

import gc
import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import click

from perflint.cli.check import check
from perflint.cli.completion import completion
from perflint.cli.plan import plan
from perflint.cli.probe import probe
from perflint.cli.rule import rule
from perflint.cli.server import server
from perflint.cli.terminal import INTERRUPTED, WRONG_CALL, complain
from perflint.cli.tune import tune
from perflint.cli.watch import report, watch
from perflint.core.errors import PerflintError


@click.group(
    commands=[check, plan, watch, report, tune, probe, rule, server, completion],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(
    None, "-V", "--version", package_name="perflint-ml", message="perflint %(version)s"
)
def perflint() -> None:
    """Find CPU oversubscription, per-worker data copies and allocation in loops in ML jobs.

    perflint reads training code with its launch scripts and configs. Only `watch` and `tune` run
    anything, and only the command that they are given.

    \b
    perflint check .                               hold this project against this machine
    perflint check . --hardware aws-p4d.24xlarge   or against the one that it will run on
    perflint plan train.sbatch                     see what a job starts, and what to set
    perflint watch -- python train.py              measure a real run, and name its faults
    perflint tune -- python train.py               find its fastest counts, by timed trials
    """


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # source text on an ASCII terminal
    if arguments is not None:
        sys.exit(_run(arguments))
    # In a short-lived process of our own, collecting during imports and at exit is wasted time.
    gc.disable()
    with _unwinding_when_stopped():
        status = _run(None)
    gc.freeze()
    sys.exit(status)


@contextmanager
def _unwinding_when_stopped() -> Iterator[None]:
    """As Ctrl-C does, so that workers end and temporary files go. Then the signal has its way."""
    received = []

    def stop(number: int, _: object) -> NoReturn:
        received.append(number)
        signal.signal(number, signal.SIG_IGN)
        raise KeyboardInterrupt

    for name in ("SIGTERM", "SIGHUP"):
        if (known := getattr(signal, name, None)) and signal.getsignal(known) == signal.SIG_DFL:
            signal.signal(known, stop)
    yield
    for number in received:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)


def _run(arguments: Sequence[str] | None) -> int:
    try:
        return int(perflint.main(arguments, prog_name="perflint", standalone_mode=False) or 0)
    except click.ClickException as error:
        error.show()
    except (click.Abort, KeyboardInterrupt):
        return INTERRUPTED
    except PerflintError as error:
        from perflint.report.redact import redact_error

        complain(f"error: {redact_error(str(error))}")
    except Exception as error:
        if os.environ.get("PERFLINT_DEBUG"):
            raise
        complain(f"error: {_unexpected(error)}")
    return WRONG_CALL


def _unexpected(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    name = type(error).__name__  # its message may quote a secret
    return f"internal error ({name}); PERFLINT_DEBUG=1 prints a traceback for a bug report"
