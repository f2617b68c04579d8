"""Ways to spare workers a copy, or to pace their collectors."""

import pytest
from unit.trace.julia.julia_pairs import Case

USE = "@everywhere f(i) = sum(view(D, :, i))\npmap(f, 1:100)"


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        ('@everywhere workers() D = deserialize("train.jls")', {"MEM003"}),
        ('for p in workers()\n @everywhere p D = deserialize("train.jls")\nend', {"MEM003"}),
        ('@everywhere 2 D = deserialize("train.jls")', set()),
        ('@everywhere [2] D = deserialize("train.jls")', set()),
        ('@everywhere D = CSV.read("train.csv", DataFrame; limit = nothing)', {"MEM003"}),
        ('@everywhere D = CSV.read("train.csv", DataFrame; limit = 100)', set()),
        ('@everywhere D = jldopen("train.jld2"; mmaparrays = false)["x"]\n' + USE, {"MEM003"}),
        ('@everywhere D = jldopen("train.jld2"; mmaparrays = true)["x"]\n' + USE, {"MEM003"}),
    ],
)
def test_who_holds_the_whole_file(text, codes):
    assert Case("using Distributed\naddprocs(16)\n" + text).codes() == codes


@pytest.mark.parametrize(("where", "codes"), [("", {"MEM007"}), ("@everywhere ", set())])
def test_a_heap_limit_set_in_the_workers_is_a_hint(where, codes):
    text = f"""
        using Distributed
        addprocs(32)
        {where}ccall(:jl_gc_set_max_memory, Cvoid, (UInt64,), 3 * 2^30)
        pmap(i -> sum(rand(10^6)), 1:1000)
        """
    assert Case(text).codes() == codes


@pytest.mark.parametrize(
    "own_work", ["svd(rand(4000, 4000))", "Threads.@threads for i in 1:9000\n sum(rand(9))\nend"]
)
@pytest.mark.parametrize(("workers", "demands"), [(30, []), (64, [64])])
def test_the_main_process_works_only_while_its_workers_are_idle(own_work, workers, demands):
    text = f"""
        using Distributed
        addprocs({workers}; exeflags = "--heap-size-hint=1G")
        pmap(i -> sum(rand(10^6)), 1:1000)
        {own_work}
        """
    found = Case(text, launch="julia -t 16 main.jl").findings()
    assert [finding.evidence.demand for finding in found] == demands
