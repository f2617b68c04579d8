"""Faults in workers and threads, on 16 cores with 64 GiB. Each fixed twin is quiet."""

import pytest
import support
from unit.trace.julia.julia_pairs import Pair, script, warnings

SOLVER = """
    using LinearAlgebra
    function solve_all(systems)
        out = zeros(length(systems))
        Threads.@threads for k in eachindex(systems)
            out[k] = logdet(cholesky(systems[k]))
        end
        out
    end
    solve_all(load_systems())
"""
SWEEP = """
    using Distributed
    @everywhere function trial(seed)
        total = zeros(Threads.nthreads())
        Threads.@threads for i in 1:10^7
            total[Threads.threadid()] += sin(seed * i)
        end
        sum(total)
    end
    pmap(trial, 1:500)
"""
PAIRS = {
    "closure over a large local": script(
        """
        using Distributed, SharedArrays
        addprocs(12)
        function main()
            features = rand(Float32, 20_000, 40_000)
            pmap(1:200) do fold
                sum(@view features[:, fold])  #! MEM004
            end
        end
        main()
        """,
        "rand(Float32, 20_000, 40_000)",
        "SharedArray{Float32}(20_000, 40_000)",
    ),
    "array passed with every remote call": script(
        """
        using Distributed
        addprocs(4)
        @everywhere score(table, k) = table[k, k]
        table = rand(5000, 5000)
        pool = default_worker_pool()
        for k in 1:5000
            remotecall_fetch(score, pool, table, k)  #! MEM004
        end
        """,
        "pool, table, k)",
        "pool, table[k:k, k:k], 1)",
    ),
    "array interpolated into @everywhere": script(
        """
        using Distributed
        addprocs(15)
        embedding = zeros(Float32, 512, 4_000_000)
        @everywhere embedding = $embedding  #! MEM004
        """,
        "4_000_000",
        "4_000",
    ),
    "@distributed body over a global": script(
        """
        using Distributed, SharedArrays
        addprocs(14)
        const GRID = Array{Float64}(undef, 1000, 1000, 800)
        total = @sync @distributed (+) for k in 1:800
            GRID[1, 1, k]  #! MEM004
        end
        """,
        "Array{Float64}(undef, 1000",
        "SharedArray{Float64}(1000",
    ),
    "training table read by every worker": Pair(
        {
            "main.jl": """
                using Distributed
                addprocs(parse(Int, get(ENV, "WORKERS", "12")))
                @everywhere include("setup.jl")
                pmap(evaluate, 1:60)
            """,
            "setup.jl": """
                using CSV, DataFrames, DecisionTree
                const TABLE = CSV.read("clicks.csv", DataFrame)  #! MEM003
                evaluate(depth) = build_forest(TABLE.label, Matrix(TABLE), depth)
            """,
        },
        ('CSV.read("clicks.csv", DataFrame)', 'CSV.read("clicks_$(myid()).csv", DataFrame)'),
    ),
    "workers times threads on the command line": Pair(
        {"run.sh": "julia -p 8 -t 8 main.jl  #! CPU003\n", "main.jl": SWEEP},
        ("-t 8", "-t 2"),
    ),
    "workers inherit JULIA_NUM_THREADS": Pair(
        {
            "run.sh": "export JULIA_NUM_THREADS=16  #! CPU003\njulia --procs=4 main.jl\n",
            "main.jl": SWEEP,
        },
        ("THREADS=16", "THREADS=4"),
    ),
    "threads times the default BLAS pool": Pair(
        {"run.sh": "julia -t16 main.jl  #! CPU002\n", "main.jl": SOLVER},
        ("using LinearAlgebra", "using LinearAlgebra; BLAS.set_num_threads(1)"),
    ),
    "BLAS variable set after start-up": Pair(
        {
            "run.sh": "julia --threads 16 main.jl\n",
            "main.jl": '    ENV["OPENBLAS_NUM_THREADS"] = "1"  #! CPU005' + SOLVER,
        },
        ("julia --threads", "OPENBLAS_NUM_THREADS=1 julia --threads"),
    ),
    "workers for the host inside Slurm": Pair(
        {
            "job.sbatch": "#!/bin/bash\n#SBATCH --cpus-per-task=4\nsrun julia main.jl\n",
            "main.jl": """
                using Distributed
                addprocs(Sys.CPU_THREADS)  #! CPU004
                pmap(seed -> sum(sin, 1:seed), 1:10^4)
            """,
        },
        ("Sys.CPU_THREADS", 'parse(Int, ENV["SLURM_CPUS_PER_TASK"])'),
    ),
    "threaded BLAS on workers": script(
        """
        using Distributed
        addprocs(8)
        @everywhere using LinearAlgebra
        @everywhere BLAS.set_num_threads(8)  #! CPU002
        pmap(n -> opnorm(randn(n, n)), 2000:2100)
        """,
        "set_num_threads(8)",
        "set_num_threads(2)",
    ),
    "worker count from ArgParse": Pair(
        {
            "run.sh": "julia main.jl --workers 48  #! CPU003\n",
            "main.jl": """
                using ArgParse, Distributed
                settings = ArgParseSettings()
                @add_arg_table! settings begin
                    "--workers", "-w"
                        arg_type = Int
                        default = 4
                end
                addprocs(parse_args(settings)["workers"]; exeflags = "--heap-size-hint=1G")
                pmap(sqrt, 1:10^5)
            """,
        },
        (" --workers 48", ""),
    ),
}
HARDWARE = support.machine(16)


@pytest.mark.parametrize("name", PAIRS)
def test_the_fault_is_reported_with_its_line(name):
    ((place, code),) = PAIRS[name].marks()
    (finding,) = warnings(PAIRS[name].faulty(), HARDWARE)
    assert finding.code == code
    assert place in {support.where(label.span) for label in (finding.primary, *finding.related)}


@pytest.mark.parametrize("name", PAIRS)
def test_the_fixed_twin_is_quiet(name):
    assert warnings(PAIRS[name].fixed(), HARDWARE) == []
