"""What is true and small is a note, and the advice fits the array."""

import pytest
import support
from unit.trace.julia.julia_pairs import Case

from perflint.core.finding import Severity

NOTE, WARNING = Severity.NOTE, Severity.WARNING


def findings(text, name="main.jl"):
    return support.check({name: text}, support.machine(16, 32, 128))


def severities(text, name="main.jl"):
    return {(finding.code, finding.severity) for finding in findings(text, name)}


def sweep(work, rows=100):
    return f"""
function run(A, prob, files, verbose)
    total = 0.0
    for j in 1:20_000
        total += sum(A[:, j])
        {work}
    end
end
run(rand({rows}, 20_000), problem(), listing(), chatty())
"""


@pytest.mark.parametrize(
    ("work", "words"),
    [
        ("solve(prob)", "a solver's run"),
        ("plot!(prob, total)", "plotting"),
        ("deserialize(files[j])", "the reading of a file"),
    ],
)
def test_a_small_array_beside_heavy_work_is_a_note(work, words):
    (finding,) = findings(sweep(work))
    assert (finding.code, finding.severity) == ("GC008", NOTE)
    assert finding.cost.text.endswith(f"it is small beside {words}")


@pytest.mark.parametrize("work", ["", "j % 1000 == 0 && solve(prob)", "verbose && plot(total)"])
def test_work_that_a_pass_may_skip_dwarfs_nothing(work):
    assert severities(sweep(work)) == {("GC008", WARNING)}


def test_a_large_array_is_not_dwarfed():
    assert severities(sweep("solve(prob)", rows=100_000)) == {("GC008", WARNING)}


@pytest.mark.parametrize(("passes", "severity"), [(4, NOTE), (5000, WARNING)])
def test_heavy_work_dwarfs_only_a_short_inner_loop(passes, severity):
    text = f"""
function run(A, prob)
    for trial in 1:1000
        solve(prob)
        for j in 1:{passes}
            prob.total += sum(A[:, j])
        end
    end
end
run(rand(unknown(), 5000), problem())
"""
    assert severities(text) == {("GC008", severity)}


@pytest.mark.parametrize(("outer", "severity"), [("let", NOTE), ("while !done(out)", WARNING)])
def test_one_sweep_in_a_function_that_no_job_calls_is_a_note(outer, severity):
    text = f"""
module Norms
function totals!(out, A::Matrix{{Float64}})
    {outer}
        for j in axes(A, 2)
            out[j] = sum(A[:, j])
        end
    end
end
end
"""
    assert severities(text, "src/Norms.jl") == {("GC008", severity)}


@pytest.mark.parametrize(
    ("start", "join", "severity"),
    [
        ("Float32[]", "cat(out, model(x), dims = 1)", NOTE),
        ("Float32[]", "cat(out, model(x); dims = 1)", NOTE),
        ("zeros(Float32, 4096)", "cat(out, model(x), dims = 2)", WARNING),
        ("zeros(Float32, width(), 0)", "hcat(out, model(x))", WARNING),
    ],
)
def test_a_score_for_each_sample_is_narrow(start, join, severity):
    text = f"""
using Flux
function score(model, X)
    out = {start}
    for x in Flux.Data.DataLoader(X)
        out = {join}
    end
    out
end
score(restore(), samples())
"""
    assert severities(text) == {("GC004", severity)}


@pytest.mark.parametrize(
    ("piece", "advice"),
    [
        ("rand(1000)", "`append!(rows, ...)`"),
        ("rand(1, 1000)", "`reduce(vcat, pieces)`"),
        ("measure(step)", "`reduce(vcat, pieces)`"),
    ],
)
def test_only_a_vector_is_to_be_appended_to(piece, advice):
    text = f"""
        function gather()
            rows = []
            for step in 1:10_000
                rows = vcat(rows, {piece})
            end
        end
        gather()
    """
    (finding,) = Case(text).findings()
    assert advice in finding.advice


@pytest.mark.parametrize(("solves", "severity"), [("50", NOTE), ("0", WARNING)])
def test_one_piece_for_a_loop_of_solves_is_a_note(solves, severity):
    text = f"""
function run(prob)
    history = start()
    for epoch in 1:2000
        for k in 1:{solves}
            solve(prob)
        end
        history = vcat(history, summarise(epoch))
    end
end
run(problem())
"""
    assert severities(text) == {("GC004", severity)}


@pytest.mark.parametrize(("shape", "codes"), [("n", set()), ("n, n", {"GC001"})])
def test_a_list_for_one_batch_is_lost_beside_its_gradient(shape, codes):
    text = f"""
        using Flux
        function train(model, n::Int)
            for step in 1:10_000
                ids = zeros(Int, {shape})
                ids[1] = step
                gradient(m -> loss(m, sum(ids)), model)
            end
        end
        train(restore(), batch_size())
    """
    assert Case(text).codes() == codes
