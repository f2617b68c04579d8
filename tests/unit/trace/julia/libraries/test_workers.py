"""The ways in which people start Julia's threads, workers and ranks, and share data with them."""

import pytest
from unit.trace.julia.julia_pairs import Case

FAULTY = {
    "workers counted from cpu_info": Case(
        """
        using Distributed
        addprocs(2 * length(Sys.cpu_info()); exeflags="--heap-size-hint=1G")
        pmap(sin, 1:10000)
        """,
        "CPU003",
    ),
    "FFTW plan in threads": Case(
        """
        using FFTW
        FFTW.set_num_threads(16)
        x = rand(ComplexF64, 2048, 2048)
        p = plan_fft(x)
        Threads.@threads for i in 1:1000
            p * x
        end
        """,
        "CPU002",
        launch="julia -t 16 main.jl",
    ),
    "Gram matrix of an unknown value": Case(
        """
        function main(Xs, W)
            out = Vector{Any}(undef, length(Xs))
            Threads.@threads for i in eachindex(Xs)
                out[i] = Xs[i]' * Xs[i]
            end
        end
        main(deserialize("a")...)
        """,
        "CPU002",
        launch="julia -t 16 main.jl",
    ),
    "saved model in threads": Case(
        """
        using Flux
        m = deserialize("m.jls")
        Threads.@threads for b in deserialize("a")
            m(b)
        end
        """,
        "CPU002",
        launch="julia -t 16 main.jl",
    ),
    "ThreadPools": Case(
        """
        using ThreadPools
        qmap(svdvals!, deserialize("a"))
        """,
        "CPU002",
        launch="julia -t 16 main.jl",
    ),
    "threads through a dictionary": Case(
        """
        using Distributed
        addprocs(16; env = Dict("JULIA_NUM_THREADS" => "16"))
        pmap(i -> (Threads.@threads for k in 1:1000; sin(k); end), 1:100)
        """,
        "CPU003",
    ),
    "merged settings": Case(
        """
        using Distributed
        cfg = merge((n = 4,), (n = 64,))
        addprocs(cfg.n)
        pmap(sin, 1:1000)
        """,
        "CPU003",
    ),
    "misspelt variable": Case(
        """
        Threads.@threads for i in 1:10^6
            sin(i)
        end
        """,
        "CPU005",
        launch="export JULIA_NUM_THREAD=16\njulia main.jl",
    ),
    "unknown project folder": Case(
        """
        pmap(sin, 1:10000)
        """,
        "MEM007",
        launch="julia --project=$PROJ -p 32 main.jl",
    ),
    "table that workers resample": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere begin
            X, y = deserialize("train.jls")
            function boot(s)
                idx = rand(1:size(X,1), 1000)
                X[idx,:] \\ y[idx]
            end
        end
        pmap(boot, 1:1000)
        """,
        "MEM003",
    ),
    "frame that workers fit": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere begin
            using CSV, DataFrames, XGBoost
            df = DataFrame(CSV.File("train.csv"))
            X = Matrix(df[:, 2:end])
            f(s) = xgboost((X, df.y); nthread = 1)
        end
        pmap(f, 1:1000)
        """,
        "MEM003",
    ),
    "one file in every task": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere function f(s)
            X = read!("x.bin", Array{Float32}(undef, 20000, 50000))
            sum(X) * s
        end
        pmap(f, 1:1000)
        """,
        "MEM003",
    ),
    "size from a reshape": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere const X = reshape(reinterpret(Float32, read("x.bin")), 20000, 50000)
        """,
        "MEM003",
    ),
    "partly applied function": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere struct Dom
            a::Array{Float32,3}
        end
        @everywhere runs(d, i) = d.a[1,1,i]
        function main()
            d = Dom(zeros(Float32, 2000, 1000, 500))
            pmap(Base.Fix1(runs, d), 1:500)
        end
        main()
        """,
        "MEM004",
    ),
}
CLEAN = {
    "MKL with its own variable": Case(
        """
        using MKL
        function main(As)
            Threads.@threads for A in As
                svdvals!(A)
            end
        end
        main(deserialize("a"))
        """,
        launch="MKL_NUM_THREADS=1 julia -t 16 main.jl",
    ),
    "few tasks": Case(
        """
        using OhMyThreads
        BLAS.set_num_threads(8)
        tmap(svdvals!, deserialize("a"); ntasks = 2)
        """,
        launch="julia -t 32 main.jl",
    ),
    "limit through ccall": Case(
        """
        ccall((:openblas_set_num_threads64_, Base.libblas_name), Cvoid, (Int32,), 1)
        Threads.@threads for A in deserialize("a")
            svdvals!(A)
        end
        """,
        launch="julia -t 16 main.jl",
    ),
    "one task at a time": Case(
        """
        for A in deserialize("a")
            t = Threads.@spawn svdvals!(A)
            println(fetch(t))
        end
        """,
        launch="julia -t 16 main.jl",
    ),
    "threads that download": Case(
        """
        using Downloads
        Threads.@threads for u in readlines("u")
            Downloads.download(u)
        end
        """,
        launch="julia -t 128 main.jl",
    ),
    "unknown thread count": Case(
        """
        Threads.@threads for A in deserialize("a")
            svdvals!(A)
        end
        """,
        launch="julia --threads=$NT main.jl",
    ),
    "converted to a shared array": Case(
        """
        using Distributed, SharedArrays
        addprocs(16)
        function main()
            X = convert(SharedArray, rand(30000, 30000))
            pmap(j -> sum(view(X,:,j)), 1:30000)
        end
        main()
        """,
    ),
    "shared array in a field": Case(
        """
        using Distributed, SharedArrays
        addprocs(16)
        @everywhere struct D
            X::SharedMatrix{Float64}
        end
        function main()
            d = D(rand(30000,30000))
            pmap(j -> sum(view(d.X,:,j)), 1:30000)
        end
        main()
        """,
    ),
    "local with a global's name": Case(
        """
        using Distributed
        addprocs(16)
        X = rand(30000,30000)
        pmap(1:100) do j
            local X = rand(10)
            sum(X)
        end
        function g()
            pmap(j -> sum(X for X in 1:j), 1:100)
        end
        g()
        """,
    ),
    "caching pool": Case(
        """
        using Distributed, DecisionTree
        addprocs(8)
        function main()
            X, y = deserialize("d")
            pmap(CachingPool(workers()), 1:500) do s
                build_forest(y, X)
            end
        end
        main()
        """,
    ),
    "weights of unknown size": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere begin
            W = deserialize("weights.jls")
            f(i) = sum(sum(view(W, :, k)) for k in axes(W, 2))
            end
            pmap(f, 1:100)
        """,
    ),
    "first rank only": Case(
        """
        using MPI, DecisionTree
        MPI.Init()
        if MPI.Comm_rank(MPI.COMM_WORLD) == 0
            X, y = deserialize("all.jls")
            build_forest(y, X)
        end
        """,
        launch="OPENBLAS_NUM_THREADS=1 mpirun -np 16 julia main.jl",
    ),
    "shard for each rank": Case(
        """
        using MPI, DecisionTree
        MPI.Init()
        r = MPI.Comm_rank(MPI.COMM_WORLD)
        X, y = deserialize(joinpath("d", "part_" * lpad(r, 3, '0') * ".jls"))
        build_forest(y, X)
        """,
        launch="OPENBLAS_NUM_THREADS=1 mpirun -np 16 julia main.jl",
    ),
    "shard named by a format": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere begin
            using Printf, DecisionTree
            X, y = deserialize(@sprintf("p%03d.jls", myid()))
            f(s) = build_forest(y, X)
        end
        pmap(f, 1:100)
        """,
    ),
    "shard picked from a list": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere begin
            using DecisionTree
            X, y = deserialize(readdir("d"; join=true)[myid()])
            f(s) = build_forest(y, X)
        end
        pmap(f, 1:100)
        """,
    ),
    "flags that grow": Case(
        """
        using Distributed
        f = ["--project"]
        push!(f, "--heap-size-hint=2G")
        addprocs(32; exeflags = f)
        pmap(sin, 1:1000)
        """,
    ),
}


@pytest.mark.parametrize("name", FAULTY)
def test_a_fault_is_reported(name):
    assert FAULTY[name].code in FAULTY[name].codes()


@pytest.mark.parametrize("name", CLEAN)
def test_a_look_alike_is_quiet(name):
    assert CLEAN[name].codes() == set()
