"""Values that are known to be arrays, or single columns, only from how they are used."""

import pytest
from unit.trace.julia.julia_pairs import Case

FAULTY = {
    "argument that is given to norm": Case(
        """
        function power(A, v; n = 5000)
            for i in 1:n
                v = A * v
                v = v / norm(v)
            end
            v
        end
        A, v = deserialize("d.jls")
        power(A, v)
        """,
        "GC009",
    ),
    "vectors of an inner product": Case(
        """
        function cg(A, b; maxiter = 1000)
            x = zero(b); r = copy(b); p = copy(r)
            rs = dot(r, r)
            for k in 1:maxiter
                Ap = A * p
                a = rs / dot(p, Ap)
                x = x + a * p
                r = r - a * Ap
                rn = dot(r, r)
                p = r + (rn / rs) * p
                rs = rn
            end
            x
        end
        d = deserialize("d.jls")
        cg(d.A, d.b)
        """,
        "GC009",
    ),
    "state shaped like the parameters": Case(
        """
        using Flux
        function train(model, loader)
            ps = Flux.trainables(model)
            vel = [zero(p) for p in ps]
            for epoch in 1:10, (x, y) in loader
                gs = Flux.trainables(gradient(m -> Flux.mse(m(x), y), model)[1])
                for i in eachindex(ps)
                    vel[i] = 0.9f0 * vel[i] + gs[i]
                    ps[i] .-= 0.01f0 .* vel[i]
                end
            end
        end
        train(Dense(784=>512), Flux.DataLoader(deserialize("d.jls"); batchsize=32))
        """,
        "GC009",
    ),
    "gradient looked up by parameter": Case(
        """
        using Flux
        function main()
            model = Chain(Dense(784=>512), Dense(512=>10))
            ps = Flux.params(model)
            for (x, y) in Flux.DataLoader(deserialize("d.jls"); batchsize=32)
                gs = gradient(() -> Flux.mse(model(x), y), ps)
                for p in ps
                    p .-= 0.01f0 * gs[p]
                end
            end
        end
        main()
        """,
        "GC009",
    ),
    "whole file stepped by a helper": Case(
        """
        f(u) = -u
        function rk4(u, dt)
            k1 = f(u); k2 = f(u + dt/2 * k1)
            u + dt * k2
        end
        function main()
            u = deserialize("u0.jls")
            for t in 1:100_000
                u = rk4(u, 0.01)
            end
            serialize("u.jls", u)
        end
        main()
        """,
        "GC009",
    ),
    "result of an initialiser": Case(
        """
        using Flux
        function main()
            W = Flux.glorot_uniform(512, 512)
            for (x, y) in Flux.DataLoader(deserialize("d.jls"))
                g = gradient(W -> sum(W * x), W)[1]
                W -= 0.01 * g
            end
        end
        main()
        """,
        "GC009",
    ),
    "result of an unknown library that is indexed": Case(
        """
        using Foo
        function main()
            θ = Foo.init(1000)
            for t in 1:10_000
                g = Foo.grad(θ)
                θ -= 0.01 * g
                norm(g) < 1e-6 && break
            end
            println(length(θ), θ[1:3])
        end
        main()
        """,
        "GC009",
    ),
    "component array": Case(
        """
        using Lux, Zygote, ComponentArrays
        function main()
            model = Chain(Dense(100 => 200), Dense(200 => 1))
            ps, st = Lux.setup(Random.default_rng(), model)
            θ = ComponentArray(ps)
            for t in 1:10_000
                g = Zygote.gradient(p -> sum(first(model(rand(100), p, st))), θ)[1]
                θ = θ - 0.01 * g
            end
        end
        main()
        """,
        "GC009",
    ),
    "flattened model": Case(
        """
        using Flux
        function main(m)
            θ, re = Flux.destructure(m)
            for t in 1:10000
                θ = θ + 0.01f0 * noise(t)
            end
        end
        main(Dense(500=>500))
        """,
        "GC009",
    ),
    "model rebuilt by fmap": Case(
        """
        using Flux, Functors
        function main(m, ema)
            for (x, y) in Flux.DataLoader(deserialize("d.jls"))
                ema = fmap((e, p) -> 0.99f0 * e + 0.01f0 * p, ema, m)
            end
        end
        m = Dense(500=>500); main(m, deepcopy(m))
        """,
        "GC009",
    ),
    "field of a rebuilt named tuple": Case(
        """
        step(s, g) = (w = s.w - 0.1 * g, t = s.t + 1)
        function main()
            s = (w = zeros(100000), t = 0)
            for i in 1:10000
                s = step(s, rand(100000))
            end
        end
        main()
        """,
        "GC009",
    ),
    "field of a rebuilt struct": Case(
        """
        struct S; w::Vector{Float64}; t::Int; end
        function main()
            s = S(zeros(100000), 0)
            for i in 1:10000
                s = S(s.w - 0.1 * rand(100000), s.t + 1)
            end
        end
        main()
        """,
        "GC009",
    ),
    "iterated product": Case(
        """
        using SparseArrays
        function pr(A; d = 0.85)
            n = size(A, 1); r = fill(1 / n, n)
            for it in 1:200
                r = d * (A * r) .+ (1 - d) / n
            end
        end
        pr(sprand(10^6, 10^6, 1e-5))
        """,
        "GC009",
    ),
    "next value handed on": Case(
        """
        function gd(X, y)
            w = zeros(size(X, 2)); delta = Inf
            while delta > 1e-8
                wn = w - 0.1 * X' * (X * w - y)
                delta = norm(wn - w)
                w = wn
            end
        end
        gd(deserialize("x.jls"), deserialize("y.jls"))
        """,
        "GC009",
    ),
    "columns given to a metric": Case(
        """
        using Distances
        function main(X)
            D = zeros(size(X,2), size(X,2)); metric = Euclidean()
            for i in axes(X, 2), j in axes(X, 2)
                D[i, j] = metric(X[:, i], X[:, j])
            end
        end
        main(deserialize("x.jls"))
        """,
        "GC008",
    ),
    "inner product of two columns": Case(
        """
        function main(E, pairs)
            s = 0.0
            for (u, v) in pairs
                s += E[:, u]' * E[:, v]
            end
            s
        end
        main(deserialize("e.jls"), deserialize("p.jls"))
        """,
        "GC008",
    ),
    "fields as indices": Case(
        """
        function main(E, edges)
            s = 0.0
            for e in edges
                s += dot(E[:, e.src], E[:, e.dst])
            end
            s
        end
        main(deserialize("e.jls"), deserialize("p.jls"))
        """,
        "GC008",
    ),
    "column added to a vector": Case(
        """
        function main(E, docs, vocab)
            acc = zeros(300)
            for doc in docs, w in doc
                acc .+= E[:, vocab[w]]
            end
            acc
        end
        main(deserialize("e.jls"), deserialize("p.jls"), deserialize("v.jls"))
        """,
        "GC008",
    ),
    "columns of two matrices": Case(
        """
        struct M; U::Matrix{Float32}; V::Matrix{Float32}; end
        predict(m::M, u, i) = sum(m.U[:, u] .* m.V[:, i])
        function rmse(m, df)
            s = 0.0
            for r in eachrow(df)
                s += (predict(m, r.user, r.item) - r.rating)^2
            end
        end
        using CSV, DataFrames
        rmse(M(rand(Float32, 64, 1000), rand(Float32, 64, 1000)), CSV.read("r.csv", DataFrame))
        """,
        "GC008",
    ),
    "columns of neighbours": Case(
        """
        using Graphs
        function agg!(out, H, g)
            for v in vertices(g), u in neighbors(g, v)
                out[:, v] .+= H[:, u]
            end
        end
        agg!(zeros(64, 1000), rand(64, 1000), loadgraph("g.lg"))
        """,
        "GC008",
    ),
    "groups in a dictionary": Case(
        """
        function group(rows)
            d = Dict{Int,Vector{Float64}}()
            for r in rows
                d[r.key] = vcat(get(d, r.key, Float64[]), r.values)
            end
            d
        end
        group(deserialize("r.jls"))
        """,
        "GC004",
    ),
    "groups behind haskey": Case(
        """
        function group(rows)
            d = Dict{Int,Vector{Float64}}()
            for (k, v) in rows
                d[k] = haskey(d, k) ? vcat(d[k], v) : v
            end
        end
        group(deserialize("r.jls"))
        """,
        "GC004",
    ),
    "accumulator that is converted": Case(
        """
        function main(docs)
            X = zeros(Float32, 10, 0)
            for d in docs
                X = hcat(X, feat(d)) |> Matrix{Float32}
            end
        end
        main(readlines("a.txt"))
        """,
        "GC004",
    ),
    "buffer five calls deep": Case(
        """
        f5(x) = (t = zeros(length(x)); t .= x .^ 2; sum(t))
        f4(x) = f5(x) + 1
        f3(x) = f4(x) + 1
        f2(x) = f3(x) + 1
        f1(x) = f2(x) + 1
        function main(X)
            Threads.@threads for j in axes(X, 2)
                f1(view(X, :, j))
            end
        end
        main(deserialize("x.jls"))
        """,
        "GC001",
    ),
    "buffer behind a mask": Case(
        """
        function contrib(X, j, mask)
            if mask[j] > 0
                t = zeros(size(X, 1)); t .= view(X, :, j); return sum(t)
            end
            0.0
        end
        function main(X, mask)
            s = 0.0
            for it in 1:1000, j in axes(X, 2)
                s += contrib(X, j, mask)
            end
        end
        main(deserialize("x.jls"), deserialize("m.jls"))
        """,
        "GC001",
    ),
    "copy of the data beside a model": Case(
        """
        using Flux
        function main(model, X, y)
            imp = zeros(size(X, 1))
            for j in axes(X, 1), r in 1:30
                Xp = copy(X)
                Xp[j, :] .= shuffle(X[j, :])
                imp[j] += Flux.mse(model(Xp), y)
            end
        end
        main(deserialize("m.jls"), deserialize("x.jls"), deserialize("y.jls"))
        """,
        "GC001",
    ),
    "accumulator that the first pass sets": Case(
        """
        function main(fs)
            local a
            for (i, f) in enumerate(fs)
                x = deserialize(f)
                if i == 1
                    a = x
                else
                    a = cat(a, x; dims = 3)
                end
            end
            a
        end
        main(readdir("d"))
        """,
        "GC004",
    ),
    "accumulator in a rebuilt named tuple": Case(
        """
        function main(docs)
            r = (x = Float64[], n = 0)
            for d in docs
                r = (x = vcat(r.x, d), n = r.n + 1)
            end
        end
        main(deserialize("d.jls"))
        """,
        "GC004",
    ),
    "final value that the caller stores": Case(
        """
        function fit(X, y)
            w = zeros(size(X, 2))
            for it in 1:5000
                w = w - 0.1 * (X' * (X * w - y))
            end
            w
        end
        res = Dict()
        for k in 1:5
            res[k] = fit(deserialize("x.jls"), deserialize("y.jls"))
        end
        """,
        "GC009",
    ),
    "two arrays computed from each other": Case(
        """
        function sk(K, a, b)
            u = ones(length(a)); v = ones(length(b))
            for it in 1:5000
                u = a ./ (K * v)
                v = b ./ (K' * u)
            end
        end
        sk(rand(3000, 3000), rand(3000), rand(3000))
        """,
        "GC009",
    ),
    "product handed on": Case(
        """
        function vi(P, R)
            V = zeros(length(R))
            for it in 1:5000
                Vn = R + 0.99 * P * V
                maximum(abs.(Vn - V)) < 1e-8 && break
                V = Vn
            end
        end
        vi(rand(3000, 3000), rand(3000))
        """,
        "GC009",
    ),
    "normalised product": Case(
        """
        function pw(A)
            v = rand(size(A, 1))
            for it in 1:5000
                v = normalize(A * v)
            end
        end
        pw(rand(2000, 2000))
        """,
        "GC009",
    ),
    "column copied into a column": Case(
        """
        function main(X, B, ids)
            for t in 1:10000, (k, j) in enumerate(ids)
                B[:, k] = X[:, j]
            end
        end
        main(rand(784, 60000), zeros(784, 64), deserialize("i.jls"))
        """,
        "GC008",
    ),
    "weights of each layer": Case(
        """
        using Flux
        function main(l)
            m = Chain(Dense(500=>500), Dense(500=>1))
            for (x, y) in l
                g = gradient(m -> Flux.mse(m(x), y), m)[1]
                for (layer, d) in zip(m.layers, g.layers)
                    layer.weight .-= 0.01 * d.weight
                end
            end
        end
        main(Flux.DataLoader(deserialize("d.jls")))
        """,
        "GC009",
    ),
    "buffer of a helper with nested loops": Case(
        """
        function score(M, seq)
            a = zeros(size(M, 1))
            for s in seq, j in axes(M, 2), i in axes(M, 1)
                a[j] += M[i, j] * s
            end
            sum(a)
        end
        M = deserialize("m.jls")
        [score(M, s) for s in deserialize("reads.jls")]
        """,
        "GC001",
    ),
    "column that is reduced whole": Case(
        """
        function main(P, ids)
            [argmax(P[:, i]) for i in ids]
        end
        main(deserialize("x.jls"), deserialize("i.jls"))
        """,
        "GC008",
    ),
    "columns that a helper indexes": Case(
        """
        function d(a, b)
            s = 0.0
            for k in eachindex(a); s += a[k] * b[k]; end
            s
        end
        function main(P, es)
            [d(P[:, e.src], P[:, e.dst]) for e in es]
        end
        main(deserialize("x.jls"), deserialize("i.jls"))
        """,
        "GC008",
    ),
    "loop in a profiler range": Case(
        """
        using NVTX
        function main()
            w = zeros(10000)
            NVTX.@range "train" for i in 1:10000
                w = w - 0.1 * rand(10000)
            end
        end
        main()
        """,
        "GC009",
    ),
    "field that an accessor resets": Case(
        """
        using Accessors
        function main()
            s = (; h = Float64[])
            for i in 1:10000
                @reset s.h = vcat(s.h, i)
            end
        end
        main()
        """,
        "GC004",
    ),
    "frame beside a forward pass": Case(
        """
        using ReinforcementLearning
        function main(env, q)
            for ep in 1:500
                reset!(env)
                while !is_terminated(env)
                    s = zeros(Float32, 84, 84, 4)
                    s .= state(env)
                    act!(env, argmax(q(s)))
                end
            end
        end
        main(CartPoleEnv(), deserialize("q.jls"))
        """,
        "GC001",
    ),
    "simulation that nothing calls": Case(
        """
        function simulate(u, nsteps)
            for t in 1:nsteps
                du = zeros(size(u))
                for i in 2:length(u)-1
                    du[i] = u[i-1] - u[i+1]
                end
                u .+= du
            end
        end
        """,
        "GC001",
    ),
}
CLEAN = {
    "each item is extended once": Case(
        """
        function main(rows)
            for i in eachindex(rows)
                rows[i] = vcat(rows[i], 1.0)
            end
        end
        main(deserialize("r.jls"))
        """,
    ),
    "items of a collection": Case(
        """
        function main(xs, w)
            m = xs[1]; s = zero(eltype(xs))
            for x in xs
                m = m + 0.1 * (x - m)
                s = s + abs(x)
            end
            m
        end
        main(deserialize("r.jls"), 1)
        """,
    ),
    "number from a file": Case(
        """
        function main(c)
            z = c
            for i in 1:10000
                z = z * 0.5 + c
                abs(z) > 2 && break
            end
        end
        main(deserialize("r.jls").c)
        """,
    ),
    "name that a closure reuses": Case(
        """
        f(x) = sum(x)
        function main(c)
            x = c.x0
            for t in 1:10000
                x = x + 0.1 * c.g
            end
            map(x -> length(x), c.names)
        end
        main(deserialize("a.jls"))
        """,
    ),
    "fields named like those of a layer": Case(
        """
        using Flux
        function main(es)
            for e in es
                e.weight = e.weight * 0.9
                e.bias += 0.1 * e.weight
            end
        end
        main(deserialize("edges.jls"))
        """,
    ),
    "gradients of a number and an array": Case(
        """
        using Zygote
        function main()
            a = 1.0; w = zeros(100)
            for t in 1:10000
                ga, gw = gradient((a, w) -> a * sum(w), a, w)
                a -= 0.1 * ga
                w .-= 0.1 .* gw
                w[1] -= 0.1 * gw[1]
            end
        end
        main()
        """,
    ),
    "two buffers that swap": Case(
        """
        function main(A)
            v = rand(2000); w = similar(v)
            for t in 1:5000
                mul!(w, A, v); w ./= norm(w)
                v, w = w, v
            end
            for t in 1:5000
                mul!(w, A, v)
                tmp = v; v = w; w = tmp
            end
        end
        main(rand(2000, 2000))
        """,
    ),
    "handed-on values that are kept": Case(
        """
        function main(A)
            v = rand(2000); path = [v]
            for t in 1:5000
                next = A * v
                push!(path, next)
                v = next
            end
            w = zeros(10); out = Vector{Vector{Float64}}(undef, 5000)
            for t in 1:5000
                n = w + rand(10); w = n; out[t] = w
            end
        end
        main(rand(2000, 2000))
        """,
    ),
    "rebuilt structs that are kept": Case(
        """
        struct S; w::Vector{Float64}; end
        function main()
            s = S(zeros(100)); all = S[]
            for t in 1:5000
                s = S(s.w + rand(100)); push!(all, s)
            end
        end
        main()
        """,
    ),
    "index that is added to": Case(
        """
        function main(A, I, D)
            for i in 1:100000
                I = I + D[i]
                A[I[1], I[2]] += 1
            end
        end
        main(zeros(10, 10), CartesianIndex(1, 1), deserialize("d.jls"))
        """,
    ),
    "fmap in place": Case(
        """
        using Flux, Functors
        function main(m, ema)
            for (x, y) in Flux.DataLoader(deserialize("d.jls"))
                fmap(ema, m) do e, p
                    e isa AbstractArray && (e .= 0.99f0 .* e .+ 0.01f0 .* p)
                    e
                end
                ema = fmap((e, p) -> (@. e = 0.99f0 * e + 0.01f0 * p), ema, m)
            end
        end
        m = Dense(500=>500); main(m, deepcopy(m))
        """,
    ),
    "states that are kept": Case(
        """
        function fwd(W, U, xs)
            h = zeros(500); hs = Vector{Float64}[]
            for x in eachcol(xs)
                h = tanh.(W * h + U * x)
                push!(hs, h)
            end
            hs
        end
        fwd(rand(500, 500), rand(500, 10), rand(10, 1000))
        """,
    ),
    "another matrix on each pass": Case(
        """
        function fwd(Ws, x)
            for W in Ws
                x = tanh.(W * x)
            end
            x
        end
        fwd(deserialize("ws.jls"), rand(100))
        """,
    ),
    "value beside its gradient": Case(
        """
        using Flux
        function main(m, opt, loader)
            total = 0
            for (x, y) in loader
                l, g = Flux.withgradient(m -> Flux.mse(m(x), y), m)
                total += l * size(x, 2)
                Flux.update!(opt, m, g[1])
            end
        end
        m = Dense(3=>3); main(m, Flux.setup(Adam(), m), Flux.DataLoader(deserialize("d.jls")))
        """,
    ),
    "fused update on a GPU": Case(
        """
        using Flux, CUDA
        function main()
            model = Chain(Dense(784=>512), Dense(512=>10)) |> gpu
            ps = Flux.params(model)
            for (x, y) in Flux.DataLoader(deserialize("d.jls"); batchsize=32)
                gs = gradient(() -> Flux.mse(model(x), y), ps)
                for p in ps
                    p .-= 0.01f0 .* gs[p]
                end
            end
        end
        main()
        """,
    ),
    "batches of a permutation": Case(
        """
        function main(X, y, w)
            g = similar(w)
            for epoch in 1:100, idx in Iterators.partition(randperm(size(X, 2)), 64)
                xb = X[:, idx]
                r = xb' * w .- y[idx]
                mul!(g, xb, r)
                w .-= 0.1 .* g
            end
        end
        main(deserialize("x.jls"), deserialize("y.jls"), zeros(100))
        """,
    ),
    "unknown indices that feed a product": Case(
        """
        function main(X, y, w, batches)
            for epoch in 1:100, idx in batches
                r = X[:, idx]' * w
                println(sum(X[:, idx]' * y[idx]))
            end
        end
        main(deserialize("x.jls"), deserialize("y.jls"), zeros(100), deserialize("b.jls"))
        """,
    ),
}


