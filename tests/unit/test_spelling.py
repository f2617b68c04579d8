"""Seeded: comments, brackets, layout and neutral names change no verdict on a labelled case."""

import random
from pathlib import Path

import pytest
import respelling
import support
import yaml

from perflint.hardware.profile_format import read_profile

CASES = Path(__file__).parents[1] / "cases"
TWINS = sorted(path for name in ("bad", "good") for path in CASES.glob(f"**/{name}"))
REWRITES = (
    respelling.with_other_names,
    respelling.with_other_layout,
    respelling.with_brackets,
    respelling.with_comments,
)


def verdict(files, hardware):
    report = support.report(files, hardware)
    found = [(f.code, f.severity, f.evidence.demand, f.evidence.budget) for f in report.findings]
    return sorted(found, key=repr), len(report.incomplete), len(report.skipped)


@pytest.mark.parametrize("twin", TWINS, ids=[f"{t.parent.name}-{t.name}" for t in TWINS])
def test_a_verdict_does_not_rest_on_spelling(twin, tmp_path):
    profile = tmp_path / "hardware.yaml"
    label = yaml.safe_load((twin.parent / "case.yaml").read_text())
    profile.write_text(yaml.safe_dump(label["hardware"]))
    hardware, rng = read_profile(str(profile)), random.Random(twin.parent.name)
    paths = (path for path in sorted(twin.rglob("*")) if path.is_file())
    original = {path.relative_to(twin).as_posix(): path.read_text() for path in paths}
    respelt = original
    for rewrite in REWRITES:
        respelt = rewrite(respelt, rng)
    assert respelt != original

    def as_bytes(files):
        return {name: text.encode() for name, text in files.items()}

    assert verdict(as_bytes(respelt), hardware) == verdict(as_bytes(original), hardware)
