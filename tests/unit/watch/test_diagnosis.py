import pytest
from watching import MB, Invented

from perflint.runs.record import Count, Expected, Loader, Site, TracedLine


@pytest.fixture
def job():
    return Invented()


def crowd(job, processes, threads, seconds=80):
    job.run.crowded_seconds, job.run.crowded_cpus = seconds, 4
    for process in processes:
        process.crowded, process.crowded_seconds = threads * seconds, seconds


def lines_of(finding):
    return {label.span.line for label in (finding.primary, *finding.related)}


def test_a_healthy_run_has_no_finding(job):
    job.workers(4)
    assert job.findings() == []


def test_threads_times_processes(job):
    setter = Count("threads", "torch", "torch.set_num_threads", job.at(8), 6)
    crowd(job, job.workers(2, {"counts": [setter]}), threads=6)
    (finding,) = job.findings()
    assert job.verdicts() == [("CPU002", "error", 8)]
    assert finding.evidence[:2] == (12, 4)
    assert lines_of(finding) == {8, 30}
    assert "at most 2" in finding.advice


def test_one_wide_pool_with_no_setter_is_blamed_on_the_line_that_starts_it(job):
    job.main.inside.sites = [Site(job.at(12), threads=6)]
    crowd(job, [job.main], threads=7)
    assert job.verdicts() == [("CPU001", "warning", 12)]


def test_too_many_workers_names_the_setting_that_the_plan_traced(job):
    crowd(job, job.workers(10), threads=1)
    pool = Expected("workers", "Pool", 10, job.path, 30, 30, name="JOBS", origin=job.at(2)[0])
    job.run.prediction.entries = [pool]
    (finding,) = job.findings()
    assert (finding.code, lines_of(finding)) == ("CPU003", {30, 2})
    assert finding.advice.startswith("set JOBS=4")


@pytest.mark.parametrize(("seconds", "verdicts"), [(5, []), (12, [("CPU003", "note", 30)])])
def test_a_crowd_in_a_small_part_of_a_run_is_a_note_at_most(job, seconds, verdicts):
    job.run.seconds = 1000
    crowd(job, job.workers(10), threads=1, seconds=seconds)
    assert job.verdicts() == verdicts


def test_a_pool_as_wide_as_the_logical_cpus():
    job = Invented(cores=56, cpus=112)
    job.main.inside.counts = [Count("threads", "torch", "torch.set_num_threads", job.at(3), 112)]
    job.main.runnable = 110 * 100
    assert job.verdicts() == [("CPU001", "warning", 3)]
    job.main.runnable = 50 * 100
    assert job.verdicts() == []


@pytest.mark.parametrize(("share", "verdicts"), [(0.6, [("CPU004", "warning", 30)]), (0.1, [])])
def test_throttling(job, share, verdicts):
    job.workers(3, cpu=50)
    job.run.throttled, job.run.cpus = share, 2
    assert job.verdicts() == verdicts


def test_without_an_agent_the_command_is_marked(job):
    job.main.inside = None
    crowd(job, [job.main], threads=9)
    (finding,) = job.findings()
    assert finding.primary.span.path.endswith("<command>")


def holding(job, megabytes, **site):
    size = megabytes * MB
    site = {"stack": job.at(12, 17), "held": size, "peak": size, "gained": size, **site}
    return {"sites": [Site(**site)]}


@pytest.mark.parametrize(
    ("site", "role", "code", "line"),
    [
        ({}, "workers", "MEM003", 12),
        ({"library": "dgl"}, "ranks", "MEM001", 12),
        ({"library": "multiprocessing", "stack": []}, "workers", "MEM004", 30),
        ({}, "loader", "MEM005", 12),
    ],
)
def test_private_copies(job, site, role, code, line):
    job.workers(3, holding(job, 400, **site), role, own=420 * MB)
    assert job.verdicts() == [(code, "warning", line)]
    assert job.findings()[0].evidence[3:] == (3, 400 * MB)


@pytest.mark.parametrize(
    "site", [{"activity": "import"}, {"activity": "model"}, {"gained": 9000 * MB}, {"held": 0}]
)
def test_libraries_networks_and_passing_buffers_are_no_copies(job, site):
    job.workers(3, holding(job, 400, **site), own=420 * MB)
    assert job.verdicts() == []


def test_workers_that_take_turns_hold_one_copy(job):
    for start in (0, 50):
        job.workers(1, holding(job, 400), own=420 * MB, started=start, ended=start + 49)
    assert job.verdicts() == []


def test_shards_and_copies_that_are_small_for_the_machine_are_notes(job):
    job.workers(2, holding(job, 400), own=420 * MB)
    job.run.prediction.entries = [Expected("data", "x", None, job.path, 12, 12, sharded=True)]
    assert job.verdicts() == [("MEM003", "note", 12)]
    large = Invented(memory_gib=1024)
    large.workers(2, holding(large, 400), own=420 * MB)
    assert large.verdicts() == [("MEM003", "note", 12)]


def test_copy_on_write_marks_the_heap_the_reader_and_the_pool(job):
    job.main.inside.sites = holding(job, 300)["sites"]
    job.workers(2, {"lines": [TracedLine(job.at(20), copied=5000)]}, copied=250 * MB)
    (finding,) = job.findings()
    assert (finding.code, lines_of(finding)) == ("MEM005", {12, 17, 20, 30})
    assert finding.evidence.demand == 500 * MB


