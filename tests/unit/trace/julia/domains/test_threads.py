import pytest
import support

SCRIPT = "Threads.@threads for i in 1:10_000\n    work(i)\nend\n"


@pytest.mark.parametrize(
    ("launch", "codes"),
    [
        ("JULIA_NUM_THREADS=4\njulia main.jl", ["CPU005"]),
        ("export JULIA_NUM_THREADS=4\njulia main.jl", []),
        ("JULIA_NUM_THREADS=4 julia main.jl", []),
        ("JULIA_NUM_THREADS=4\njulia -t $JULIA_NUM_THREADS main.jl", []),
    ],
)
def test_the_variable_reaches_julia_only_if_it_is_exported_or_passed(launch, codes):
    found = support.check({"run.sh": launch, "main.jl": SCRIPT})
    assert [finding.code for finding in found] == codes
