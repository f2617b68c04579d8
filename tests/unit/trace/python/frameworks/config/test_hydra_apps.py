import pytest
from config_support import SINK, loader_counts, workers
from support import check, machine, marked, where

APP = """
import hydra
from hydra.utils import instantiate
from omegaconf import OmegaConf
OmegaConf.register_new_resolver("eval", eval)
OmegaConf.register_new_resolver("twice", lambda n: n * 2)

@hydra.main(config_path="conf", config_name="config", version_base=None)
def main(cfg):
    {}

main()
"""
GROUPS = {
    "conf/data/small.yaml": "workers: 2\nother: 9",
    "conf/data/large.yaml": "defaults: [small]\nworkers: 16",
    "conf/data/shared.yaml": "workers: ${n}",
    "conf/size/large.yaml": "{}",
    "conf/experiment/big.yaml": "# @package _global_\ndefaults:\n  - override /data: large\nn: 7",
    "conf/experiment/own.yaml": "# note\n\n# @package _global_\ndata:\n  workers: 24",
}
USUAL = "defaults:\n  - _self_\n  - data: small\n  - experiment: null\nn: 5\nm: 6\n"


def run(config, arguments="", body="use(cfg.data.workers)", **options):
    return workers(APP.format(body), arguments, {**GROUPS, "conf/config.yaml": config}, **options)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", 2),
        ("data=large", 16),
        ("experiment=big", 16),
        ("experiment=big data=small", 2),
        ("experiment=own data=large", 24),
        ("data.workers=40", 40),
        ("++data.workers=40 data=large", 40),
        ("data=shared n=11", 11),
        ("'data={workers:13}'", 13),
        ("--config-name data/small", 2),
        ("data=absent", None),
        ("data.workers=$(shuf -n 1 counts)", None),
        ("seed=$(date +%s)", 2),
        ("experiment=$(cat name)", None),
    ],
)
def test_overrides(arguments, expected):
    assert run(USUAL, arguments) == [expected]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("-m data.workers=4,8", [4, 8]),
        ("--multirun data=large,small", [16, 2]),
        ("-m 'data.workers=choice(3,5)' +rate=0.1,0.01", [3, 5]),
        ("-m data=shared,large n=1,3", [1, 3, 16, 16]),
        ("-m 'data.workers=range(1,100)'", [99, 1]),
        ("-m data=small,large,shared 'n=range(3,40)'", [2, 2, 16, 39]),
    ],
)
def test_every_value_of_a_sweep_is_traced(arguments, expected):
    assert run(USUAL, arguments) == expected


def test_a_sweep_in_the_config_yields_to_the_command_line():
    config = USUAL + "hydra:\n  mode: MULTIRUN\n  sweeper:\n    params:\n      data.workers: 3,30\n"
    assert (run(config), run(config, "data.workers=7")) == ([3, 30], [7])


def test_the_runs_of_a_sweep_take_turns():
    files = {**GROUPS, "conf/config.yaml": USUAL, "sink.py": SINK}
    files["train.py"] = "from sink import use\n" + APP.format("use(cfg.data.workers)")
    files["run.sh"] = "python train.py -m data.workers=6,40,7"
    assert [finding.evidence.demand for finding in check(files, machine(8))] == [41]


@pytest.mark.parametrize(
    ("config", "arguments", "expected"),
    [
        ("defaults:\n  - data: small\ndata:\n  workers: 3", "", 3),
        ("defaults:\n  - _self_\n  - data: small\ndata:\n  workers: 3", "", 2),
        ("defaults:\n  - data: small.yaml\n  - optional local: mine", "", 2),
        ("defaults:\n  - data/large\n  - override hydra/launcher: joblib", "", 16),
        ("defaults:\n  - data@other: small\ndata: ${other}", "data@other=large", 16),
        ("defaults:\n  - data: ${size}\n  - size: large", "", 16),
        ("data:\n  workers: 3", "+experiment=own", 24),
        ("defaults:\n  - data: ???", "", None),
        ("defaults:\n  - config\ndata:\n  workers: 3", "", 3),
    ],
)
def test_defaults_lists(config, arguments, expected):
    assert run(config, arguments) == [expected]


def test_an_unknown_choice_spoils_only_what_its_options_set():
    assert run(USUAL, "experiment=$(cat name)", "use(cfg.n); use(cfg.m)") == [None, 6]


def test_a_deleted_key_is_absent():
    assert run(USUAL, "'~data.workers'", "use(cfg.data.get('workers', 3))") == [3]


