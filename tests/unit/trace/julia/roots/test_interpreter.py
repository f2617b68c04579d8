"""Faults in whole training and simulation programs. Each fixed twin is quiet."""

import pytest
import support
from unit.trace.julia.julia_pairs import Pair, script, warnings

PAIRS = {
    "one-hot buffer for each batch": script(
        """
        using Flux
        function encode(labels, classes)
            hot = zeros(Float32, classes, length(labels))  #! GC001
            for (k, label) in enumerate(labels)
                hot[label, k] = 1
            end
            hot
        end
        function main(X, y; classes = 30_000)
            model = Dense(64 => classes)
            for epoch in 1:5, (x, labels) in Flux.DataLoader((X, y); batchsize = 512)
                target = encode(labels, classes)
                loss, grads = Flux.withgradient(m -> Flux.mse(m(x), target), model)
            end
        end
        main(load_features(), load_labels())
        """,
        "encode(labels, classes)\n        loss",
        "Flux.onehotbatch(labels, 1:classes)\n        loss",
    ),
    "workspace struct built for each item": script(
        """
        struct Workspace
            scores::Matrix{Int32}
        end
        Workspace(n::Int) = Workspace(zeros(Int32, n, n))  #! GC001
        function align!(work::Workspace, a, b)
            work.scores[1, 1] = a[1] == b[1]
            work.scores[end, end]
        end
        function main(reads)
            out, shared = zeros(Int, length(reads)), Workspace(2000)
            for k in eachindex(reads)
                out[k] = align!(Workspace(2000), reads[k], reads[1])
            end
        end
        main(readlines("reads.txt"))
        """,
        "align!(Workspace(2000)",
        "align!(shared",
    ),
    "deepcopy of a model on every step": script(
        """
        using Flux
        function learn(policy; steps = 200_000)
            target = deepcopy(policy)
            for step in 1:steps
                target = deepcopy(policy)  #! GC001
                s = observe()
                y = target(s)
                gradient(m -> Flux.mse(m(s), y), policy)
            end
        end
        learn(Chain(Dense(8 => 512, relu), Dense(512 => 4)))
        """,
        "target = deepcopy(policy)  #! GC001",
        "step % 1000 == 0 && (target = deepcopy(policy))",
    ),
    "deepcopy of a template in threads": script(
        """
        using Serialization
        function rollouts(template, n)
            scores = zeros(n)
            Threads.@threads for i in 1:n
                world = deepcopy(template)  #! GC001
                scores[i] = simulate!(world, i)
            end
            scores
        end
        rollouts(deserialize("world.jls"), 100_000)
        """,
        "100_000)",
        "Threads.nthreads())",
    ),
    "buffer handed to a library's ! function": script(
        """
        using StatsBase
        function bootstrap(data, draws)
            means, shared = zeros(draws), similar(data)
            for d in 1:draws
                picked = similar(data)  #! GC001
                sample!(data, picked)
                means[d] = mean(picked)
            end
        end
        bootstrap(read_values(), 10_000)
        """,
        "picked = similar(data)",
        "picked = shared",
    ),
    "buffer of a type parameter": script(
        """
        function sweep!(X::AbstractMatrix{T}, steps::Integer) where {T<:AbstractFloat}
            m, n = size(X)
            for _ in 1:steps, j in 1:n
                work = zeros(T, m)  #! GC001
                @. work = X[1, j] * 2
                X[1, j] = maximum(work)
            end
        end
        """,
        "work = zeros(T, m)",
        "work = view(X, :, j)",
    ),
    "data frame grown by vcat": script(
        """
        using CSV, DataFrames
        function gather(folder)
            all, parts = DataFrame(), DataFrame[]
            for file in readdir(folder; join = true)
                all = vcat(all, CSV.read(file, DataFrame))  #! GC004
            end
            all
        end
        gather("daily")
        """,
        "all = vcat(all, CSV.read(file, DataFrame))",
        "push!(parts, CSV.read(file, DataFrame))",
    ),
    "history in a dictionary": script(
        """
        history = Dict(:loss => Float64[])
        for step in 1:50_000
            history[:loss] = [history[:loss]; evaluate(step)]  #! GC004
            step % 100 == 0 && plot(history[:loss])
        end
        """,
        "history[:loss] = [history[:loss]; evaluate(step)]",
        "push!(history[:loss], evaluate(step))",
    ),
    "splat onto the accumulator": script(
        """
        function chain(n)
            draws = Float64[]
            while length(draws) < n
                draws = [draws..., randn()]  #! GC004
            end
            draws
        end
        chain(100_000)
        """,
        "draws = [draws..., randn()]",
        "push!(draws, randn())",
    ),
    "distance between columns": script(
        """
        using Serialization
        distance(a, b) = sqrt(sum((a .- b) .^ 2))
        function nearest(points, query)
            best = Inf
            for i in 1:size(points, 2)
                best = min(best, distance(points[:, i], query))  #! GC008
            end
            best
        end
        nearest(deserialize("points.jls"), rand(128))
        """,
        "points[:, i]",
        "view(points, :, i)",
    ),
    "columns for a library's distance": script(
        """
        using Distances
        X = rand(64, 5000)
        D = [euclidean(X[:, i], view(X, :, j)) for i in 1:5000, j in 1:5000]  #! GC008
        """,
        "X[:, i]",
        "view(X, :, i)",
    ),
    "two updates in one statement": script(
        """
        function leapfrog(q, p, steps)
            for _ in 1:steps
                q, p = q + 0.01 * p, p - 0.01 * q  #! GC009
            end
        end
        leapfrog(zeros(5000), ones(5000), 100_000)
        """,
        "q, p = q + 0.01 * p, p - 0.01 * q",
        "q .+= 0.01 .* p; p .-= 0.01 .* q",
    ),
    "loaded weights under @.": script(
        """
        using Serialization
        function decay(w, g; rate = 1e-3)
            for t in 1:100_000
                w = @. w - rate * g  #! GC009
            end
            w
        end
        decay(deserialize("w.jls"), deserialize("g.jls"))
        """,
        "w = @. w",
        "@. w = w",
    ),
    "manual descent on a Zygote gradient": script(
        """
        using Zygote
        W, b = randn(10, 784), zeros(10)
        for step in 1:20_000
            gW, gb = gradient((W, b) -> sum(W * batch(step) .+ b), W, b)
            global W -= 0.1 * gW  #! GC009
            b .-= 0.1 .* gb
        end
        """,
        "global W -= 0.1 * gW",
        "W .-= 0.1 .* gW",
    ),
    "many launched processes without a hint": Pair(
        {
            "run.sh": "seq 400 | xargs -P 48 -n 1 julia main.jl  #! MEM007\n",
            "main.jl": "println(sum(sin, 1:parse(Int, ARGS[1])))\n",
        },
        ("julia main.jl", "julia --heap-size-hint=2G main.jl"),
    ),
    "a network in every thread": Pair(
        {
            "run.sh": "julia --threads=64 main.jl\n",
            "main.jl": """
                using Flux, LinearAlgebra
                model = Chain(Dense(900 => 900, relu), Dense(900 => 1))
                tasks = [Threads.@spawn model(batch) for batch in batches()]  #! CPU002
                fetch.(tasks)
            """,
        },
        ("model = Chain", "BLAS.set_num_threads(1); model = Chain"),
    ),
    "FFTW threads inside threads": Pair(
        {
            "run.sh": "julia -t 32 main.jl\n",
            "main.jl": """
                using FFTW
                FFTW.set_num_threads(Threads.nthreads())  #! CPU002
                Threads.@threads for frame in frames()
                    fft!(frame)
                end
            """,
        },
        ("FFTW.set_num_threads(Threads.nthreads())", "FFTW.set_num_threads(1)"),
    ),
    "products of loaded matrices in threads": Pair(
        {
            "run.sh": "julia -t 64 main.jl\n",
            "main.jl": """
                using Serialization, LinearAlgebra
                A, blocks = deserialize("a.jls"), deserialize("blocks.jls")
                out = Vector{Matrix{Float64}}(undef, length(blocks))
                Threads.@threads for k in eachindex(blocks)  #! CPU002
                    out[k] = A * blocks[k]
                end
            """,
        },
        ("julia -t", "OPENBLAS_NUM_THREADS=1 julia -t"),
    ),
}


HARDWARE = support.machine(64, memory_gib=256)


@pytest.mark.parametrize("name", PAIRS)
def test_the_fault_is_reported_with_its_line(name):
    ((place, code),) = PAIRS[name].marks()
    findings = warnings(PAIRS[name].faulty(), HARDWARE)
    assert {finding.code for finding in findings} == {code}
    labels = (label for finding in findings for label in (finding.primary, *finding.related))
    assert place in {support.where(label.span) for label in labels}


@pytest.mark.parametrize("name", PAIRS)
def test_the_fixed_twin_is_quiet(name):
    assert warnings(PAIRS[name].fixed(), HARDWARE) == []
