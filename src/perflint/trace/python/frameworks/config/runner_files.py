"""Recognises MMEngine configs that size a loader, which are judged even if nothing names them."""

from __future__ import annotations

import re

from perflint.project.files import Files
from perflint.trace.context import Tracing

_LOADER = re.compile(r"^(?:train|val|test)_dataloader(?: = dict|\.update)\(", re.MULTILINE)
_OVERRIDE = re.compile(r"^(?:_base_\.)?(?:train|val|test)_dataloader\b.*num_workers", re.MULTILINE)
_INHERITS = re.compile(r"^_base_ =|^with read_base", re.MULTILINE)
# Plain Python settings use the same names, and no Runner ever reads those.
_OF_MMENGINE = re.compile(r"\btype ?=|_base_|read_base|\b(?:dataset|sampler)=")
_MODEL = re.compile(r"^model = dict\(", re.MULTILINE)
_PROGRAM = re.compile(r"^(?:def|class|for|while) |DataLoader\(|__main__|Runner\b", re.MULTILINE)


def is_runner_config(path: str, files: Files) -> bool:
    # Every imported module is asked, and most must not come to rest on their text for it.
    if not files.mentions(path, "num_workers") or files.mentions(path, "\ndef "):
        return False
    if files.mentions(path, "\nclass ") or not files.mentions(path, "_dataloader"):
        return False
    text = files.text(path)
    if _PROGRAM.search(text) or not _OF_MMENGINE.search(text):
        return False
    return bool(_LOADER.search(text) or (_OVERRIDE.search(text) and _INHERITS.search(text)))


def note_use(path: str, tracing: Tracing) -> None:
    """A config that a program or another config builds on is judged there, and not alone."""
    entry, files = tracing.job.entry, tracing.files
    if path == entry or not is_runner_config(path, files):
        return
    # In a model zoo, whole recipes inherit from one another, and each of them is run.
    if not (is_runner_config(entry, files) and _MODEL.search(files.text(path))):
        tracing.launched.add(path)
