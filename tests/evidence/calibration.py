"""Holds the rates behind every estimate of cost against what this machine measures."""

import contextlib
import json
import os
import pty
import subprocess
import threading
from typing import NamedTuple

from evidence.running import PROBES, TIME_LIMIT_S, RunError

from perflint.core import rates
from perflint.core.units import format_seconds

HEADER = "| Operation | Rate | Measured | Within the bounds |\n|---|---|---|---|"
RATES = {name: rate for name, rate in vars(rates).items() if isinstance(rate, rates.Rate)}
NEEDS = {"DEVICE_CACHE": "a GPU", "SMALL_ARRAY": "Julia", "PRINTED_LINE": "Julia"}


class Reading(NamedTuple):
    name: str
    seconds: float | None

    @property
    def is_off(self):
        low, _, high = RATES[self.name].estimate
        return self.seconds is not None and not low <= self.seconds <= high

    def row(self):
        rate = RATES[self.name]
        cells = [rate.of[0].upper() + rate.of[1:], format_seconds(rate.seconds)]
        if self.seconds is None:
            cells += [f"needs {NEEDS[self.name]}", ""]
        else:
            cells += [format_seconds(self.seconds), "NO" if self.is_off else "yes"]
        return f"| {' | '.join(cells)} |"


def measure_rates(machine):
    found = _probe([machine.python, PROBES / "rates.py"], "stdout")
    if machine.julia:
        screen, terminal = pty.openpty()
        threading.Thread(target=_drain, args=(screen,), daemon=True).start()
        argv = [machine.julia, "--startup-file=no", PROBES / "rates.jl"]
        found |= _probe(argv, "stderr", stdout=terminal)
        os.close(terminal)
    return [Reading(name, found.get(name)) for name in RATES]


def _probe(argv, answer, stdout=subprocess.PIPE):
    done = subprocess.run(
        argv, stdout=stdout, stderr=subprocess.PIPE, text=True, timeout=TIME_LIMIT_S
    )
    if done.returncode:
        raise RunError(done.stderr.strip())
    return json.loads(getattr(done, answer).splitlines()[-1])


def _drain(screen):
    with open(screen, "rb", buffering=0) as shown, contextlib.suppress(OSError):
        while shown.read(2**16):
            pass
