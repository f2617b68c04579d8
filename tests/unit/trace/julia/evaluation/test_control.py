"""Idiomatic Julia that must stay quiet, notes included. Each script runs a loop that is hot."""

import pytest
import support

PRELUDE = """
using LinearAlgebra, Statistics, Random
A, v, n = rand(500, 20_000), rand(500), 500
"""
LOOP = "function main()\n{}\nfor j in 1:20_000\n{}\nend\n{}\nend\nmain()\n"
# The code before the loop, in it, and after it.
QUIET = {
    "pushed to a vector": ("all = []", "b = zeros(n); b[1] = j; push!(all, b)", ""),
    "pushed inside a tuple": ("all = []", "push!(all, (j, zeros(n)))", ""),
    "stored as an item": ("all = Dict()", "all[j] = copy(v)", ""),
    "stored inside a struct": ("all = []", "push!(all, Snapshot(copy(v), j))", ""),
    "stored through a helper": ("all = []; keep!(x) = push!(all, x)", "keep!(zeros(n))", ""),
    "stored through a broadcast": ("all = []", "push!(all, wrap.((zeros(n), j)))", ""),
    "given to an unknown ! function": ("log = Logger()", "record!(log, zeros(n))", ""),
    "captured by a kept closure": ("all = []", "b = zeros(n); push!(all, () -> b)", ""),
    "carried to the next pass": ("last = v", "b = similar(v); b .= last .+ 1; last = b", ""),
    "best so far": ("best = v", "if score(j) > 0; best = copy(v); end", "best"),
    "size differs on each pass": ("", "b = zeros(j); sum(b)", ""),
    "random values": ("", "b = randn(n); c = randn!(similar(v)); dot(b, c)", ""),
    "behind a modulo guard": ("", "if j % 1000 == 0; sum(zeros(n)); GC.gc(); end", ""),
    "by chance": ("", "rand() < 0.01 && GC.gc()", ""),
    "behind a timer": ("t = time()", "if time() - t > 60; GC.gc(); t = time(); end", ""),
    "after a timer's continue": ("t = time()", "time() - t < 60 && continue; GC.gc()", ""),
    "when memory is short": ("", "Sys.free_memory() < 2^30 && GC.gc()", ""),
    "on the first pass": ("", "j == 1 && sum(zeros(n))", ""),
    "after a modulo continue": ("", "mod(j, 500) == 0 || continue; sum(zeros(n))", ""),
    "on the way out": ("", "if done(j); println(sum(A[:, j])); break; end", ""),
    "in a handler": ("", "try; step(j); catch e; GC.gc(); end", ""),
    "behind a false flag": ("verbose = false", "verbose && println(sum(A[:, j]))", ""),
    "young collection": ("", "GC.gc(false)", ""),
    "static arrays": ("p = SVector(0.0, 0.0)", "p = p + 0.1 * @SVector(zeros(2))", ""),
    "static zeros": ("", "p = zeros(SVector{3,Float64}); sum(p)", ""),
    "arrays on a GPU": ("w = cu(v)", "w = w .- 1; b = CUDA.zeros(n)", ""),
    "scalars": ("s = 0.0", "s = s + 2 * A[1, j]; s *= 0.5", ""),
    "unknown values": ("w = start()", "w = w - 0.1 * slope(w)", ""),
    "small serial temporaries": ("s = 0.0", "s += sum(abs.(v .- j))", ""),
    "under gradient": ("", "gradient(v) do w; for k in 1:200; w = w .* 2; end; sum(w); end", ""),
    "history of an update": ("w = zeros(n); path = []", "w = w .+ v; push!(path, w)", ""),
    "previous value of an update": ("w = zeros(n)", "old = w; w = w .+ v; norm(w - old)", ""),
    "product with another matrix each pass": ("w = zeros(n)", "w = tanh.(rand(j, n) * w)", ""),
    "row slice": ("", "sum(A[mod1(j, 500), :])", ""),
    "strided slice": ("", "sum(A[1:2:end, j])", ""),
    "index vector feeding a product": ("ids = randperm(64)", "sum(v' * A[:, ids])", ""),
    "range feeding a product": ("W = rand(9, n)", "sum(W * A[:, j:j+63])", ""),
    "slice that is changed": ("", "c = A[:, j]; sort!(c); c[1]", ""),
    "slice whose parent changes": ("", "c = A[:, j]; A[:, j] .= 0; sum(c)", ""),
    "slice that is kept": ("all = []", "c = A[:, j]; sum(c); push!(all, c)", ""),
    "slice for unseen code": ("", "c = A[:, j]; sum(c); plot(c)", ""),
    "slice as a target": ("", "A[:, j] = v; A[:, j] .= 0", ""),
    "slice of a string": ('s = "abc"', "count(isdigit, s[1:j])", ""),
    "column of a data frame": ("df = table()", "sum(df[:, :x])", ""),
    "index vector from a list": ("sets = Vector{Int}[]", "sum(v[sets[j]])", ""),
    "column of a library's type": ("S::SparseMatrixCSC = table()", "sum(S[:, j])", ""),
    "beside a model's forward pass": ("using Flux; w = zeros(n)", "w = w .+ net[1](w)", ""),
    "default in a branch": ("", "if rare(j); A[:, j] = zeros(n); end", ""),
    "rolling window": ("w = zeros(9)", "w = vcat(w[2:end], j)", ""),
    "trimmed accumulator": ("w = [0]", "w = vcat(w, j); length(w) > 9 && (w = w[2:end])", ""),
    "generation": ("tokens = [1]", "tokens = vcat(tokens, argmax(model(tokens)))", ""),
    "fresh operands": ("", "both = vcat(v, v); sum(both)", ""),
    "another accumulator each pass": ("rows = table()", "r = rows[j]; r.x = [1; r.x]", ""),
    "another file each pass": ("", 'deserialize("part$j.jls")', ""),
    "unknown macro": ("", "@tullio s := zeros(n)[k] * A[:, j]", ""),
    "inside a test set": ("", "@test sum(A[:, j]) > sum(zeros(n))", ""),
    "polling": ("", "sleep(1); GC.gc()", ""),
}


