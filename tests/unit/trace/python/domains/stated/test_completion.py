"""Programs whose trace is lost, as 8 ranks on 96 CPUs. `acme` is a library that has no model."""

import textwrap

import pytest
from support import check, machine, report

from perflint.core.finding import Severity

NODE = machine(cores=48, cpus=96, gpus=8)
RANKS = "torchrun --nproc_per_node 8 main.py"
EIGHT_LOADERS = 8 * (1 + 64)
HEAD = "import argparse, os, sys, acme, torch, yaml\nfrom torch.utils.data import DataLoader\n"
FLAGS = """
parser = argparse.ArgumentParser()
parser.add_argument("--num_workers", type=int, default=2)
parser.add_argument("--batch_size", type=int, default=32)
args = parser.parse_args()
"""
CONFIG = "data:\n  procs: 64\n  num_workers: 64\n"


def files_of(parts, line, config=CONFIG):
    source = HEAD + "\n".join(map(textwrap.dedent, parts))
    return {"main.py": source, "run.sh": line, "a.yaml": config}


def warnings(*parts, line=f"{RANKS} --num_workers 64", config=CONFIG):
    found = check(files_of(parts, line, config), NODE, ["run.sh"])
    return [finding for finding in found if finding.severity > Severity.NOTE]


def demands(*parts, **options):
    return [finding.evidence.demand for finding in warnings(*parts, **options)]


@pytest.mark.parametrize(
    "parts",
    [
        ["acme.main()"],
        [FLAGS, "acme.train(args)"],
        [FLAGS, "acme.REGISTRY.get('sft')(args).run()"],
        [FLAGS, "acme.make_loader(acme.data(), batch_size=8, num_workers=args.num_workers)"],
        ["for batch in DataLoader([], num_workers=acme.parse().num_workers): pass"],
        ["for batch in DataLoader([], **acme.parse().loader): pass"],
    ],
)
def test_a_count_that_the_trace_loses_is_still_started(parts):
    (finding,) = warnings(*parts)
    assert finding.evidence.demand == EIGHT_LOADERS
    assert any("is taken to" in each for each in finding.assumptions)


def test_a_default_that_is_handed_on_counts():
    flags = FLAGS.replace("default=2", "default=64")
    assert demands(flags, "acme.train(args)", line=RANKS) == [EIGHT_LOADERS]


def test_a_config_that_the_program_loads_counts():
    source = "acme.train(yaml.safe_load(open('a.yaml')))"
    assert demands(source, line=RANKS) == [EIGHT_LOADERS]


def test_a_config_in_python_counts_with_its_bases():
    files = files_of(["acme.main()"], f"{RANKS} configs/b.py")
    files |= {
        "configs/a.py": "data = dict(workers_per_gpu=64)",
        "configs/b.py": "_base_ = ['a.py']",
    }
    assert [f.evidence.demand for f in check(files, NODE, ["run.sh"])] == [EIGHT_LOADERS]


@pytest.mark.parametrize(
    "reader",
    [
        "def build(cfg):\n    return DataLoader([], num_workers=cfg.data.procs)",
        "def build(cfg):\n    n = int(cfg['data']['procs'])\n    DataLoader([], num_workers=n)",
    ],
)
def test_a_loader_that_was_not_reached_says_what_a_key_means(reader):
    options = {"line": f"{RANKS} a.yaml", "config": "data: {procs: 64}"}
    assert demands(reader, "acme.main()", **options) == [EIGHT_LOADERS]
    assert demands("acme.main()", **options) == []


def test_a_key_is_followed_from_where_the_code_reads_it():
    source = """
        from multiprocessing import Pool
        Pool(acme.load(sys.argv[1]).data.procs * 3).map(abs, acme.items())
    """
    assert demands(source, line="python main.py a.yaml") == [192]


def test_a_pool_that_was_not_reached_is_started_by_one_rank():
    source = "def prepare(cfg):\n    acme.Pool(cfg.nproc)\nacme.main()"
    assert demands(source, line=f"{RANKS} --nproc 200") == [200]


def test_ranks_are_stated_only_where_the_code_starts_them():
    line = "python main.py --num_gpus 8 --dataloader_num_workers 64"
    spawns = "def start(n):\n    torch.multiprocessing.spawn(print, nprocs=n)"
    assert demands(spawns, "acme.main()", line=line) == [EIGHT_LOADERS]
    assert demands("acme.main()", line=line) == []


def test_ranks_that_hand_their_work_on_keep_their_thread_variables():
    source = {"main.py": "import acme\nacme.main()", "run.sh": f"OMP_NUM_THREADS=64 {RANKS}"}
    assert [f.evidence.demand for f in check(source, NODE)] == [8 * 64]


def test_the_job_is_incomplete():
    files = files_of(["acme.main()"], f"{RANKS} --num_workers 4")
    (job,) = report(files, NODE, ["run.sh"]).incomplete
    assert any("--num_workers" in gap.reason for gap in job.gaps)