@pytest.mark.parametrize(
    ("spelt", "expected"),
    [
        ("${n}", 5),
        ("${.beside}", 6),
        ("${..n}", 5),
        ("${sizes[1]}", 8),
        ("${${key}}", 5),
        ("${oc.decode:${oc.env:W}}", 11),
        ("${oc.decode:${oc.env:UNSET,4}}", 4),
        ("${oc.select:absent,3}", 3),
        ("${twice:${n}}", 10),
        ("${eval:'max(${n} // 2, 1) * 3'}", 6),
        ("${mystery:1}", None),
        ("???", None),
        ("${data.workers}", None),
        ("${data.workers}${data.workers}", None),
        ("${n", None),
    ],
)
def test_interpolation(spelt, expected):
    config = f"n: 5\nkey: n\nsizes: [7, 8]\ndata:\n  beside: 6\n  workers: {spelt}"
    assert run(config, body="use(cfg.data.get('workers', 99))", variables="W=11") == [expected]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("cfg.n = 30; use(cfg.data.workers)", 30),
        ("use(dict(**cfg.data)['workers'])", 5),
        ("use(dict(cfg.data)['workers'])", 5),
        ("use(OmegaConf.to_container(cfg, resolve=True)['data']['workers'])", 5),
        ("use(OmegaConf.merge(cfg, {'n': 8}).data.workers)", 8),
        ("OmegaConf.merge(cfg, {'n': 8}); use(cfg.data.workers)", 5),
        ("use(OmegaConf.merge(cfg, OmegaConf.load('no.yaml')).data.workers)", None),
        ("OmegaConf.update(cfg, 'data.workers', 3); use(OmegaConf.select(cfg, 'data.workers'))", 3),
    ],
)
def test_what_code_does_with_the_config(body, expected):
    assert run(USUAL, "data=shared", body) == [expected]


TARGET = "n: 5\nrun:\n  _target_: sink.use\n  n: ${n}\n"


@pytest.mark.parametrize(
    ("config", "body", "expected"),
    [
        (TARGET, "instantiate(cfg.run)", [5]),
        (TARGET, "instantiate(cfg.run, n=8)", [8]),
        (TARGET + "  _partial_: true", "instantiate(cfg.run)", []),
        (TARGET + "  _partial_: true", "instantiate(cfg.run)()", [5]),
        (TARGET, "instantiate(cfg)", [5]),
        (TARGET, "instantiate(cfg, _recursive_=False)", []),
        ("_target_: sink.use\n_args_: [4]", "instantiate(cfg)", [4]),
    ],
)
def test_instantiate(config, body, expected):
    assert run(config, body=body) == expected


def test_a_count_is_placed_where_it_is_written():
    files = {**GROUPS, "conf/config.yaml": USUAL}
    script = APP.format("use(cfg.data.workers)")
    (in_file,) = loader_counts(script, "data=shared", files)
    (on_line,) = loader_counts(script, "data.workers=40", files)
    assert (where(in_file.origin.span), marked(in_file.origin.span)) == ("conf/config.yaml:5", "5")
    assert (where(on_line.origin.span), marked(on_line.origin.span)) == ("run.sh:1", "40")


STRUCTURED = """
from dataclasses import dataclass, field
import hydra
from hydra.core.config_store import ConfigStore
from omegaconf import II, MISSING, OmegaConf

@dataclass
class Data:
    workers: int = II("n")

@dataclass
class Config:
    n: int = 3
    data: Data = field(default_factory=Data)
"""


@pytest.mark.parametrize(("arguments", "expected"), [("", 3), ("n=9", 9)])
def test_structured_configs(arguments, expected):
    stored = (
        "ConfigStore.instance().store(name='config', node=Config)\n"
        "hydra.main(config_name='config')(lambda cfg: use(cfg.data.workers))()\n"
        "use(OmegaConf.merge(OmegaConf.structured(Config), OmegaConf.from_cli()).data.workers)\n"
    )
    assert workers(STRUCTURED + stored, arguments) == [expected, expected]


def test_the_compose_api():
    script = """
        from hydra import compose, initialize
        with initialize(config_path="conf"):
            use(compose("config", overrides=["data=large"]).data.workers)
    """
    assert workers(script, files={**GROUPS, "conf/config.yaml": USUAL}) == [16]


@pytest.mark.parametrize(
    ("arguments", "fires"),
    [("-m hydra/launcher=cluster", True), ("hydra/launcher=cluster", False), ("-m", False)],
)
def test_the_submitit_launcher_brings_its_allocation(arguments, fires):
    files = {
        "sink.py": SINK,
        "train.py": "from sink import use\n" + APP.format("use(cfg.workers)"),
        "run.sh": f"python train.py {arguments}\n",
        "conf/config.yaml": "workers: 16",
        "conf/hydra/launcher/cluster.yaml": "defaults: [submitit_slurm]\ncpus_per_task: 4",
    }
    findings = check(files, machine(cores=64))
    assert any(finding.severity != "note" for finding in findings) == fires
