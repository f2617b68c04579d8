"""pytest with pytest-xdist's workers. Without them, tests are no job."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from perflint.core.command import Setting
from perflint.core.values import Const, at_least
from perflint.models.library import Reading
from perflint.project.files import Files
from perflint.project.pins import is_required
from perflint.trace.context import PythonTarget
from perflint.trace.launch.commands import counts, programs
from perflint.trace.launch.commands.call import Call, Process
from perflint.trace.launch.commands.options import Options
from perflint.trace.launch.commands.paths import find_file, find_folder
from perflint.trace.launch.commands.words import count_of, word
from perflint.trace.launch.kinds import text_or_empty
from perflint.trace.launch.launchers.generic import group_of

MOST_FILES = 6
_AUTOMATIC = "PYTEST_XDIST_AUTO_NUM_WORKERS"
_WITH_PSUTIL: dict[str, tuple[Reading, ...]] = {
    "auto": ("host_cores",),
    "logical": ("python_cpus",),
}
_TEST_FILE = re.compile(r"test_.*\.py|.*_test\.py")
_TEST = re.compile(r"^\s*def test", re.MULTILINE)
_SETTINGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg", "conftest.py")
# Plugins' settings and hooks that choose variables or the number of workers.
_UNFOLLOWED = re.compile(r"^\s*(env|env_files)\s*=|pytest[_.]env|auto_num_workers", re.MULTILINE)


def run_pytest(options: Options, call: Call, process: Process) -> None:
    files = process.tracing.files
    count = _workers(options, call, files)
    settings = (text_or_empty(os.path.join(call.cwd, name), files) for name in _SETTINGS)
    if count is None or at_least(count.value) < 2 or any(map(_UNFOLLOWED.search, settings)):
        return
    paths = list(_named_files(options, call, files))
    if not paths:
        return
    most = _most_busy(paths, options, files)
    if most is not None and most < at_least(count.value):
        count = Setting("the tests", Const(most))
    if cap := counts.flag_count(options, "--maxprocesses"):
        count = min(count, cap, key=lambda each: at_least(each.value))
    call = call.running(word(Const(path)) for path in paths[:MOST_FILES])
    call = call.setting(counts.mirrored("PYTEST_XDIST_WORKER_COUNT", count.value))
    call = call.setting(counts.provided("PYTEST_XDIST_WORKER", Const("gw0"), "set by xdist"))
    with process.members(group_of(count, options, call)) as worker:
        programs.trace_python(PythonTarget("tests", paths[0]), call, worker)


def _workers(options: Options, call: Call, files: Files) -> Setting | None:
    """`auto` and `logical` count the mask, unless psutil is there to count the host."""
    if options.text("-n", "--numprocesses") in options.model.words:
        if given := call.variable(_AUTOMATIC):
            return Setting(_AUTOMATIC, count_of(given), given.site)
        if is_required("psutil", call.span.path, files):
            options = replace(options, model=replace(options.model, words=_WITH_PSUTIL))
    return counts.first_present(options.model.count, options, call)


def _named_files(options: Options, call: Call, files: Files) -> Iterator[str]:
    for spelt in [each.text or "" for each in options.rest] or [".", "tests", "test"]:
        if spelt.endswith(".py") and (found := find_file(word(spelt), call, files)):
            yield found.path
        elif spelt and (folder := find_folder(spelt, call, files)):
            names = sorted(filter(_TEST_FILE.fullmatch, files.list_dir(folder)))
            yield from (os.path.join(folder, name) for name in names)


def _most_busy(paths: list[str], options: Options, files: Files) -> int | None:
    """How many workers can get a test. None where the tests' parameters decide."""
    if options.text("--dist") in ("loadfile", "loadscope", "loadgroup"):
        return len(paths)
    texts = [text_or_empty(path, files) for path in paths]
    if any("parametrize" in text or "params=" in text for text in texts):
        return None
    return sum(len(_TEST.findall(text)) for text in texts)