QUIET = {
    "overridden": [FLAGS, "args.num_workers = 2", "acme.train(args)"],
    "overridden in unknown settings": ["cfg = acme.parse()", "cfg.num_workers = 2", "acme.go(cfg)"],
    "a traced loader wins": [
        FLAGS,
        "for b in DataLoader([], num_workers=2): pass",
        "acme.go(args)",
    ],
    "no workers win too": [FLAGS, "for b in DataLoader([], num_workers=0): pass", "acme.go(args)"],
    "divided": [FLAGS, "args.num_workers //= int(os.environ['WORLD_SIZE'])", "acme.train(args)"],
    "divided where it is read": [
        "n = acme.parse().num_workers // torch.cuda.device_count()",
        "for batch in DataLoader([], num_workers=n): pass",
    ],
    "divided in code that was not reached": [
        "def go(cfg, world_size):\n    DataLoader([], num_workers=cfg.num_workers // world_size)",
        "acme.main()",
    ],
    "divided in the arm that ranks take": [
        """
        cfg = acme.parse()
        if cfg.distributed:
            loader = DataLoader([], num_workers=cfg.num_workers // cfg.num_gpu)
        else:
            loader = DataLoader([], num_workers=cfg.num_workers)
        for batch in loader: pass
        """
    ],
    "cut to the CPUs": [
        "def go(cfg):\n    DataLoader([], num_workers=min(cfg.num_workers, os.cpu_count() // 8))",
        "acme.main()",
    ],
    "never handed on": [FLAGS, "print(args)", "torch.ones(3).cuda()"],
    "only logged": [FLAGS, "import wandb", "wandb.init(config=args)"],
    "for threads": [
        FLAGS,
        "from concurrent.futures import ThreadPoolExecutor",
        "ThreadPoolExecutor(args.num_workers).map(acme.download, acme.urls())",
        "acme.train(args)",
    ],
    "for threads that were not reached": [
        "def fetch(cfg):\n    acme.ThreadPoolExecutor(max_workers=cfg.num_workers)",
        "acme.main()",
    ],
    "for another library's requests": [FLAGS, "acme.download(retries=args.num_workers)"],
}


@pytest.mark.parametrize("parts", QUIET.values(), ids=QUIET)
def test_a_key_that_does_not_reach_a_loader_as_it_stands_is_quiet(parts):
    assert demands(*parts) == []


def test_a_config_that_the_job_never_loads_is_quiet():
    assert demands("acme.main()", line=RANKS) == []


def test_a_division_among_the_ranks_is_carried_out():
    line = f"{RANKS} --num_workers 512"
    assert demands(*QUIET["divided in code that was not reached"], line=line) == [EIGHT_LOADERS]


def test_workers_that_are_switched_off_only_in_a_copy_still_count():
    source = """
        def check(cfg):
            cfg = cfg.clone()
            cfg.num_workers = 0
        check(acme.parse())
    """
    assert demands(source) == [EIGHT_LOADERS]


def test_a_class_is_found_by_its_name_in_a_registry():
    source = """
        @acme.TRAINERS.register()
        class Plain:
            def fit(self):
                for batch in DataLoader([], num_workers=64): pass
        acme.lookup().get("{}")().fit()
    """
    assert demands(source.format("Plain"), line=RANKS) == [EIGHT_LOADERS]
    assert demands(source.format("Other"), line=RANKS) == []


@pytest.mark.parametrize(("n_jobs", "copies"), [(-1, [96 + 1]), (1, []), ("acme.jobs()", [])])
def test_an_estimator_without_a_model_keeps_its_n_jobs(n_jobs, copies):
    source = f"import acme, numpy\nacme.Selector(n_jobs={n_jobs}).fit(numpy.load('x.npy'))"
    found = check({"main.py": source}, NODE, sizes={"x.npy": "6 GB"})
    assert [finding.evidence.copies for finding in found] == copies


@pytest.mark.parametrize(
    "annotation",
    [
        "inspect.getfullargspec(main).annotations['cfg']",
        "next(iter(inspect.signature(main).parameters.values())).annotation",
        "typing.get_type_hints(main)['cfg']",
    ],
)
def test_a_config_class_is_taken_from_an_annotation(annotation):
    source = f"""
        import dataclasses, draccus, inspect, typing
        @dataclasses.dataclass
        class Settings:
            n: int = 64
        def main(cfg: Settings):
            for batch in DataLoader([], num_workers=cfg.n): pass
        main(draccus.parse({annotation}))
    """
    assert demands(source, line=RANKS) == [EIGHT_LOADERS]


def test_a_thread_that_prefetches_each_epoch_does_not_multiply_the_loader():
    source = """
        import threading
        def feed(loader):
            for batch in loader: pass
        loader = DataLoader([], num_workers=acme.parse().num_workers)
        for epoch in range(120):
            threading.Thread(target=feed, args=(loader,), daemon=True).start()
    """
    assert demands(source, line=f"{RANKS} --num_workers 4") == []


@pytest.mark.parametrize(
    ("line", "expected"), [("pass", [8 * 64]), ("torch.set_num_threads(2)", [])]
)
def test_spawned_ranks_inherit_an_exported_thread_count(line, expected):
    source = f"""
        def work(rank):
            {line}
            torch.ones(3).cuda()
        if __name__ == "__main__":
            torch.multiprocessing.spawn(work, nprocs=8)
    """
    assert demands(source, line="OMP_NUM_THREADS=64 python main.py") == expected


@pytest.mark.parametrize(("size", "expected"), [(1, [EIGHT_LOADERS]), (8, []), ("$1", [])])
def test_every_rank_is_the_first_of_a_tensor_parallel_group_of_one(size, expected):
    source = """
        if acme.get_tensor_model_parallel_rank() == 0:
            for batch in DataLoader([], num_workers=64): pass
    """
    assert demands(source, line=f"{RANKS} --tensor-model-parallel-size={size}") == expected


def test_a_default_that_the_code_gives_to_something_else_is_quiet():
    flags = FLAGS.replace("default=2", "default=64")
    sampler = "acme.EdgeSampler(batch_size=8, num_workers=args.num_workers)"
    assert demands(flags, sampler, "acme.train(args)", line=RANKS) == []
