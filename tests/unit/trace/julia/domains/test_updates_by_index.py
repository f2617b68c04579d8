import pytest
from support import check


def advice(index):
    source = f"""
    function fit(terms, x)
        w = zeros(900, 900)
        for i in 1:9000
            w[:, {index}] += 0.1 * x
        end
    end
    """
    (finding,) = (each for each in check({"fit.jl": source}) if each.code == "GC009")
    return finding.advice


@pytest.mark.parametrize("index", ["3", "2:end", "i % 9 + 1"])
def test_a_view_is_advised_for_a_position_or_a_range(index):
    assert f"`@views w[:, {index}] .+= ...`" in advice(index)


@pytest.mark.parametrize("index", ["terms", "terms[i]", "[1, 1]"])
def test_an_index_that_may_repeat_keeps_its_copy(index):
    assert f"`w[:, {index}] .+= ...`" in advice(index)
    assert f"only if no position repeats in `{index}`" in advice(index)
