"""Runs each program before and after fixing, and compares what it prints and starts."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from differential import julia_programs, python_programs, shell_programs
from support import machine, project

from perflint.advice.writing import write
from perflint.api import Session

JULIA = shutil.which(os.environ.get("JULIA", "julia"))
PATIENCE_SECONDS = 600  # only so that a hung program ends
# A stub prints one line, which the lines of its peers cannot break into.
_PRINTS = 'echo "${0##*/} $* $(env | grep -Ev "^(_|PWD|OLDPWD|SHLVL)=" | sort | tr "\\n" " ")"'
STUBS = {
    **dict.fromkeys(("python", "torchrun", "srun"), _PRINTS),
    "nproc": "echo ${OMP_NUM_THREADS:-8}",  # as GNU's does, on a node of 8 CPUs
}
PROGRAMS = [
    pytest.param(program, id=f"{language}: {program.name}", marks=marks)
    for language, programs, marks in (
        ("shell", shell_programs.PROGRAMS, ()),
        ("python", python_programs.PROGRAMS, ()),
        ("julia", julia_programs.PROGRAMS, pytest.mark.skipif(not JULIA, reason="needs Julia")),
    )
    for program in programs
]


@pytest.fixture(scope="module")
def environment():
    stubs = project({name: f"#!/bin/bash\n{code}\n" for name, code in STUBS.items()})
    for name in STUBS:
        os.chmod(os.path.join(stubs, name), 0o755)
    return {
        "PATH": f"{stubs}:{os.defpath}",
        "HOME": stubs,
        "PYTHON": sys.executable,
        "JULIA": JULIA or "",
        "SIZE": "40",
    }


def observed(program, folder, environment):
    """The exit status and the lines of output in any order, less the setting that may change."""
    run = subprocess.run(
        ["bash", "-c", program.run],
        cwd=folder,
        env=environment,
        capture_output=True,
        text=True,
        timeout=PATIENCE_SECONDS,
    )
    lines = (re.sub(program.setting, "", line).split() for line in run.stdout.split("\n"))
    return run.returncode, sorted(filter(None, lines))


def fixed(program, unsafe):
    """The fixed project, or None if nothing was edited."""
    folder = project(program.files)
    hardware = machine(8, source="probe" if program.probed else "profile")
    with Session(folder, hardware=hardware, processes=1, cache=False) as session:
        outcome = session.fix(unsafe)
    assert write(outcome.changes) == []
    return folder if outcome.changes else None


@pytest.mark.parametrize("program", PROGRAMS)
def test_fixing_keeps_the_program(program, environment):
    before = observed(program, project(program.files), environment)
    assert before[1] or before[0] == 3, "it must get far enough to show something"
    safely, boldly = fixed(program, unsafe=False), fixed(program, unsafe=True)
    assert ("safe" if safely else "unsafe" if boldly else "nothing") == program.fixed_by
    texts = {tuple(Path(f, n).read_text() for n in program.files): f for f in (safely, boldly) if f}
    for folder in texts.values():
        assert observed(program, folder, environment) == before
    if program.naive:
        name, old, new = program.naive
        harmed = project(program.files | {name: program.files[name].replace(old, new, 1)})
        assert observed(program, harmed, environment) != before