def codes(text, name="main.jl"):
    return [finding.code for finding in support.check({name: PRELUDE + text})]


def test_the_loop_that_these_scripts_share_is_hot():
    assert codes(LOOP.format("", "sum(zeros(n)) + sum(A[:, j])", "")) == ["GC001", "GC008"]


@pytest.mark.parametrize("name", QUIET)
def test_harmless_code_in_a_hot_loop(name):
    assert codes(LOOP.format(*QUIET[name])) == []


@pytest.mark.parametrize(
    "text",
    [
        "for k in 1:99; sum(zeros(n)); end",
        "k = 0\nwhile k < 20\n sum(zeros(n))\n global k += 1\nend",
        "for k in (1, 2, 3), m in [4, 5]; sum(zeros(n)); end",
        "for d in 1:ndims(thing()); sum(zeros(n)); end",
        "for p in Flux.params(model); sum(zeros(n)); end",
        "for e in 1:500; sum(zeros(n)); for b in DataLoader(A); use(b); end; end",
        "for e in 1:500; GC.gc(); Flux.train!(loss, model, data, state); end",
        "for e in 1:epochs(); GC.gc(); for b in data(); gradient(loss, b); end; end",
        "Threads.@threads for t in 1:Threads.nthreads(); sum(zeros(n)); end",
        "Threads.@threads for part in parts(); b = zeros(n); for i in part; b[1] = i; end; end",
        "for t in 1:many(); Threads.@spawn (b = zeros(n); for i in t:9:999; b[1] = i; end); end",
        "pmap(k -> sum(zeros(n)), 1:500)",
        "v .+= 0.1 * v",
        "columns = [zeros(n) for _ in 1:20_000]",
        "columns = map(j -> A[:, j] .+ zeros(n), 1:0)",
        "(m::Net)(x::Matrix) = (for l in 1:m.depth; x = x .+ l; end; x)\nusing Flux",
    ],
)
def test_loops_that_are_not_hot(text):
    assert codes(text) == []


def test_files_of_a_test_suite_are_quiet():
    loop = LOOP.format("", "sum(zeros(n))", "")
    assert codes(loop, "test/runtests.jl") == []
    assert codes(loop, "scripts/run.jl") == ["GC001"]


def test_a_helper_that_is_also_differentiated_is_never_told_to_mutate():
    helper = "function roll(x); for k in 1:500; x = x .* 0.5; end; sum(x); end\nroll(v)\n"
    assert codes(helper) == ["GC009"]
    assert codes(helper + "gradient(roll, v)") == []


def test_a_small_buffer_is_lost_in_a_long_pass_and_a_large_one_is_not():
    work = "\n".join(f"s = s + sin(j * {k})" for k in range(150))
    assert codes(LOOP.format("s = 0.0", f"sum(zeros(n))\n{work}", "")) == []
    assert codes(LOOP.format("s = 0.0", f"sum(zeros(n, n))\n{work}", "")) == ["GC001"]
