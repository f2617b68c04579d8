import pytest
from support import check


def codes(update, before=""):
    source = f"function fit(w, x, r, m)\n{before}\nfor i in 1:9000\n{update}\nend\nend\n"
    return [finding.code for finding in check({"fit.jl": source}) if finding.code == "GC009"]


@pytest.mark.parametrize(
    "update",
    ["w[i] -= 0.1 * x' * r", "m.t = m.t + r' * x * r", "w -= 0.1 * transpose(r) * x[:, i]"],
)
def test_an_inner_product_may_update_a_number(update):
    assert codes(update) == []


@pytest.mark.parametrize(
    ("before", "update"),
    [("", "w -= 0.1 * x' * (x * w - r)"), ("w = zeros(900)", "w -= 0.1 * x' * r")],
)
def test_not_where_the_target_is_known_as_an_array(before, update):
    assert codes(update, before) == ["GC009"]


def test_an_item_of_unknown_type_reaches_the_method_for_numbers():
    source = """
    cost(label::Int) = 2 * label
    cost(labels::AbstractVector) = sum(fill!(zeros(9000), labels[1]))
    function total(labels::AbstractVector)
        for i in eachindex(labels)
            cost(labels[i])
        end
    end
    """
    assert check({"costs.jl": source}) == []
    assert check({"costs.jl": source.replace("label::Int", "label::Int, other")}) != []
