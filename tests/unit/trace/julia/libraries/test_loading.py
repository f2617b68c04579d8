"""A file is worth reading once only if it stays the same and is the bulk of a pass."""

import pytest
import support
from unit.trace.julia.julia_pairs import Case

STEPS = """
    using Flux
    function train(model, X)
        for batch in Flux.DataLoader(X)
            state = deserialize("memory.jls")
            {}
        end
    end
    train(Dense(4, 4), rand(4, 10_000))
"""


@pytest.mark.parametrize(
    "line",
    [
        'serialize("memory.jls", state)',
        'wsave("memory.jls", state)',
        'some_writer("memory.jls", state)',
        'open(io -> dump_to(io, state), "memory.jls", "w")',
    ],
)
def test_a_file_that_the_loop_rewrites_is_not_to_be_read_once(line):
    assert Case(STEPS.format(line)).codes() == set()


@pytest.mark.parametrize(
    "line",
    ['some_writer("other.jls", state)', 'filesize("memory.jls")', 'open(peek, "memory.jls", "r")'],
)
def test_a_file_that_stays_the_same_is(line):
    assert Case(STEPS.format(line)).codes() == {"GC002"}


@pytest.mark.parametrize(("fitted", "codes"), [("rand(9, 9)", set()), ("table", {"GC002"})])
def test_an_experiment_rereads_only_its_training_data_at_a_cost(fitted, codes):
    text = f"""
        for seed in 1:500
            table = CSV.read("table.csv", DataFrame)
            fit({fitted}, seed)
        end
    """
    assert Case(text).codes() == codes


@pytest.mark.parametrize(("line", "codes"), [("serialize(path, state)", []), ("", ["GC002"])])
def test_a_path_that_is_not_known_is_still_seen_to_be_rewritten(line, codes):
    text = "path = locate()\n" + STEPS.format(line).replace('"memory.jls"', "path")
    found = support.check({"main.jl": text}, support.machine(16, 32, 128))
    assert [finding.code for finding in found] == codes
