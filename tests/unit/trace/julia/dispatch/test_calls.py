"""Counts that reach workers by longer routes, and work that is too slight to report."""

import pytest
import support
from unit.trace.julia.julia_pairs import Case, warnings

THREADED = "pmap(s -> (Threads.@threads for k in 1:9999; sin(k); end), 1:500)\n"
SLURM = "#!/bin/bash\n#SBATCH --nodes={}\n#SBATCH --ntasks=32\njulia main.jl"


def demands(case, **others):
    return [(finding.code, finding.evidence.demand) for finding in case.findings(**others)]


@pytest.mark.parametrize(
    ("reader", "name", "text"),
    [
        ("TOML.parsefile", "c.toml", "[run]\nworkers = 12\n"),
        ("YAML.load_file", "c.yaml", "run:\n  workers: 12\n"),
        ("JSON.parsefile", "c.json", '{"run": {"workers": 12}}'),
    ],
)
def test_a_count_in_a_settings_file(reader, name, text):
    start = f'addprocs({reader}("{name}")["run"]["workers"]; exeflags = "-t 4")\n'
    assert demands(Case(start + THREADED), **{name: text}) == [("CPU003", 12 * 4)]


@pytest.mark.parametrize(
    ("start", "expected"),
    [
        ("addprocs(8)", [("CPU003", 8 * 32)]),
        ('withenv(() -> addprocs(8), "JULIA_NUM_THREADS" => 6)', [("CPU003", 8 * 6)]),
        ('withenv(() -> addprocs(8), "JULIA_NUM_THREADS" => nothing)', []),
        ('withenv(() -> 0, "JULIA_NUM_THREADS" => 1); addprocs(8)', [("CPU003", 8 * 32)]),
        ('delete!(ENV, "JULIA_NUM_THREADS"); addprocs(8)', []),
    ],
)
def test_the_environment_that_workers_inherit(start, expected):
    case = Case(f"{start}\n{THREADED}", launch="JULIA_NUM_THREADS=32 julia main.jl")
    assert demands(case) == expected


def test_a_thread_count_set_by_the_script_reaches_only_workers():
    late = 'ENV["JULIA_NUM_THREADS"] = "4"\n'
    loop = "Threads.@threads for k in 1:9999; sin(k); end\n"
    assert Case(late + loop).codes() == {"CPU005"}
    assert Case(late + loop, launch="julia -t 4 main.jl").codes() == set()
    assert Case(late + loop + "addprocs(4)\n" + THREADED).codes() == set()


def test_a_slurm_manager_is_counted_on_one_node():
    text = 'addprocs(SlurmManager(); exeflags = "--project=$(dir())")\npmap(sin, 1:999)'
    (finding,) = Case(text, launch=SLURM.format(1)).findings()
    assert (finding.code, finding.evidence.copies) == ("MEM007", 32)
    assert Case(text, launch=SLURM.format(4)).codes() == set()


def test_ranks_of_mpiexecjl_each_have_a_blas_pool():
    text = "A = rand(999, 999)\nfor k in 1:999; svdvals(A); end"
    case = Case(text, launch="mpiexecjl --project -n 8 julia main.jl")
    assert demands(case) == [("CPU002", 8 * 16)]


@pytest.mark.parametrize(
    ("keyword", "expected"), [("", []), ("; nthread = 5", [("CPU002", 8 * 5)])]
)
def test_xgboost_takes_julias_one_thread_unless_it_is_given_more(keyword, expected):
    case = Case(f"addprocs(8)\npmap(s -> xgboost(table(s){keyword}), 1:99)")
    assert demands(case) == expected


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ("rand(999, 999)", {"CPU002"}),
        ("sprand(999, 999, 0.01)", set()),
        ("Matrix(2.0I, 6, 6)", set()),
    ],
)
def test_only_large_dense_products_use_blas(matrix, expected):
    text = f"A = {matrix}\nThreads.@threads for k in 1:999; mul!(out(k), A, A); end"
    assert Case(text, launch="julia -t 16 main.jl").codes() == expected


def test_workers_are_rebuilt_only_if_they_are_removed():
    text = "for g in 1:50\n w = addprocs(4)\n pmap(sin, 1:99)\n {}\nend"
    assert Case(text.format("rmprocs(w)")).codes() == {"GC006"}
    assert Case(text.replace("w = ", "g == 1 && ").format("")).codes() == set()


def test_a_callback_of_train_runs_on_every_step():
    text = "using Flux\nFlux.train!(loss, ps, data, opt; cb = {})"
    assert Case(text.format("() -> GC.gc()")).codes() == {"GC003"}
    assert Case(text.format("Flux.throttle(() -> GC.gc(), 60)")).codes() == set()


def test_a_collector_that_is_let_in_now_and_then_is_not_off():
    text = "GC.enable(false)\nfor k in 1:10^6\n work(k)\n {}\nend\nGC.enable(true)"
    pause = "if k % 999 == 0; GC.enable(true); GC.gc(); GC.enable(false); end"
    assert Case(text.format("")).codes() == {"GC007"}
    assert Case(text.format(pause)).codes() == set()


def test_an_update_in_a_helper_points_at_both_lines():
    text = "step(w) = w .* 0.9\nfunction f(w)\nfor k in 1:999\nw = step(w)\nend\nend\nf(rand(99))"
    (finding,) = Case(text).findings()
    assert finding.primary.span.line == 5
    assert 2 in [label.span.line for label in finding.related]


def test_a_total_is_small_beside_the_loop_that_adds_to_it():
    text = """
    function centres!(C, X)
        for k in axes(C, 2)
            total = zeros({})
            for i in axes(X, 2)
                total .+= @view X[:, i]
            end
            C[:, k] .= total
        end
    end
    """
    assert Case(text.format("size(X, 1)")).codes() == set()
    assert Case(text.format("10^6")).codes() == {"GC001"}


@pytest.mark.parametrize(("passes", "expected"), [(1000, set()), (100_000, {"GC008"})])
def test_a_brief_loop_over_predictions_is_let_be(passes, expected):
    text = f"""
    using Flux
    model = trained()
    for b in 1:10
        scores = model(batch(b))
        for j in 1:{passes}
            println(argmax(scores[:, j]))
        end
    end
    """
    assert Case(text).codes() == expected


@pytest.mark.parametrize(
    ("setup", "work", "expected"),
    [
        ("W = rand(900, 900)", "W * X", ["CPU004"]),
        ("W = rand(1, 13)", "W * X", []),
        ("m = Dense(900 => 900)", "gradient(f -> f(X), m)", ["CPU004"]),
        ("to = has_cuda() ? gpu : cpu; m = to(Dense(900 => 900))", "gradient(f -> f(X), m)", []),
    ],
)
def test_slight_work_in_a_container_is_no_warning(setup, work, expected):
    text = f'using Flux\nX = readdlm("x")\n{setup}\nfor k in 1:500\n use({work})\nend\n'
    found = warnings({"main.jl": text}, support.machine(64, 128, cpu_quota=4))
    assert [finding.code for finding in found] == expected
