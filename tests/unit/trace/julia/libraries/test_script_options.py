"""Options that a script parses itself, its child programs, its locks and its workers' data."""

import pytest
from unit.trace.julia.julia_pairs import Case

FAULTY = {
    "flag found by position": Case(
        """
        function opt(name, default)
            i = findfirst(==(name), ARGS)
            i === nothing ? default : parse(Int, ARGS[i + 1])
        end
        BLAS.set_num_threads(opt("--blas", 1))
        Threads.@threads for i in 1:1000
            svd(rand(1000, 1000))
        end
        """,
        "CPU002",
        launch="julia -t 16 main.jl --blas 16",
    ),
    "flag with an attached value": Case(
        """
        using Distributed
        function options(args)
            n = 4
            for a in args
                if startswith(a, "--workers=")
                    n = parse(Int, split(a, "=")[2])
                end
            end
            n
        end
        addprocs(options(ARGS))
        pmap(sqrt, 1:1000)
        """,
        "MEM007",
        launch="julia main.jl --workers=48",
    ),
    "flags read by a while loop": Case(
        """
        using Distributed
        function options(args)
            o = Dict("workers" => 4, "seed" => 1)
            i = 1
            while i <= length(args)
                if args[i] == "--workers"
                    o["workers"] = parse(Int, args[i+1]); i += 2
                else
                    i += 1
                end
            end
            o
        end
        addprocs(options(ARGS)["workers"])
        pmap(sqrt, 1:1000)
        """,
        "MEM007",
        launch="julia main.jl --seed 3 --workers 48",
    ),
    "table that every worker searches": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere using CSV, DataFrames
        @everywhere const DF = CSV.read("data/transactions.csv", DataFrame)
        @everywhere score(c) = sum(DF.amount[DF.customer .== c])
        pmap(score, 1:1000)
        """,
        "MEM003",
    ),
    "matrix that every worker multiplies": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere using JLD2
        @everywhere const X = load("data/features.jld2", "X")
        @everywhere score(l) = sum((X' * X + l * I) \\ ones(size(X, 2)))
        pmap(score, 1:1000)
        """,
        "MEM003",
    ),
    "matrix in a closure": Case(
        """
        using Distributed
        addprocs(16)
        function main()
            X = deserialize("data/features.jls")
            pmap(1:1000) do j
                sum(view(X, :, j))
            end
        end
        main()
        """,
        "MEM004",
    ),
    "columns that every task sweeps": Case(
        """
        using Distributed
        addprocs(8)
        @everywhere const T = deserialize("events.jls")
        @everywhere f(cut) = count(i -> T.energy[i] > cut, eachindex(T.energy))
        pmap(f, 1:100)
        """,
        "MEM003",
    ),
    "documents that every task visits": Case(
        """
        using Distributed
        addprocs(8)
        @everywhere const DOCS = deserialize("real_estate.jls")
        @everywhere f(word) = sum(count(word, d) for d in DOCS)
        pmap(f, ["a", "b"])
        """,
        "MEM003",
    ),
    "column that every task scales": Case(
        """
        using Distributed
        addprocs(8)
        @everywhere const D = deserialize("returns.jls")
        @everywhere f(c) = mean(D.x .* c)
        pmap(f, 1:100)
        """,
        "MEM003",
    ),
    "file named as a data set": Case(
        """
        using Distributed
        addprocs(8)
        @everywhere const D = deserialize("data/train_dataset.jls")
        @everywhere f(c) = Foo.evaluate(D, c)
        pmap(f, 1:100)
        """,
        "MEM003",
    ),
    "load under @eval": Case(
        """
        using Distributed
        function main()
            addprocs(16)
            @eval @everywhere X = read!("x.bin", Matrix{Float32}(undef, 20000, 50000))
        end
        main()
        """,
        "MEM003",
    ),
    "work outside the lock": Case(
        """
        const L = ReentrantLock()
        A = rand(2000, 2000); out = []
        Threads.@threads for i in 1:1000
            lock(L); push!(out, i); unlock(L)
            s = svd(A)
            lock(() -> push!(out, s), L)
        end
        """,
        "CPU002",
        launch="julia -t 16 main.jl",
    ),
    "pool of most of the workers": Case(
        """
        using Distributed
        addprocs(16; exeflags = "-t 8")
        @everywhere function f(s)
            x = zeros(10^6)
            Threads.@threads for i in 1:10^6
                x[i] = sin(i)
            end
        end
        pmap(f, WorkerPool(workers()[1:12]), 1:100)
        """,
        "CPU003",
    ),
    "matrix kept in a Ref": Case(
        """
        @everywhere begin
            const DATA = Ref{Matrix{Float32}}()
            function init(p)
                DATA[] = deserialize(p)
                nothing
            end
            f(i) = sum(view(DATA[], :, i))
        end
        @sync for w in workers()
            @async remotecall_wait(init, w, "train.jls")
        end
        pmap(f, 1:100)
        """,
        "MEM003",
        launch="julia -p 16 main.jl",
    ),
    "whole array of an HDF5 file": Case(
        """
        using MPI, HDF5
        MPI.Init()
        r = MPI.Comm_rank(MPI.COMM_WORLD)
        X = h5open("train.h5", "r") do f
            read(f["X"])
        end
        mine = X[:, r+1:16:end]
        """,
        "MEM003",
        launch="mpiexec -n 16 julia main.jl",
    ),
    "array in each pushed task": Case(
        """
        @everywhere f(j) = sum(j.X) * j.s
        function main()
            X = rand(Float32, 20_000, 50_000)
            jobs = []
            for s in 1:100
                push!(jobs, (; X, s))
            end
            pmap(f, jobs)
        end
        main()
        """,
        "MEM004",
        launch="julia -p 16 main.jl",
    ),
    "array in each message": Case(
        """
        function main()
            X = rand(Float32, 20_000, 50_000)
            jobs = RemoteChannel(() -> Channel(32))
            for s in 1:100
                put!(jobs, (X, s))
            end
        end
        main()
        """,
        "MEM004",
        launch="julia -p 16 main.jl",
    ),
    "forward pass in threads": Case(
        """
        using Lux
        model = Chain(Dense(512 => 512, relu), Dense(512 => 1))
        ps, st = Lux.setup(Random.default_rng(), model)
        Threads.@threads for s in 1:6400
            y, _ = Lux.apply(model, rand(Float32, 512, 1024), ps, st)
        end
        """,
        "CPU002",
        launch="julia -t 16 main.jl",
    ),
    "exponential of a matrix": Case(
        """
        H = rand(1000, 1000); out = zeros(1000)
        Threads.@threads for i in 1:1000
            out[i] = tr(exp(H))
        end
        """,
        "CPU002",
        launch="julia -t 16 main.jl",
    ),
    "threads that drain a channel": Case(
        """
        ch = Channel{Int}(100)
        Threads.foreach(ch) do i
            eigen(rand(1000, 1000))
        end
        """,
        "CPU002",
        launch="julia -t 16 main.jl",
    ),
    "decomposition fitted in threads": Case(
        """
        using MultivariateStats
        X = deserialize("d.jls")
        Threads.@threads for d in 1:100
            fit(PCA, X; maxoutdim = d)
        end
        """,
        "CPU002",
        launch="julia -t 16 main.jl",
    ),
}
CLEAN = {
    "product in a lock's function": Case(
        """
        const L = ReentrantLock()
        A = rand(2000, 2000); C = zeros(2000, 2000)
        Threads.@threads for i in 1:1000
            lock(L) do
                mul!(C, A, A)
            end
        end
        """,
        launch="julia -t 16 main.jl",
    ),
    "product while a lock is held": Case(
        """
        const L = ReentrantLock()
        A = rand(2000, 2000); C = zeros(2000, 2000)
        Threads.@threads for i in 1:1000
            lock(L)
            try
                mul!(C, A, A)
            finally
                unlock(L)
            end
            @lock L mul!(C, A, A)
        end
        """,
        launch="julia -t 16 main.jl",
    ),
    "pool of two of the workers": Case(
        """
        using Distributed
        addprocs(16; exeflags = "-t 8")
        @everywhere function f(s)
            x = zeros(10^6)
            Threads.@threads for i in 1:10^6
                x[i] = sin(i)
            end
            sum(x)
        end
        pmap(f, WorkerPool(workers()[1:2]), 1:100)
        """,
    ),
    "settings on every worker": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere using JLD2
        @everywhere const P = load("params.jld2")
        @everywhere score(l) = P["a"] * l
        pmap(score, 1:1000)
        """,
    ),
    "lookup table on every worker": Case(
        """
        using Distributed
        addprocs(8)
        @everywhere const BINS = deserialize("bins.jls")
        @everywhere f(x) = count(b -> b < x, BINS)
        pmap(f, 1:100)
        """,
    ),
    "narrow matrices": Case(
        """
        Threads.@threads for i in 1:1000
            cov(rand(100, 3)); exp(rand(3, 3))
        end
        """,
        launch="julia -t 16 main.jl",
    ),
    "single values of a data file": Case(
        """
        using MPI, HDF5, JLD2
        MPI.Init()
        n = h5read("train.h5", "nrows")
        k = load("train.jld2", "nclasses")
        """,
        launch="mpiexec -n 16 julia main.jl",
    ),
    "mapped data sets": Case(
        """
        @everywhere using Mmap, Arrow
        @everywhere const T = Arrow.Table("train.arrow")
        @everywhere const X = Mmap.mmap(open("train.bin"), Matrix{Float32}, (100, 10^7))
        @everywhere f(c) = sum(T.x .* c) + sum(X' * X)
        pmap(f, 1:1000)
        """,
        launch="julia -p 16 main.jl",
    ),
    "shard of each worker": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere const X = deserialize("shard_$(myid()).jls")
        @everywhere f(j) = sum(view(X, :, j))
        pmap(f, 1:1000)
        """,
    ),
    "shared copy of a file": Case(
        """
        using Distributed, SharedArrays
        addprocs(16)
        function main()
            raw = deserialize("features.jls")
            X = SharedArray{Float32}(size(raw)); X .= raw
            pmap(j -> sum(view(X, :, j)), 1:1000)
            Y = SharedArray(raw)
            @distributed (+) for j in 1:1000
                sum(view(Y, :, j))
            end
        end
        main()
        """,
    ),
    "pieces sent to tasks": Case(
        """
        using Distributed
        addprocs(16)
        @everywhere f(b) = sum(b' * b)
        function main()
            X = deserialize("features.jls")
            pmap(f, [X[:, r] for r in Iterators.partition(1:size(X, 2), 1000)])
            pmap(f, eachcol(X))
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


THREADED = "x = zeros(10^6)\nThreads.@threads for i in 1:10^6\n x[i] = sin(i)\nend\n"


@pytest.mark.parametrize(
    ("text", "demand"),
    [
        ("@sync for s in 1:8\n @async run(`julia -t 16 fit.jl $s`)\nend", 8 * 16),
        ("[run(`$(Base.julia_cmd()) -t 12 fit.jl`; wait = false) for s in 1:6]", 6 * 12),
        ("asyncmap(s -> run(`julia -t 16 fit.jl`), 1:100; ntasks = 5)", 5 * 16),
        ('run(addenv(`julia fit.jl`, "JULIA_NUM_THREADS" => "80"))', 80),
        ("for s in 1:8\n run(`julia -t 16 fit.jl $s`)\nend", None),
        ("for s in 1:8\n wait(run(`julia -t 8 fit.jl`; wait = false))\nend", None),
        ("@sync for s in seeds()\n @async run(`julia -t 16 fit.jl $s`)\nend", None),
    ],
)
def test_programs_that_a_script_runs(text, demand):
    findings = Case(text).findings(**{"fit.jl": THREADED})
    assert [finding.evidence.demand for finding in findings] == ([demand] if demand else [])


def test_file_included_from_the_project_folder():
    source = "function go(n)\n a = Int[]\n for i in 1:n; a = [a; i]; end\nend\n"
    findings = Case('include(srcdir("a.jl"))\ngo(1000)').findings(**{"src/a.jl": source})
    assert [finding.demand for finding in findings] == ["1,000 passes copy 500,500 pieces"]


def test_count_of_cores_from_a_library():
    case = Case("using Hwloc, Distributed\naddprocs(num_physical_cores())\npmap(sqrt, 1:999)")
    assert case.codes() == set()
    assert case._replace(launch="taskset -c 0-3 julia main.jl").codes() == {"CPU004"}
