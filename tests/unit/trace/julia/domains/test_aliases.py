"""An update in place shows through every name that holds the array."""

import pytest
from support import check

FIT = """\
using LinearAlgebra
function fit(y, w0{parameter})
    {before}
    for it in 1:100000
        {within}
        w += 0.1 * (y - w)
        norm(w - old) < 1e-8 && break
    end
    w
end
fit(rand(1000), zeros(1000){argument})
"""


def advice(before="w = zeros(1000); old = copy(w)", within="", parameter="", argument=""):
    text = FIT.format(before=before, within=within, parameter=parameter, argument=argument)
    return [finding.advice for finding in check({"a.jl": text}) if finding.code == "GC009"]


@pytest.mark.parametrize("within", ["", "old .= w", "old = copy(w)"])
def test_an_array_with_one_name_is_updated_in_place(within):
    (text,) = advice(within=within)
    assert "`w .+= ...`" in text
    assert "copy" not in text


@pytest.mark.parametrize(
    "within",
    [
        "old = w",
        "old = vec(w)",
        "old = @view w[:]",
        "old = sum(w) < 1 ? w : old",
        "local kept::Vector{Float64} = w",
        "state = (w = w, it = it); old = state.w",
    ],
)
def test_one_that_each_pass_gives_another_name_is_not(within):
    assert advice(within=within) == []


@pytest.mark.parametrize(
    "start",
    [
        {"before": "w = w0; old = w0"},
        {"before": "w = old = zeros(1000)"},
        {"before": "w = zeros(1000); old = w"},
        {"before": "old = w0", "parameter": ", w", "argument": ", zeros(1000)"},
    ],
)
def test_one_that_starts_as_anothers_is_copied_first(start):
    (text,) = advice(**start)
    assert "after `w = copy(w)` above the loop" in text
