"""The array that a product or a solve returns, in a helper that a hot loop calls."""

import pytest
from support import check

PROGRAM = """
apply(A, B) = {expression}

function fit(A, B)
    total = 0.0
    for step in 1:10_000
        total += sum(apply(A, B))
    end
    return total
end

fit(randn({first}), randn({second}))
"""


@pytest.mark.parametrize(
    ("expression", "first", "second", "advice"),
    [
        ("A * B", "1_000_000, 3", "3", ["mul!"]),
        ("A \\ B", "3, 3", "3, 1_000_000", ["ldiv!"]),
        ("A * B", "1_000_000, 500", "500", []),  # the arithmetic dwarfs it
        ("A * B", "100, 3", "3", []),
        ("A * B", "parse(Int, ARGS[1]), 3", "3", []),
    ],
)
def test_a_large_result_of_little_arithmetic_is_a_buffer(expression, first, second, advice):
    source = PROGRAM.format(expression=expression, first=first, second=second)
    found = [finding.advice for finding in check({"main.jl": source}) if finding.code == "GC001"]
    assert [call for call in ("mul!", "ldiv!") for text in found if call in text] == advice
