"""The groups, pools and copies that a Julia job starts, on 8 cores with 16 logical CPUs."""

import pytest
import support

from perflint.core.events import Compute, Load
from perflint.core.job import Role, Transfer, walk
from perflint.core.values import Unknown, number_of

THREADED = "Threads.@threads for i in 1:10^6\n  sin(i)\nend\n"
PRODUCT = "using LinearAlgebra\nrand(900, 900) * rand(900, 900)\n"


def job(line, program, others=None):
    files = {"run.sh": f"#!/bin/bash\n{line}\n", "main.jl": program, **(others or {})}
    (traced,) = support.jobs(files, support.machine(8, 16))
    return traced


def groups(traced, role):
    return [above[-1] for above, _ in walk(traced.body) if above and above[-1].role is role]


def events(traced, kind):
    return [e for _, body in walk(traced.body) for e in body.events if isinstance(e, kind)]


def blas_threads(traced):
    return [number_of(event.pool.threads) for event in events(traced, Compute) if event.pool]


@pytest.mark.parametrize(
    ("line", "threads"),
    [
        ("julia main.jl", 1),
        ("julia -t 6 main.jl", 6),
        ("julia -t6 main.jl", 6),
        ("julia -qt6 main.jl", 6),
        ("julia --threads=6,1 main.jl", 6),
        ("julia --threads 6 main.jl", 6),
        ("julia --thr=6 main.jl", 6),
        ("julia -t auto main.jl", 16),
        ("taskset -c 0-3 julia -t auto main.jl", 4),
        ("julia +1.10 --project -O3 --check-bounds no -J sys.so -t 6 -- main.jl", 6),
        ("julia main.jl -t 6", 1),
        ("julia main.jl $(flags)", 1),
        ("JULIA_NUM_THREADS=5 julia main.jl", 5),
        ("JULIA_NUM_THREADS=auto julia main.jl", 16),
        ("JULIA_NUM_THREADS=5 julia -t 3 main.jl", 3),
        ("N=7; julia --threads=$N main.jl", 7),
        ("julia -t 6 -e 'include(\"main.jl\")'", 6),
        ("julia -t 6 -L main.jl", 6),
    ],
)
def test_thread_count(line, threads):
    (group,) = groups(job(line, THREADED), Role.THREADS)
    assert number_of(group.count.value) == threads


@pytest.mark.parametrize("line", ['julia -t "$(pick)" main.jl', "julia $(flags) main.jl"])
def test_an_unread_thread_count_is_unknown_and_not_the_default(line):
    (group,) = groups(job(line, THREADED), Role.THREADS)
    assert isinstance(group.count.value, Unknown)


def test_the_count_is_marked_without_its_flag():
    (group,) = groups(job("julia --threads=12 main.jl", THREADED), Role.THREADS)
    assert support.marked(group.count.value.origin.span) == "12"


def test_a_short_loop_occupies_no_more_threads_than_it_has_passes():
    (group,) = groups(job("julia -t 16 main.jl", THREADED.replace("10^6", "3")), Role.THREADS)
    assert number_of(group.count.value) == 3


def test_nested_parallel_loops_share_one_set_of_threads():
    nested = THREADED.replace("sin(i)", THREADED)
    assert len(groups(job("julia -t 4 main.jl", nested), Role.THREADS)) == 1


def test_options_on_a_scripts_first_line():
    (traced,) = support.jobs({"main.jl": "#!/usr/bin/env -S julia -t 5\n" + THREADED})
    assert [number_of(group.count.value) for group in groups(traced, Role.THREADS)] == [5]