@pytest.mark.parametrize("name", FAULTY)
def test_fault_is_reported(name):
    assert FAULTY[name].code in FAULTY[name].codes()


@pytest.mark.parametrize("name", CLEAN)
def test_harmless_code_is_quiet(name):
    assert CLEAN[name].codes() == set()


def test_single_precision_constructor_has_four_bytes_an_element():
    (finding,) = Case("for i in 1:500\n sum(Flux.zeros32(1000, 300))\nend").findings()
    assert finding.evidence.demand == 1000 * 300 * 4


@pytest.mark.parametrize(("prefix", "codes"), [("", {"GC008"}), ("@view ", set())])
def test_a_slice_that_is_drawn_from_is_only_read(prefix, codes):
    text = f"""
        function walk(targets::Vector{{Int}}, starts::Vector{{Int}}, u::Int)
            for hop in 1:100_000
                u = rand({prefix}targets[starts[u]:starts[u+1]-1])
            end
        end
        walk(deserialize("t.jls"), deserialize("s.jls"), 1)
        """
    assert Case(text).codes() == codes


@pytest.mark.parametrize(("rows", "codes"), [(5_000_000, {"MEM003"}), (20, set())])
def test_a_table_that_workers_go_through_for_millions_of_rows_is_bulk_data(rows, codes):
    text = f"""
        using Distributed
        addprocs(8)
        @everywhere const T = CSV.read("ratings.csv", DataFrame)
        @everywhere function total(column, k)
            s = 0.0
            for n in 1:{rows}
                s += k * column[n]
            end
            s
        end
        pmap(k -> total(T.rating, k), 1:400)
        """
    assert Case(text).codes() == codes


