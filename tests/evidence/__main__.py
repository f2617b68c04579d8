"""Runs each rule's faulty and fixed example on the real libraries, and prints the ratios."""

import argparse
import os
import subprocess
import sys
import tempfile
import time

from evidence import calibration, publishing, wording
from evidence.fix_runs import PROGRAMS, measure_fix
from evidence.machine import find_machine
from evidence.rule_runs import measure_example
from evidence.running import Runner

from perflint.models.rules import rule, rule_codes

FIXES, COSTS = "fixes", "costs"


def parse_arguments():
    parser = argparse.ArgumentParser(prog="evidence", description=__doc__)
    parser.add_argument("parts", nargs="*", help="rules (GC004), families (MEM), fixes or costs")
    parser.add_argument("--python", required=True, help="the interpreter that has the libraries")
    parser.add_argument("--julia", default="julia", help="the Julia executable")
    parser.add_argument("--repeats", type=int, default=3, help="pairs of runs for each time")
    parser.add_argument("--write", action="store_true", help="put the figures in rules/ and docs/")
    arguments = parser.parse_args()
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    known = [code for code in rule_codes() if not (code.startswith("SUP") or rule(code).measured)]
    known += [FIXES, COSTS]
    wanted = tuple(part.upper() for part in arguments.parts) or ("",)
    for part in wanted:
        if not any(name.upper().startswith(part) for name in known):
            parser.error(f"nothing matches {part}; choose from {', '.join(known)}")
    arguments.parts = [name for name in known if name.upper().startswith(wanted)]
    return arguments


def measure_part(part, runner, machine, repeats):
    if part == FIXES:
        return (measure_fix(runner, program, machine, repeats) for program in PROGRAMS)
    return (measure_example(runner, part, one, machine, repeats) for one in rule(part).examples)


def publish(part, outcomes, machine):
    if any(outcome.problem or outcome.needs == "Julia" for outcome in outcomes):
        print(f"evidence: {part} is incomplete, so its figures stay as they were", file=sys.stderr)
    elif part == FIXES:
        stack = wording.versions(machine, ["Python", "torch", "NumPy"])
        pairs = len(outcomes[0].comparison.ratios)
        method = f"Linux, {machine.description}; {stack}; medians of {pairs} interleaved pairs.\n"
        rows = [method, wording.HEADER, *map(wording.row, outcomes)]
        publishing.write_figures(FIXES, "\n".join(rows))
    else:
        paragraphs = wording.paragraphs(rule(part), outcomes, machine)
        publishing.write_evidence(publishing.rule_file(part), paragraphs)


def calibrate(machine, write):
    """True if every rate that can be measured here lies within its bounds."""
    readings = calibration.measure_rates(machine)
    table = "\n".join([calibration.HEADER, *(reading.row() for reading in readings)])
    print(f"\n{table}", flush=True)
    if write and machine.julia:
        stack = wording.versions(machine, ["Python", "torch", "Julia"])
        publishing.write_figures(COSTS, f"Linux, {machine.description}; {stack}.\n\n{table}")
    return not any(reading.is_off for reading in readings)


def main():
    arguments = parse_arguments()
    machine = find_machine(arguments.python, arguments.julia)
    started, results = time.monotonic(), {}
    print(f"{machine.description}; {wording.versions(machine, machine.versions)}")
    if not machine.julia:
        print(
            f"Julia is missing (no `{arguments.julia}`), so its examples are checked but not run. "
            "Install it, for instance from conda-forge, or set JULIA=/path/to/julia."
        )
    if (load := os.getloadavg()[0]) > machine.cpus / 2:
        print(f"The load average is {load:.1f}: times are only reliable on an idle machine.")
    calibrated = COSTS not in arguments.parts or calibrate(machine, arguments.write)
    parts = [part for part in arguments.parts if part != COSTS]
    if parts:
        print(f"\n{wording.HEADER}", flush=True)
    for part in parts:
        with tempfile.TemporaryDirectory() as scratch:
            runner = Runner(machine.python, machine.julia, scratch)
            for outcome in measure_part(part, runner, machine, arguments.repeats):
                print(wording.row(outcome), flush=True)
                if outcome.problem:
                    print(f"evidence: {outcome.name}: {outcome.problem}", file=sys.stderr)
                results.setdefault(part, []).append(outcome)
    print(f"\nTook {time.monotonic() - started:.0f} s.", flush=True)
    if arguments.write:
        for part, outcomes in results.items():
            publish(part, outcomes, machine)
        generate = [sys.executable, publishing.CHECKOUT / "tools" / "generate_docs.py"]
        if subprocess.run(generate).returncode:
            return 1
    failed = any(outcome.problem for outcomes in results.values() for outcome in outcomes)
    return int(failed or not calibrated)


if __name__ == "__main__":
    sys.exit(main())
