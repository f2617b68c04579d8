"""Diffs are given to the real `patch` and `git apply`."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from perflint.advice.writing import Change
from perflint.report.patch import shown_patch, whole_patch

TOOLS = {"patch": ["patch", "-s", "-t", "-F0", "-p1"], "git": ["git", "apply"]}
PLAIN, SECRET = b"cd ..\n", b"ID=qzv7\n"


@pytest.fixture(autouse=True)
def _alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))


def change(before, name="run.sh", codec="utf-8-sig"):
    path, after = Path(name).absolute(), before.replace(b"W=32", b"W=8")
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(before)
    texts = (data.decode(codec).replace("\r\n", "\n") for data in (before, after))
    return Change(str(path), before, after, *texts)


def assert_applies(patch, made, tool, *flags):
    if not shutil.which(tool):
        pytest.skip(f"needs {tool}")
    subprocess.run([*TOOLS[tool], *flags], input=patch, check=True)
    assert Path(made.path).read_bytes() == made.after


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(
    ("name", "before"),
    [
        ("my exp/run it.sh", PLAIN * 5 + b"W=32\n" + PLAIN * 9 + b"W=32\n" + PLAIN + b"W=32"),
        ('a\n::error::"b".sh', b"W=32\n"),
        ("\u00e9.sh", b"\xef\xbb\xbfW=32\n" + PLAIN),
        ("run.sh", PLAIN + SECRET + b"W=32\n" + PLAIN + SECRET + PLAIN),
        ("run.sh", PLAIN * 4 + b"W=32\n" + PLAIN + SECRET + PLAIN + b"W=32\n" + PLAIN),
        ("run.sh", b"W=32\n" + PLAIN + b"::error::\n"),
    ],
)
def test_the_shown_diff_applies_and_hides(name, before, tool):
    made = change(before, name)
    shown = shown_patch([made])
    assert (shown.masked, shown.bare) == ([], [])
    assert "qzv" not in shown.text
    assert not [line for line in shown.text.split("\n") if line.lstrip().startswith("::")]
    assert_applies(shown.text.encode(), made, tool)


@pytest.mark.parametrize(("tool", "flags"), [("patch", []), ("git", ["--unidiff-zero"])])
def test_a_hunk_with_no_context_below_is_named(tool, flags):
    made = change(PLAIN * 3 + b"W=32\n" + SECRET)
    shown = shown_patch([made])
    assert (shown.masked, shown.bare) == ([], [made.path])
    assert_applies(shown.text.encode(), made, tool, *flags)


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("line", [b"ID=qzv7 W=32\n", b"W=32 # \xe9\n"])
def test_a_masked_line_is_named_and_the_whole_patch_applies(line, tool):
    made = change(SECRET + line + SECRET, codec="latin-1")
    shown = shown_patch([made])
    assert (shown.masked, "qzv" in shown.text) == ([made.path], False)
    assert_applies(whole_patch([made]), made, tool)


def test_the_diff_has_the_files_own_line_ends():
    ending = "\n\\ No newline at end of file\n"
    expected = f"--- a/run.sh\n+++ b/run.sh\n@@ -1,2 +1,2 @@\n cd\r\n-W=32{ending}+W=8{ending}"
    assert shown_patch([change(b"cd\r\nW=32")]).text == expected


@pytest.mark.parametrize("indent", [1, None])
def test_a_notebook_is_masked_as_code(indent):
    cell = {"cell_type": "code", "source": ['f("qzv", W=32)\n', "g(vzq)\n", 'h("qzv")']}
    stored = json.dumps({"cells": [cell], "metadata": {"id": "qzv"}}, indent=indent)
    text = shown_patch([change(stored.encode(), "a.ipynb")]).text
    assert "qzv" not in text
    assert indent is None or '+    "f(\\"***\\", W=8)\\n",\n     "g(vzq)\\n",' in text