@pytest.mark.parametrize("clause", ["T", "{T<:Real}", "{T, N}"])
def test_a_type_variable_is_no_dimension(clause):
    text = f"""
        function smooth!(h::Vector{{T}}, y::Vector{{T}}) where {clause}
            m = Vector{{T}}(undef, length(y))
            for t in eachindex(y)
                m[t] = y[t] + h[t]
            end
            h .= m
        end
        function chain(y::Vector{{T}}) where {clause}
            h = zeros(T, length(y))
            for draw in 1:20_000
                smooth!(h, y)
            end
        end
        chain(vec(deserialize("y.jls")))
        """
    assert Case(text).codes() == {"GC001"}


@pytest.mark.parametrize(
    ("start", "codes"), [("[0.0, 0.0, 0.0]", {"GC009"}), ("(0.0, 0.0, 0.0)", set())]
)
def test_a_broadcast_over_tuples_gives_a_tuple(start, codes):
    text = f"""
        function track(rate)
            pos, vel = {start}, {start}
            for step in 1:100_000
                pos = pos .+ rate .* vel
                gap = 1 .- pos
                pos = pos .+ rate .* gap
            end
            pos
        end
        track(0.1)
        """
    assert Case(text).codes() == codes


@pytest.mark.parametrize(
    ("use", "codes"),
    [
        ("total += dot(normal, [xs[i], ys[i]])", {"GC001"}),
        ("total += dot(normal, (xs[i], ys[i]))", set()),
        ("x, y = Float64(xs[i]), Float64(ys[i]); total += det([x y; y x])", {"GC001"}),
        ("x, y = Float64(xs[i]), Float64(ys[i]); push!(kept, [x y; y x])", set()),
        ("push!(kept, [xs[i], ys[i]])", set()),
        ("total += unread([xs[i], ys[i]])", set()),
    ],
)
def test_a_vector_literal_for_each_sample(use, codes):
    text = f"""
        function main(xs, ys, normal)
            total, kept = 0.0, []
            for trial in 1:2000, i in eachindex(xs)
                {use}
            end
        end
        main(deserialize("x.jls"), deserialize("y.jls"), rand(2))
        """
    assert Case(text).codes() == codes


@pytest.mark.parametrize(("macro", "codes"), [("Threads.@threads ", {"GC008"}), ("", set())])
def test_a_batch_that_is_copied_for_an_inner_loop_matters_between_threads(macro, codes):
    text = f"""
        best(s) = maximum(i -> s[i], eachindex(s))
        function main(scores::Vector{{Float32}}, offsets::Vector{{Int}})
            {macro}for q in 1:length(offsets)-1
                batch = offsets[q]+1:offsets[q+1]
                println(best(scores[batch]))
            end
        end
        main(deserialize("s.jls"), deserialize("o.jls"))
        """
    assert Case(text).codes() == codes
