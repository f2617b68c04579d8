"""A real client against `perflint server`. A server takes a second to start, so tests are long."""

import asyncio
import functools
import sys
from pathlib import Path

from commands import perflint
from editing import editor_in
from lsprotocol import types
from support import project, write

LAUNCH = """\
#!/bin/bash
WORKERS=4
torchrun --nproc-per-node 8 train.py --workers "$WORKERS"
"""
TRAIN = """\
import argparse
from torch.utils.data import DataLoader

parser = argparse.ArgumentParser()
parser.add_argument("--workers", type=int, default=1)
args = parser.parse_args()
face, loader = "😀", DataLoader(range(9000), num_workers=args.workers)
for batch in loader:
    pass
"""
THREADS = "import torch\ntorch.set_num_threads(200)\n"
# The real server, in which any check of slow.py waits for as long as the file `hold` exists.
HELD = """
import os, time
from perflint.api import Session
from perflint.cli import main

def held(session, postponing, check=Session.check_and_plan):
    while os.path.exists("hold") and os.path.abspath("slow.py") in session._unsaved:
        open("waiting", "w").close()
        time.sleep(0.02)
    return check(session, postponing)

Session.check_and_plan = held
main()
"""


def in_loop(test):
    return functools.wraps(test)(lambda **fixtures: asyncio.run(test(**fixtures)))


def folder(launch=LAUNCH, **files):
    return project({"launch.sh": launch, "train.py": TRAIN, **files}, hardware="aws-p4d.24xlarge")


def extent(place):
    return place.start.line, place.start.character, place.end.character


async def offered(editor, name, line, count):
    """A fix that is still being confirmed is offered at a later asking."""
    for _ in range(60):
        if len(actions := await editor.actions(name, line)) >= count:
            return actions
    raise AssertionError(actions)


@in_loop
async def test_a_finding_comes_and_goes_while_typing():
    root = folder()
    async with editor_in(root) as editor:
        editor.open("launch.sh")
        editor.open("train.py")
        await editor.shows("train.py")
        assert (1, 9, "8 ranks x 4 = 32 of 96 CPUs") in await editor.hints("launch.sh")

        editor.replace("launch.sh", "=4", "=32")
        [cause] = await editor.shows("launch.sh", "CPU003")
        assert (extent(cause.range), cause.severity) == ((1, 8, 10), types.DiagnosticSeverity.Error)
        assert cause.message.startswith("256 loader workers compete for 96 CPUs; ")
        [effect] = await editor.shows("train.py", "CPU003")
        assert extent(effect.range) == (6, 57, 69)  # the emoji is two UTF-16 units
        related = [(r.location.uri, r.location.range) for r in cause.related_information]
        assert (editor.uri("train.py"), effect.range) in related
        assert await editor.hints("train.py") == [(6, 69, "8 ranks x 32 = 256 of 96 CPUs")]
        hover = (await editor.hover("launch.sh", 1, 9)).contents.value
        assert "CPU003 too-many-workers" in hover
        assert "8 ranks x (1 trainer + 32 workers) = 264" in hover
        assert await editor.hover("launch.sh", 0, 2) is None

        editor.type("train.py", "def half(\n" + TRAIN)
        kept, _ = await editor.shows("train.py", "CPU003", "skipped")
        assert extent(kept.range) == (7, 57, 69)
        editor.replace("launch.sh", "=32", "=11")
        await editor.shows("launch.sh")
        editor.type("train.py", TRAIN)
        await editor.shows("train.py")

        editor.replace("launch.sh", "=11", "=40")
        await editor.shows("train.py", "CPU003")
        editor.close("launch.sh")
        await editor.shows("train.py")
    assert (editor.status, editor.messages) == (0, [])
    assert Path(root, "launch.sh").read_text() == LAUNCH


@in_loop
async def test_a_fix_and_a_suppression_edit_the_unsaved_text():
    unsaved = LAUNCH.replace("WORKERS=4", "echo unsaved\nWORKERS=32")
    async with editor_in(folder()) as editor:
        editor.open("launch.sh", unsaved)
        await editor.shows("launch.sh", "CPU003")
        fix, ignore = await offered(editor, "launch.sh", 2, 2)
        assert fix.title.startswith("Fix CPU003 (unsafe): ")
        assert not fix.is_preferred
        editor.apply(fix)
        assert editor.texts["launch.sh"] == unsaved.replace("=32", "=11")
        await editor.shows("launch.sh")

        editor.type("launch.sh", unsaved)
        await editor.shows("launch.sh", "CPU003")
        editor.apply(ignore)
        assert "unsaved\n# perflint: ignore[CPU003]\nWORKERS=32\n" in editor.texts["launch.sh"]
        await editor.shows("launch.sh")
        assert not await editor.actions("launch.sh", 0)


@in_loop
async def test_it_follows_settings_baselines_and_files_that_are_not_open(monkeypatch):
    monkeypatch.chdir(root := folder(LAUNCH.replace("=4", "=20")))
    async with editor_in(root) as editor:
        editor.open("train.py")
        await editor.shows("launch.sh", "CPU003")
        write(root, {"perflint.toml": 'hardware = "dgx-h100"'})
        await editor.shows("launch.sh")
        write(root, {"launch.sh": LAUNCH.replace("=4", "=200")})
        await editor.shows("train.py", "CPU003")

        write(root, {"perflint.toml": 'hardware = "toaster"'})
        await editor.shows("train.py")
        [message] = editor.messages
        assert "unknown hardware `toaster`" in message
        write(root, {"perflint.toml": 'hardware = "dgx-h100"'})
        await editor.shows("train.py", "CPU003")
        assert perflint("check", "--update-baseline").status == 0
        await editor.shows("train.py")

        editor.open("never saved.sh", "python missing.py --workers 3\n")
        await editor.shows("never saved.sh", "incomplete")


@in_loop
async def test_a_slow_job_holds_up_neither_requests_nor_other_files_nor_the_exit():
    root = folder(**{"slow.py": THREADS, "other.py": THREADS, "hold": ""})
    async with editor_in(root, program=("-c", HELD)) as editor:
        editor.open("slow.py")
        while not Path(root, "waiting").exists():
            await asyncio.sleep(0.02)
        assert await editor.hover("slow.py", 1, 23) is None
        editor.open("other.py")
        await editor.shows("other.py", "CPU001")
        assert await editor.hover("other.py", 1, 23)
        assert editor.uri("slow.py") not in editor.published
    assert editor.status == 0


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygls", None)
    run = perflint("server")
    assert run.status == 2
    assert "the `server` extra" in run.err
