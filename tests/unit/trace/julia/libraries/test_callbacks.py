"""The project's functions, as solvers, loaders and broadcasts call them."""

import pytest
from unit.trace.julia.julia_pairs import Case

FAULTY = {
    "callback in Optim's options": Case(
        """
        using Optim
        hist = Float64[]
        function cb(s)
            global hist = vcat(hist, s.value)
            false
        end
        optimize(sum, zeros(100), LBFGS(), Optim.Options(callback = cb, iterations = 10_000))
        """,
        "GC004",
    ),
    "gradient function": Case(
        """
        using Optim
        const X = randn(50_000, 200)
        function g!(G, w)
            r = zeros(size(X, 1))
            mul!(r, X, w)
            mul!(G, X', r)
        end
        optimize(w -> sum(abs2, w), g!, zeros(200), LBFGS())
        """,
        "GC001",
    ),
    "callback of solve": Case(
        """
        using Optimization, OptimizationOptimisers, Zygote
        callback = function (state, l)
            GC.gc()
            return false
        end
        f = OptimizationFunction((x, p) -> sum(abs2, x), Optimization.AutoZygote())
        solve(OptimizationProblem(f, zeros(10)), Adam(0.01); callback = callback, maxiters = 5000)
        """,
        "GC003",
    ),
    "output of an ensemble": Case(
        """
        using OrdinaryDiffEq
        function out(sol, i)
            GC.gc()
            (sol[end], false)
        end
        p = EnsembleProblem(ODEProblem((u,p,t) -> -u, 1.0, (0.0, 1.0)); output_func = out)
        solve(p, Tsit5(), EnsembleThreads(); trajectories = 10_000)
        """,
        "GC003",
    ),
    "threaded ensemble": Case(
        """
        using OrdinaryDiffEq
        const A = rand(2000, 2000)
        f!(du, u, p, t) = mul!(du, A, u)
        p = EnsembleProblem(ODEProblem(f!, rand(2000, 200), (0.0, 1.0)))
        solve(p, Tsit5(), EnsembleThreads(); trajectories = 10_000)
        """,
        "CPU002",
        launch="julia -t 16 main.jl",
    ),
    "callback under @epochs": Case(
        """
        using Flux
        m = Dense(100=>100); data = Flux.DataLoader(deserialize("d.jls"))
        Flux.@epochs 10 Flux.train!(loss, Flux.params(m), data, ADAM(); cb = () -> GC.gc())
        """,
        "GC003",
    ),
    "loop of an animation": Case(
        """
        using Plots
        function main()
            u = rand(500, 500)
            @gif for t in 1:5000
                u = u + 0.1 * u
                heatmap(u)
            end every 100
        end
        main()
        """,
        "GC009",
    ),
    "getobs of a data set": Case(
        """
        using MLUtils
        struct DS; files; end
        MLUtils.numobs(d::DS) = length(d.files)
        function MLUtils.getobs(d::DS, i)
            x = deserialize(d.files[i]); GC.gc(); x
        end
        for e in 1:10, b in DataLoader(DS(readdir("d")); batchsize = 32)
            println(b)
        end
        """,
        "GC003",
    ),
    "function mapped over a data set": Case(
        """
        using MLUtils
        function aug(x)
            buf = zeros(Float32, 512, 512, 3)
            buf[1:256, 1:256, :] .= x
            sum(buf; dims = 3)
        end
        for e in 1:10, b in DataLoader(mapobs(aug, deserialize("d.jls")); batchsize = 32)
            println(b)
        end
        """,
        "GC001",
    ),
    "list of callbacks": Case(
        """
        struct Trainer; callbacks::Vector{Function}; end
        function fit(t, n)
            for s in 1:n
                for cb in t.callbacks
                    cb(s)
                end
            end
        end
        fit(Trainer([s -> println(s), s -> GC.gc()]), 10_000)
        """,
        "GC003",
    ),
    "function broadcast over a population": Case(
        """
        function score(p, X)
            tmp = zeros(size(X, 1))
            mul!(tmp, X, p)
            sum(tmp)
        end
        X = rand(100000, 100); pop = [rand(100) for _ in 1:500]
        for g in 1:1000
            fit = score.(pop, Ref(X))
        end
        """,
        "GC001",
    ),
    "file read by an objective": Case(
        """
        using Optim, CSV, DataFrames
        function loss(w)
            df = CSV.read("obs.csv", DataFrame)
            sum(abs2, df.y .- w[1] .* df.x)
        end
        optimize(loss, zeros(2))
        """,
        "GC002",
    ),
    "training table read on every epoch": Case(
        """
        using Flux, CSV, DataFrames
        function main(m, opt)
            for epoch in 1:50
                df = CSV.read("train.csv", DataFrame)
                for b in Flux.DataLoader(Matrix(df)'; batchsize = 32)
                    Flux.update!(opt, m, gradient(m -> sum(m(b)), m)[1])
                end
            end
        end
        m = Dense(3=>3); main(m, Flux.setup(Adam(), m))
        """,
        "GC002",
    ),
    "lines parsed on every epoch": Case(
        """
        using Flux, JSON3
        function main(m, opt)
            for epoch in 1:50, l in eachline("train.jsonl")
                b = JSON3.read(l)
                Flux.update!(opt, m, gradient(m -> sum(m(b)), m)[1])
            end
        end
        m = Dense(3=>3); main(m, Flux.setup(Adam(), m))
        """,
        "GC002",
    ),
    "epochs that nothing calls": Case(
        """
        using Flux, JLD2
        function train!(model, opt, files; epochs = 30)
            for e in 1:epochs, f in files
                x, y = load(f, "x", "y")
                Flux.update!(opt, model, gradient(m -> Flux.mse(m(x), y), model)[1])
            end
        end
        """,
        "GC002",
    ),
    "collection for each group": Case(
        """
        using DataFrames, CSV
        df = CSV.read("a.csv", DataFrame)
        combine(groupby(df, :user)) do g
            GC.gc()
            (; s = sum(g.x))
        end
        """,
        "GC003",
    ),
    "step of an agent": Case(
        """
        using Agents
        function agent_step!(a, model)
            w = zeros(model.n); w[a.id] = 1; a.x = sum(w)
        end
        model = StandardABM(A, GridSpace((100, 100)); agent_step!)
        run!(model, 1000)
        """,
        "GC001",
    ),
    "file read until convergence": Case(
        """
        function main()
            while !converged()
                d = deserialize("corpus.jls"); update(d)
            end
        end
        main()
        """,
        "GC002",
    ),
    "file swept on every epoch": Case(
        """
        function main()
            for epoch in 1:40
                trees = deserialize("trees.jls")
                for t in trees
                    update!(t)
                end
            end
        end
        main()
        """,
        "GC002",
    ),
    "file read by every task": Case(
        """
        @everywhere function f(l)
            d = deserialize("corpus.jls")
            sum(x -> length(x) * l, d)
        end
        pmap(f, 1:5000)
        """,
        "GC002",
        launch="julia -p 8 main.jl",
    ),
    "table parsed on every pass": Case(
        """
        using DelimitedFiles
        for a in 1:1000
            d = readdlm("x.csv", ','); length(d)
        end
        """,
        "GC002",
    ),
    "collection in many short tasks": Case(
        """
        using Distributed
        addprocs(8)
        @everywhere function f(i)
            r = sum(rand(100))
            GC.gc()
            r
        end
        pmap(f, 1:200_000)
        """,
        "GC003",
    ),
}
CLEAN = {
    "right-hand side that returns its result": Case(
        """
        using OrdinaryDiffEq
        f(u, p, t) = p.A * u - 0.1 * u
        solve(ODEProblem(f, rand(30), (0.0, 1.0), (; A = rand(30, 30))), Tsit5())
        """,
    ),
    "collection in long tasks of unknown number": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere function f(p)
            X = deserialize(p)
            GC.gc()
            svd(X' * X).S
        end
        pmap(f, readdir("d"; join = true))
        """,
    ),
    "problems of an ensemble": Case(
        """
        using OrdinaryDiffEq
        function f!(du, u, p, t)
            du[1] = u[2]; du[2] = -u[1]
        end
        prob = ODEProblem(f!, [1.0, 0.0], (0.0, 1.0))
        pf(prob, i, r) = remake(prob; u0 = [rand(), 0.0], p = copy(prob.u0))
        ensemble = EnsembleProblem(prob; prob_func = pf)
        solve(ensemble, Tsit5(), EnsembleThreads(); trajectories = 10000)
        """,
        launch="julia -t 16 main.jl",
    ),
    "callback that seldom collects": Case(
        """
        using Optim
        function cb(s)
            s.iteration % 500 == 0 && GC.gc()
            false
        end
        optimize(sum, zeros(10), Optim.Options(callback = cb))
        """,
    ),
    "files that change": Case(
        """
        function main()
            n = 0
            for a in 1:1000
                n += 1
                d = deserialize("part$n.jls")
            end
            q = readdir("d")
            while !isempty(q)
                d = deserialize(pop!(q))
            end
            open("stream.jls") do io
                for k in 1:10000; deserialize(io); end
            end
            for k in 1:1000
                run(`sim --out out.csv`); deserialize("out.jls")
            end
        end
        main()
        """,
    ),
    "file that a later line writes": Case(
        """
        using CSV, DataFrames
        for k in 1:1000
            d = CSV.read("results.csv", DataFrame)
            CSV.write("results.csv", d)
        end
        """,
    ),
    "settings read on every pass": Case(
        """
        using JSON
        for a in 1:1000
            d = JSON.parsefile("config.json"); length(d)
        end
        """,
    ),
    "file that is polled": Case(
        """
        while true
            d = deserialize("queue.jls"); sleep(10)
        end
        """,
    ),
    "read that is tried again": Case(
        """
        function get()
            while true
                try
                    return deserialize("trees.jls")
                catch
                end
            end
        end
        get()
        function g2(n)
            for attempt in 1:n
                d = deserialize("trees.jls")
                valid(d) && return d
            end
        end
        g2(parse(Int, ARGS[1]))
        """,
    ),
    "one read for each training": Case(
        """
        using Flux
        function trial(seed)
            X = deserialize("x.jls"); m = Dense(3=>3); o = Flux.setup(Adam(), m)
            for e in 1:100, b in Flux.DataLoader(X)
                Flux.update!(o, m, gradient(m -> sum(m(b)), m)[1])
            end
        end
        foreach(trial, 1:5)
        """,
    ),
    "lines that are read once": Case(
        """
        using JSON3
        for l in eachline("events.jsonl")
            JSON3.read(l)
        end
        for f in readdir("d"), l in eachline(f)
            JSON3.read(l)
        end
        while true
            for l in eachline(stdin); JSON3.read(l); end
        end
        """,
    ),
    "file cached in a Ref": Case(
        """
        const C = Ref{Any}(nothing)
        function table()
            if isnothing(C[])
                C[] = deserialize("trees.jls")
            end
            C[]
        end
        const R = Ref{Vector{Int}}()
        t2() = isassigned(R) ? R[] : (R[] = deserialize("a.jls"))
        for i in 1:10000
            table()[i]; t2()
        end
        """,
    ),
    "samples that a data set returns": Case(
        """
        using MLUtils, Flux
        struct DS; files; end
        Base.length(d::DS) = length(d.files)
        function Base.getindex(d::DS, i::Int)
            x = deserialize(d.files[i])
            out = zeros(Float32, 224, 224); out[1:10, 1:10] .= x
            out
        end
        function Base.getindex(d::DS, is::AbstractVector)
            out = zeros(Float32, 224, 224, length(is))
            for (k, i) in enumerate(is); out[:, :, k] .= deserialize(d.files[i]); end
            out
        end
        m = Dense(3=>3)
        for e in 1:100, b in DataLoader(DS(readdir("d")); batchsize = 32)
            gradient(m -> sum(m(b)), m)
        end
        """,
    ),
    "collection after each training": Case(
        """
        @everywhere using Flux
        @everywhere function trial(s)
            m = Dense(100=>100); o = Flux.setup(Adam(), m)
            for e in 1:10; Flux.train!(loss, m, data(), o); end
            GC.gc()
        end
        pmap(trial, 1:2000)
        """,
        launch="julia -p 8 main.jl",
    ),
    "file that the loop writes": Case(
        """
        function main()
            for e in 1:200
                serialize("ck.jls", rand(3))
                m = deserialize("ck.jls")
            end
        end
        main()
        """,
    ),
}


@pytest.mark.parametrize("name", FAULTY)
def test_fault_is_reported(name):
    assert FAULTY[name].code in FAULTY[name].codes()


@pytest.mark.parametrize("name", CLEAN)
def test_harmless_code_is_quiet(name):
    assert CLEAN[name].codes() == set()


SWEEP = """
    function sweep(X; passes = 5000)
        for j in 1:passes
            sqrt(sum(X[:, j]))
        end
    end
"""


@pytest.mark.parametrize(
    "call",
    [
        "X = rand(900, 5000)\n@btime sweep($X)",
        "@benchmark sweep(X) setup=(X = rand(900, 5000)) evals=1",
        'report(io; n = 900) = sweep(rand(n, 5000))\nopen(report, "out.txt", "w")',
    ],
)
def test_a_function_is_reached_through_benchmarks_and_open(call):
    (finding,) = Case(SWEEP + call).findings()
    assert (finding.code, finding.evidence.demand) == ("GC008", 900 * 8)


def test_a_closure_over_implicit_parameters_is_run():
    text = """
        using Flux
        function loss(x)
            GC.gc()
            sum(x)
        end
        for step in 1:5000
            gradient(() -> loss(step), parameters)
        end
        """
    assert Case(text).codes() == {"GC003"}


@pytest.mark.parametrize(("last", "codes"), [("", {"GC002"}), ('@save "s.jld2" state', set())])
def test_a_file_that_a_macro_saves_has_changed(last, codes):
    text = f"""
        for step in 1:5000
            state = load("s.jld2")
            {last}
        end
        """
    assert Case(text).codes() == codes