@pytest.mark.parametrize(
    ("line", "program", "workers", "threads", "hint"),
    [
        ("julia -p 3 -t 2 --heap-size-hint=2G main.jl", "", 3, 2, False),
        ("julia -p auto main.jl", "", 16, 1, False),
        ("julia -t 4 main.jl", "addprocs()", 16, 1, False),
        ("JULIA_NUM_THREADS=4 julia main.jl", "addprocs(2)", 2, 4, False),
        ("julia main.jl", 'ENV["JULIA_NUM_THREADS"] = 3; addprocs(2)', 2, 3, False),
        ("julia main.jl", 'addprocs(2; env = ["JULIA_NUM_THREADS" => "5"])', 2, 5, False),
        (
            "julia main.jl",
            "n = 3; addprocs(2; exeflags = `-t $n --heap-size-hint=$(n)G`)",
            2,
            3,
            True,
        ),
        ("julia main.jl", 'n = 3; addprocs(2, exeflags = ["--threads=$n"])', 2, 3, False),
        ("julia main.jl", "addprocs(2; exeflags = flags())", 2, None, None),
        ("JULIA_HEAP_SIZE_HINT=2G julia main.jl", "addprocs(2)", 2, 1, True),
        ("julia main.jl 6", "addprocs(parse(Int, ARGS[1]) ÷ 2)", 3, 1, False),
        ("julia -p 4 main.jl", "nprocs() == 1 && addprocs(9)", 4, 1, False),
        ("julia main.jl", "addprocs(pick())", None, 1, False),
    ],
)
def test_workers(line, program, workers, threads, hint):
    traced = job(line, f"using Distributed\n{program}\npmap(1:99) do k\n{THREADED}end\n")
    (pool,), (team,) = groups(traced, Role.WORKERS), groups(traced, Role.THREADS)
    assert (number_of(pool.count.value), number_of(team.count.value)) == (workers, threads)
    assert (pool.heap_hint, pool.language) == (hint, "julia")


def test_workers_of_a_cluster_manager_are_a_gap():
    traced = job("julia main.jl", "addprocs(SlurmManager(400))")
    assert groups(traced, Role.WORKERS) == []
    assert "cluster manager" in traced.gaps[0].reason


@pytest.mark.parametrize(
    ("line", "program", "threads"),
    [
        ("julia -t 2 main.jl", PRODUCT, 8),
        ("OMP_NUM_THREADS=3 julia main.jl", PRODUCT, 3),
        ("OPENBLAS_NUM_THREADS=99 julia main.jl", PRODUCT, 16),
        ("julia main.jl", "LinearAlgebra.BLAS.set_num_threads(99)\n" + PRODUCT, 99),
        ("julia main.jl", "using LinearAlgebra.BLAS: set_num_threads as s\ns(2)\n" + PRODUCT, 2),
        ("julia main.jl", 'ENV["OPENBLAS_NUM_THREADS"] = 1\n' + PRODUCT, 8),
        ("OPENBLAS_NUM_THREADS=4 julia -p 2 main.jl", "pmap(k -> svd(k), 1:9)", 1),
        ("julia main.jl", "addprocs(2; enable_threaded_blas = true); pmap(svd, 1:9)", 8),
    ],
)
def test_blas_threads(line, program, threads):
    assert blas_threads(job(line, program)) == [threads]


def test_tiny_products_use_no_blas_pool():
    assert blas_threads(job("julia main.jl", PRODUCT.replace("900", "4"))) == []


@pytest.mark.parametrize(
    ("call", "pin", "transfer"),
    [
        ("pmap(k -> X[k], 1:99)", "1.11", Transfer.PER_WORKER),
        ("pmap(k -> X[k], 1:99)", "1.10", Transfer.PER_TASK),
        ("pmap(k -> X[k], CachingPool(workers()), 1:99)", "1.10", Transfer.PER_WORKER),
        ("pmap(k -> X[k], WorkerPool(workers()), 1:99)", "1.11", Transfer.PER_TASK),
        ("pmap(first, [(X, k) for k in 1:99])", "1.11", Transfer.PER_TASK),
        ("for w in workers(); @spawnat w sum(X); end", "1.11", Transfer.PER_WORKER),
        ("for k in 1:99; @spawnat :any X[k]; end", "1.11", Transfer.PER_TASK),
    ],
)
def test_what_workers_are_sent(call, pin, transfer):
    program = f"function main()\nX = zeros(Float32, 1000, 2000)\n{call}\nend\nmain()\n"
    manifest = {"Manifest.toml": f'julia_version = "{pin}.0"\n'}
    (pool,) = groups(job("julia -p 2 main.jl", program, manifest), Role.WORKERS)
    assert [(number_of(c.data.bytes), c.transfer) for c in pool.captures] == [(8_000_000, transfer)]


def test_only_workers_that_exist_run_an_everywhere_block():
    traced = job("julia main.jl", '@everywhere X = readdlm("x.csv")\naddprocs(4)\n')
    assert len(events(traced, Load)) == 1
    assert groups(traced, Role.WORKERS)[0].body.events == []


def test_a_modules_init_function_runs_when_it_loads():
    setup = "module Setup\nusing LinearAlgebra\n__init__() = BLAS.set_num_threads(3)\nend\n"
    assert blas_threads(job("julia main.jl", setup + PRODUCT)) == [3]
