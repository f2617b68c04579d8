"""`make signatures` on a small release, which would stop the test if it were imported."""

from pathlib import Path

import pytest
import support
from signatures.comparison import Comparison
from signatures.definitions import Definitions

from perflint.models.library import Library
from perflint.models.strict import load

RELEASE = {
    "acme/__init__.py": "raise SystemExit\nfrom .pools import *\nfrom .solver import Solver\n",
    "acme/pools.py": "def fan_out(function, items, workers=8): ...\n",
    "acme/solver.py": """
        class Base:
            def __init__(self, path, threads=None): ...
            def solve(self, steps): ...
        class Solver(Base): ...
    """,
}
FAN_OUT = "{names: [acme.fan_out], params: [%s], pool: {kind: process, count: [{arg: %s}, %d]}}"
SOLVE = "{names: [acme.Model.solve], compute: {runtime: native, threads: {arg: threads}}}"


def mismatches(calls):
    folder = Path(support.project({**RELEASE, "acme.yaml": f"library: acme\ncalls: [{calls}]"}))
    library = load(str(folder / "acme.yaml"), Library)
    definitions = Definitions(lambda package: folder if package == "acme" else None)
    return [" ".join(each) for each in Comparison([library], definitions, {}).mismatches(library)]


@pytest.mark.parametrize(
    ("calls", "expected"),
    [
        (FAN_OUT % ("function, items, workers", "workers", 8), None),
        (FAN_OUT % ("fn, items, workers", "workers", 8), "fan_out(fn) parameter 1 is `function`"),
        (FAN_OUT % ("function", "workers", 8), "fan_out(workers) is parameter 3, beyond `params`"),
        (FAN_OUT % ("function, items, workers", "workers", 1), "fan_out(workers) defaults to 8"),
        (FAN_OUT % ("function", "jobs", 8), "fan_out(jobs) is read, and is no parameter"),
        ("{names: [acme.Solver.solve, acme.Solver.fit]}", "Solver.fit is not in the release"),
        (f"{{names: [acme.S*], params: [path, threads], returns: acme.Model}}, {SOLVE}", None),
        (
            f"{{names: [acme.S*], params: [path], returns: acme.Model}}, {SOLVE}",
            "Solver(threads) is parameter 2, beyond `params`",
        ),
    ],
)
def test_each_kind_of_difference_is_found(calls, expected):
    assert mismatches(calls) == ([f"acme.{expected}"] if expected else [])