def test_growth_gives_the_time_left_and_the_line_that_is_not_freed(job):
    job.floors(job.main, lambda t: 200 + 10 * t)
    job.run.memory = job.run.memory_limit - 6000 * MB
    job.main.inside.lines = [
        TracedLine(job.at(5), net=900 * MB, passes=9),
        TracedLine(job.at(6), net=90 * MB, passes=9),
        TracedLine(job.at(7), net=-800 * MB),
    ]
    assert job.verdicts() == [("MEM008", "warning", 6)]
    assert "600 MB a minute, and will run out in 10 min" in job.findings()[0].message


@pytest.mark.parametrize(
    "megabytes_at",
    [
        lambda t: 200 + 10 * min(t, 80),  # a load that ends
        lambda t: 200 + 500 * (t % 10 > 2),  # a buffer that is freed
        lambda t: 200 + 0.5 * t,
    ],
)
def test_what_is_no_growth(job, megabytes_at):
    job.floors(job.main, megabytes_at)
    assert job.verdicts() == []


def test_growth_before_the_first_step_is_loading(job):
    job.floors(job.main, lambda t: 200 + 10 * min(t, 95))
    job.main.inside.first_step = 95
    assert job.verdicts() == []


@pytest.mark.parametrize(("visits", "codes"), [(1, []), (50, ["MEM008"])])
def test_one_long_call_in_a_job_that_ended_well_is_a_load(job, visits, codes):
    job.floors(job.main, lambda t: 10 * t)
    job.run.exit_status, job.main.inside.sites = 0, holding(job, 1000, visits=visits)["sites"]
    assert [code for code, *_ in job.verdicts()] == codes


def test_growth_after_a_long_load(job):
    job.floors(job.main, lambda t: 2000 + 10 * max(t - 50, 0))
    assert [code for code, *_ in job.verdicts()] == ["MEM008"]


def test_a_kill_makes_its_cause_an_error_or_stands_alone(job):
    job.run.killed = job.main.id
    job.main.inside.sites = holding(job, 9000, last=9000 * MB)["sites"]
    assert job.verdicts() == [("MEM009", "error", 12)]
    job.floors(job.main, lambda t: 90 * t)
    assert job.verdicts() == [("MEM008", "error", 12)]


def test_a_full_dev_shm():
    job = Invented(shm_bytes=64 * MB)
    job.workers(2, role="loader")
    job.run.shm_fullest = 0.95
    assert job.verdicts() == [("MEM006", "warning", 30)]


def pausing(job, seconds, **site):
    inside = job.main.inside
    inside.cpu, inside.gc_seconds = 100, seconds
    inside.sites = [
        Site(job.at(14, 27), gc_seconds=seconds, **site),
        Site(job.at(14, 24), held=300 * MB),
    ]


def test_pauses_mark_their_trigger_and_the_heap(job):
    pausing(job, 30)
    (finding,) = job.findings()
    assert (finding.code, lines_of(finding)) == ("GC002", {14, 27, 24})
    assert "30%" in finding.message and "gc.freeze()" in finding.advice


def test_short_pauses_are_quiet_and_those_of_one_load_are_a_note(job):
    pausing(job, 9)
    assert job.verdicts() == []
    pausing(job, 20, peak=2000 * MB, gained=2000 * MB)
    assert job.verdicts() == [("GC002", "note", 14)]


def test_an_explicit_collection():
    job = Invented("gc.collect()\n" * 40)
    pausing(job, 30)
    assert job.verdicts() == [("GC003", "warning", 14)]


@pytest.mark.parametrize(("object_bytes", "code"), [(40, "GC002"), (50_000, "GC001")])
def test_julia_pauses_tell_objects_from_buffers(job, object_bytes, code):
    pausing(job, 30)
    job.main.inside.runtime, job.main.inside.object_bytes = "Julia 1.12", object_bytes
    assert job.verdicts() == [(code, "warning", 14)]


@pytest.mark.parametrize(
    ("change", "fires"),
    [
        ({}, True),
        ({"activity": "model"}, False),
        ({"read": 1000 * MB}, False),
        ({"worst": 0.39}, False),
        ({"passes": 2}, False),
    ],
)
def test_a_buffer_on_each_step(job, change, fires):
    inside = job.main.inside
    line = {"passes": 10, "faults": 250_000, "kernel": 0.4, "worst": 0.05, **change}
    inside.cpu, inside.kernel, inside.lines = 100, 40, [TracedLine(job.at(9), **line)]
    assert job.verdicts() == [("GC001", "warning", 9)] * fires


@pytest.mark.parametrize(
    ("batches", "waited", "verdicts"),
    [
        (1000, 40, [("CPU008", "warning", 22)]),
        (1000, 20, []),
        (100_000, 40, [("CPU008", "note", 22)]),  # 0.4 ms each
    ],
)
def test_waiting_on_the_loader(job, batches, waited, verdicts):
    job.main.inside.loaders = [Loader(job.at(22), job.at(24), 0, batches, waited, 1, 100 - waited)]
    assert job.verdicts() == verdicts


def test_a_wait_is_a_note_when_no_cpu_is_free(job):
    job.main.inside.loaders = [Loader(job.at(30), job.at(34), 3, 1000, 40, 1, 60)]
    job.workers(3, role="loader", runnable=95)
    for point in job.run.points:
        point.demand = 3.8
    assert job.verdicts() == [("CPU008", "note", 30)]


def test_a_short_validation_pass_that_waits_is_quiet(job):
    job.main.inside.loaders = [
        Loader(job.at(20), job.at(24), 0, 1000, 1, 1, 90),
        Loader(job.at(21), job.at(28), 0, 100, 8, 1, 1),
    ]
    assert job.verdicts() == []
