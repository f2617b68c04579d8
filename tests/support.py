"""Small temporary projects, and the whole pipeline run over them."""

import json
import os
import subprocess
import tempfile
import textwrap
from pathlib import Path

from perflint.core.finding import Severity
from perflint.core.hardware import GIB, Hardware
from perflint.project.files import Files

PARENT_FOLDER = None  # pytest sets it, and clears it away
_PREFIX = "project-"


def machine(cores=8, cpus=None, memory_gib=64, gpus=0, **fields):
    """Without SMT unless `cpus` is given."""
    return Hardware(cores, cpus or cores, int(memory_gib * GIB), gpus, **fields)


def project(files, **settings):
    """A new folder. Texts are dedented and lose a leading newline; bytes are kept as they are."""
    folder = os.path.realpath(tempfile.mkdtemp(prefix=_PREFIX, dir=PARENT_FOLDER))
    if settings:
        lines = [f"{key} = {_toml(value)}\n" for key, value in settings.items()]
        files = {**files, "perflint.toml": "".join(lines)}
    write(folder, files)
    return folder


def write(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        path.write_bytes(content)


def commit(folder):
    """Makes a folder a git repository, if it is none, and commits all that is in it."""
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    # Run from a hook, git's own variables would point these commands at the hook's repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment["GIT_CONFIG_GLOBAL"] = os.devnull
    for arguments in (["init"], ["add", "."], ["commit", "--allow-empty", "-m", "test"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True, env=environment)


def files_of(files):
    return Files(project(files))


def report(files, hardware=None, paths=(".",), **settings):
    return _run("check", files, hardware, paths, settings)


def check(files, hardware=None, paths=(".",), **settings):
    """Every finding, notes included."""
    return list(report(files, hardware, paths, **settings).findings)


def cpu_demands(source, launch="", others=None, **hardware):
    """The demand of each CPU warning about a `main.py`, which `launch` may start."""
    files = {"main.py": source, **({"run.sh": launch} if launch else {}), **(others or {})}
    found = [f for f in check(files, machine(**hardware)) if f.code.startswith("CPU")]
    return [f.evidence.demand for f in found if f.severity > Severity.NOTE]


def codes_in(files):
    """The rules that warn, on 8 CPUs."""
    return sorted({each.code for each in check(files) if each.severity > Severity.NOTE})


def jobs(files, hardware=None, partial=False, paths=(".",), **settings):
    """With `partial`, also the functions that no job calls."""
    traced = _run("trace", files, hardware, paths, settings)
    return [job for job in traced if partial or not job.partial]


def plans(files, hardware=None, paths=(".",), **settings):
    return list(_run("plan", files, hardware, paths, settings).plans)


def name_of(path):
    """A path within its temporary project."""
    return Path(path).as_posix().rpartition(f"/{_PREFIX}")[2].partition("/")[2]


def where(span):
    return f"{name_of(span.path)}:{span.line}"


def marked(span):
    """The text under a span."""
    lines = Files(os.path.dirname(span.path)).text(span.path).split("\n")
    lines = lines[span.line - 1 : span.end_line]
    lines[-1] = lines[-1][: span.end_column - 1]
    lines[0] = lines[0][span.column - 1 :]
    return "\n".join(lines)


def _run(method, files, hardware, paths, settings):
    from perflint.api import Session

    folder, before = project(files, **settings), os.getcwd()
    os.chdir(folder)
    try:
        with Session(paths, hardware=hardware or machine(), processes=1, cache=False) as session:
            return getattr(session, method)()
    finally:
        os.chdir(before)


def _toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(k)} = {_toml(v)}" for k, v in value.items()) + "}"
    return json.dumps(value)
