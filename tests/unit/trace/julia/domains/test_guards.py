"""The ways in which people write hot loops, and the guards and caches that cool them."""

import pytest
from unit.trace.julia.julia_pairs import Case

FAULTY = {
    "outer product in a dotted update": Case(
        """
        function main(X)
            d = size(X,1)
            C = zeros(d,d)
            for x in eachcol(X)
                C .+= x * x'
            end
            C
        end
        main(deserialize("x"))
        """,
        "GC009",
    ),
    "entries of a dictionary": Case(
        """
        function main()
            p = Dict("W" => rand(500,500), "b" => rand(500))
            g = deepcopy(p)
            for i in 1:10000
                for k in keys(p)
                    p[k] -= 0.1 * g[k]
                end
            end
        end
        main()
        """,
        "GC009",
    ),
    "assignment to every element": Case(
        """
        function main()
            w = rand(10000)
            g = rand(10000)
            for i in 1:10000
                w[:] = w - 0.1 * g
            end
        end
        main()
        """,
        "GC009",
    ),
    "undotted chain in a dotted assignment": Case(
        """
        function main()
            a = rand(10000)
            b = rand(10000)
            c = similar(a)
            for i in 1:10000
                c .= 2 * a + 3 * b
            end
        end
        main()
        """,
        "GC009",
    ),
    "field that was set afresh": Case(
        """
        mutable struct M
            w::Vector{Float64}
        end
        function fit!(m, X)
            m.w = zeros(size(X,1))
            for x in eachcol(X)
                m.w = m.w + 0.1 * x
            end
        end
        fit!(M([]), deserialize("x"))
        """,
        "GC009",
    ),
    "fields of a list of layers": Case(
        """
        mutable struct L
            W
            b
        end
        function upd!(l, dW, lr)
            l.W -= lr * dW
        end
        function main()
            ls = [L(randn(500,500), 1), L(randn(500,500), 1)]
            gs = [zero(l.W) for l in ls]
            for s in 1:60000
                for (l,g) in zip(ls,gs)
                    upd!(l, g, 0.1)
                end
            end
        end
        main()
        """,
        "GC009",
    ),
    "field of an item": Case(
        """
        mutable struct L
            W
            b
        end
        function main()
            ls = [L(randn(500,500), zeros(5)) for i in 1:3]
            g = rand(500,500)
            for s in 1:60000, i in eachindex(ls)
                ls[i].W = ls[i].W - 0.1 * g
            end
        end
        main()
        """,
        "GC009",
    ),
    "arrays pushed to an untyped list": Case(
        """
        function main()
            Ws = []
            for i in 1:3
                push!(Ws, randn(500,500))
            end
            G = deepcopy(Ws)
            for s in 1:60000, l in 1:3
                Ws[l] = Ws[l] - 0.1 * G[l]
            end
        end
        main()
        """,
        "GC009",
    ),
    "helper that rebinds its parameter": Case(
        """
        function sgd(w, g)
            w = w - 0.1 * g
            return w
        end
        function main()
            w = rand(1000)
            g = rand(1000)
            for s in 1:60000
                w = sgd(w, g)
            end
        end
        main()
        """,
        "GC009",
    ),
    "helper that returns a tuple": Case(
        """
        function adam(w, m, v, g)
            m = 0.9m + 0.1g
            v = 0.999v + 0.001g.^2
            w = w - 0.01 * m ./ (sqrt.(v) .+ 1e-8)
            return w, m, v
        end
        function main()
            w = rand(10000)
            m = zero(w)
            v = zero(w)
            g = rand(10000)
            for t in 1:10000
                w, m, v = adam(w, m, v, g)
            end
        end
        main()
        """,
        "GC009",
    ),
    "columns in a random order": Case(
        """
        function main(X)
            Y = similar(X)
            for (k,j) in enumerate(randperm(size(X,2)))
                Y[:,k] = X[:,j]
            end
            Y
        end
        main(deserialize("x"))
        """,
        "GC008",
    ),
    "column for a modelled reader": Case(
        """
        using LogExpFunctions
        function main(L)
            t = 0.0
            for i in 1:size(L,2)
                t += logsumexp(L[:,i])
            end
            t
        end
        main(deserialize("x"))
        """,
        "GC008",
    ),
    "columns that are compared": Case(
        """
        function main(X)
            c = 0
            for i in 2:size(X,2)
                if X[:,i] == X[:,i-1]
                    c += 1
                end
            end
            c
        end
        main(deserialize("s"))
        """,
        "GC008",
    ),
    "weights for a draw": Case(
        """
        using StatsBase
        function main(z, K)
            for n in eachindex(z)
                p = zeros(K)
                for k in 1:K
                    p[k] = k
                end
                z[n] = sample(Weights(p))
            end
        end
        main(deserialize("z"), 500)
        """,
        "GC001",
    ),
    "objective of a solver": Case(
        """
        using Optim
        function nll(θ, X)
            buf = zeros(size(X,1))
            mul!(buf, X, θ)
            sum(abs2, buf)
        end
        X = rand(10^6, 20)
        optimize(θ -> nll(θ, X), zeros(20), NelderMead())
        """,
        "GC001",
    ),
    "function broadcast over seeds": Case(
        """
        function trial(s)
            b = zeros(100000)
            b[s] = 1
            sum(b)
        end
        r = trial.(1:50000)
        """,
        "GC001",
    ),
    "result pushed to a list of numbers": Case(
        """
        function ll(x)
            a = zeros(64, 1000)
            a[1] = x[1]
            return some_metric(a)
        end
        function main(S)
            o = Float64[]
            for s in S
                push!(o, ll(s))
            end
        end
        main(deserialize("x"))
        """,
        "GC001",
    ),
    "result of a reader that is kept": Case(
        """
        function main(S)
            o = Dict()
            for s in S
                a = zeros(10^5)
                a[s] = 1
                o[s] = quantile(a, 0.9)
            end
        end
        main(deserialize("x"))
        """,
        "GC001",
    ),
    "entry of an archive": Case(
        """
        using JLD2, Flux
        function main(m, fs)
            for e in 1:30, f in fs
                b = jldopen(f) do h
                    h["batch"]
                end
                gradient(m -> m(b), m)
            end
        end
        main(deserialize("m"), readdir("d"))
        """,
        "GC002",
    ),
    "text that is parsed": Case(
        """
        using JSON3, Flux
        function main(m, fs)
            for e in 1:30, f in fs
                b = JSON3.read(read(f, String))
                gradient(m -> m(b), m)
            end
        end
        main(deserialize("m"), readdir("d"))
        """,
        "GC002",
    ),
    "files in a random order": Case(
        """
        using Flux
        function main(m, fs)
            for e in 1:30
                for i in randperm(length(fs))
                    b = deserialize(fs[i])
                    gradient(m -> m(b), m)
                end
            end
        end
        main(deserialize("m"), readdir("d"))
        """,
        "GC002",
    ),
    "files drawn for each step": Case(
        """
        using Flux
        function main(m, fs)
            for s in 1:100000
                b = deserialize(rand(fs))
                gradient(m -> m(b), m)
            end
        end
        main(deserialize("m"), readdir("d"))
        """,
        "GC002",
    ),
    "generator of batches": Case(
        """
        using Flux
        function main(m, st, fs)
            data = (deserialize(f) for f in fs)
            for e in 1:30
                Flux.train!((m,x,y) -> Flux.mse(m(x),y), m, data, st)
            end
        end
        main(deserialize("m"), 1, readdir("d"))
        """,
        "GC002",
    ),
}
CLEAN = {
    "cache filled on a miss": Case(
        """
        using Flux
        function main(m, fs)
            c = Dict()
            for e in 1:30, f in fs
                if !haskey(c, f)
                    c[f] = deserialize(f)
                end
                gradient(m -> m(c[f]), m)
            end
        end
        main(deserialize("m"), readdir("d"))
        """,
    ),
    "cache with an early return": Case(
        """
        using Flux
        const C = Dict()
        function fetchb(f)
            haskey(C, f) && return C[f]
            C[f] = deserialize(f)
        end
        function main(m, fs)
            for e in 1:30, f in fs
                b = fetchb(f)
                gradient(m -> m(b), m)
            end
        end
        main(deserialize("m"), readdir("d"))
        """,
    ),
    "cache of empty slots": Case(
        """
        using Flux
        function main(m, fs)
            c = Vector{Any}(nothing, length(fs))
            for e in 1:30, i in eachindex(fs)
                if c[i] === nothing
                    c[i] = deserialize(fs[i])
                end
                gradient(m -> m(c[i]), m)
            end
        end
        main(deserialize("m"), readdir("d"))
        """,
    ),
    "cache through get!": Case(
        """
        using Flux
        function main(m, fs)
            c = Dict()
            for e in 1:30, f in fs
                b = get!(c, f) do
                    deserialize(f)
                end
                gradient(m -> m(b), m)
            end
        end
        main(deserialize("m"), readdir("d"))
        """,
    ),
    "chunks by a stride": Case(
        """
        function main(X; nt = 4 * Threads.nthreads())
            n = size(X,2)
            len = cld(n, nt)
            Threads.@threads for lo in 1:len:n
                b = zeros(10^6)
                for j in lo:min(lo+len-1, n)
                    b .= j
                end
            end
        end
        main(deserialize("x"))
        """,
        launch="julia -t 8 main.jl",
    ),
    "numbered chunks": Case(
        """
        function main(X)
            Threads.@threads for (c, r) in collect(enumerate(Iterators.partition(axes(X,2), 1024)))
                b = zeros(10^6)
                for j in r
                    b .= j
                end
            end
        end
        main(deserialize("x"))
        """,
        launch="julia -t 8 main.jl",
    ),
    "chunk handed to a helper": Case(
        """
        function work(xs)
            b = zeros(5000)
            s = 0.0
            for i in eachindex(xs)
                b .= xs[i]
                s += sum(b)
            end
            s
        end
        function main(xs)
            ts = map(Iterators.partition(xs, cld(length(xs), Threads.nthreads()))) do c
                Threads.@spawn work(c)
            end
            sum(fetch.(ts))
        end
        main(deserialize("x"))
        """,
        launch="julia -t 8 main.jl",
    ),
    "small arrays once an epoch": Case(
        """
        function main(X, w)
            for e in 1:200
                idx = collect(1:size(X,2))
                shuffle!(idx)
                g = zeros(length(w))
                for i in idx
                    g .+= @view X[:,i]
                end
                w .-= g
            end
        end
        main(deserialize("x")...)
        """,
    ),
    "counter that is reset": Case(
        """
        function main()
            n = 0
            for i in 1:100000
                work(i)
                n += 1
                if n >= 1000
                    GC.gc()
                    n = 0
                end
            end
        end
        main()
        """,
    ),
    "guard in a helper": Case(
        """
        should(i, k) = i % k == 0
        function main()
            for i in 1:100000
                work(i)
                should(i, 1000) && GC.gc()
            end
        end
        main()
        """,
    ),
    "guard in a variable": Case(
        """
        function main()
            for i in 1:100000
                due = i % 1000 == 0
                if due
                    GC.gc()
                end
            end
        end
        main()
        """,
    ),
    "guard by a mask": Case(
        """
        function main()
            for i in 1:100000
                (i & 1023) == 0 && GC.gc()
                i in (10, 20) && GC.gc()
            end
        end
        main()
        """,
    ),
    "guard by a gauge": Case(
        """
        using CUDA
        function main()
            for i in 1:100000
                used = CUDA.used_memory() / CUDA.total_memory()
                if used > 0.9
                    GC.gc()
                    CUDA.reclaim()
                end
            end
        end
        main()
        """,
    ),
    "a few sizes": Case(
        """
        function main()
            for n in 2 .^ (8:14)
                GC.gc()
                @time work(n)
            end
        end
        main()
        """,
    ),
    "differentiated through an interface": Case(
        """
        using DifferentiationInterface, Zygote
        function sim(x)
            for t in 1:200
                x = x + 0.1 * tanh.(x)
            end
            sum(x)
        end
        function main()
            x = rand(100)
            println(sim(x))
            for i in 1:1000
                v, g = value_and_gradient(sim, AutoZygote(), x)
            end
        end
        main()
        """,
    ),
    "loss of a Lux step": Case(
        """
        using Lux
        function roll(x)
            for t in 1:200
                x = x .+ 0.1 .* tanh.(x)
            end
            sum(x)
        end
        loss(m, ps, st, d) = (roll(d), st, (;))
        function main(ts)
            println(roll(rand(100)))
            for i in 1:1000
                Training.single_train_step!(AutoZygote(), loss, rand(100), ts)
            end
        end
        main(deserialize("t"))
        """,
    ),
    "quadratic form": Case(
        """
        function main(A)
            s = 0.0
            x = rand(100)
            for i in 1:10000
                s += x' * A * x
                s = s + dot(x, A, x)
                s -= x'x
            end
        end
        main(rand(100,100))
        """,
    ),
    "stack of recent frames": Case(
        """
        function main()
            h = zeros(84,84,4)
            for t in 1:10^5
                h = cat(view(h,:,:,2:4), rand(84,84); dims=3)
            end
        end
        main()
        """,
    ),
    "accumulator that is emptied": Case(
        """
        function main()
            h = Float64[]
            for t in 1:10^5
                h = vcat(h, t)
                if length(h) >= 10
                    println(sum(h))
                    empty!(h)
                end
            end
        end
        main()
        """,
    ),
    "pictures of a batch": Case(
        """
        using Flux, FileIO, Images
        function main(m, fs)
            for e in 1:30, b in Iterators.partition(fs, 32)
                x = [load(f) for f in b]
                gradient(m -> m(x), m)
            end
        end
        main(deserialize("m"), readdir("images"))
        """,
    ),
    "item of a data set": Case(
        """
        using Flux, MLUtils
        struct D
            fs::Vector{String}
        end
        Base.length(d::D) = length(d.fs)
        Base.getindex(d::D, i::Int) = deserialize(d.fs[i])
        function main(m, d)
            for e in 1:30, i in 1:length(d)
                x = d[i]
                gradient(m -> m(x), m)
            end
        end
        main(deserialize("m"), D(readdir("s")))
        """,
    ),
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_reported(name):
    assert FAULTY[name].code in FAULTY[name].codes()


@pytest.mark.parametrize("name", CLEAN)
def test_a_look_alike_is_quiet(name):
    assert CLEAN[name].codes() == set()
