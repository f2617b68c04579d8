"""The Python files of a library's release, downloaded once. Nothing in them is ever run."""

import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import unearth
from ecosystem.corpus import corpus_folder

SUFFIXES = (".py", ".pyi")


def unpacked(distribution, version):
    """The folder from which the release's packages would be imported."""
    folder = Path(f"{corpus_folder()}-releases", f"{distribution}-{version}")
    if not folder.is_dir():
        print(f"downloading {distribution} {version}", file=sys.stderr)
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            requirement = f"{distribution}=={version}.*"
            files = _wheel(requirement, Path(scratch)) or _sources(requirement, Path(scratch))
            files.rename(folder)  # so that an interrupted download leaves nothing
    return folder


def _wheel(requirement, scratch):
    pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-cache-dir", "--dest", scratch]
    wheel_alone = ["--no-deps", "--only-binary", ":all:", "--ignore-requires-python"]
    if subprocess.run([*pip, *wheel_alone, requirement], capture_output=True).returncode:
        return None
    with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
        wanted = [name for name in wheel.namelist() if name.endswith(SUFFIXES)]
        wheel.extractall(scratch / "files", wanted)
    return scratch / "files"


def _sources(requirement, scratch):
    """Not through pip, which would run the archive's build script."""
    finder = unearth.PackageFinder(no_binary=[":all:"])
    best = finder.find_best_match(requirement).best
    if best is None:
        raise LookupError(f"could not download {requirement}")
    finder.download_and_unpack(best.link, scratch / "files", scratch)
    return scratch / "files"
