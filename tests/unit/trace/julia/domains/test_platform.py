import pytest
from support import check


@pytest.mark.parametrize(
    ("test", "runs"),
    [
        ('VERSION < v"1.6"', False),
        ('v"0.7-" > VERSION', False),
        ('VERSION >= v"1.3"', True),
        ('VERSION < v"1.12"', True),
        ("Sys.iswindows()", False),
        ("!Sys.islinux()", False),
        ("Sys.isapple() || Sys.iswindows()", False),
        ("Sys.isapple() || Sys.isunix()", True),
    ],
)
def test_an_arm_for_another_platform_is_dead(test, runs):
    source = f"@static if {test}\n    for step in 1:5000\n        GC.gc()\n    end\nend\n"
    assert [finding.code for finding in check({"main.jl": source})] == ["GC003"] * runs
