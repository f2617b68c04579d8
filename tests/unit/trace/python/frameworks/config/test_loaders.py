import importlib
import json

import pytest
from config_support import SINK, loader_counts, loaders_of, workers
from support import check, jobs, machine, marked, where

from perflint.trace.python import frameworks
from perflint.trace.python.frameworks import PACKAGES
from perflint.trace.python.machine import registry

FILES = {
    "c.yaml": "base: &base\n  workers: 12\ndata:\n  <<: *base\n",
    "more.yaml": "data:\n  workers: 5\n",
    "c.json": '{"data": {"workers": 12}}',
    "c.toml": "[data]\nworkers = 12\n",
    "c.ini": "[DEFAULT]\nworkers = 12\n[data]\nname = x\n",
    ".env": "WORKERS=12\n",
}
LOAD = "import yaml\ncfg = yaml.safe_load(open('c.yaml'))\n"


@pytest.mark.parametrize(
    "load",
    [
        LOAD,
        "import yaml\nwith open('c.yaml') as f:\n  cfg = yaml.load(f.read(), yaml.FullLoader)",
        "import yaml, pathlib\ncfg = yaml.safe_load(pathlib.Path('c.yaml').read_text())",
        "import yaml, pathlib\n"
        "cfg = yaml.full_load((pathlib.Path(__file__).parent / 'c.yaml').open())",
        "import yaml\ncfg = list(yaml.safe_load_all(open('c.yaml')))[0]",
        "from ruamel.yaml import YAML\ncfg = YAML(typ='safe').load(open('c.yaml'))",
        "import json\ncfg = json.load(open('c.json'))",
        "import json, pathlib\ncfg = json.loads(pathlib.Path('c.json').read_text())",
        "import tomllib\ncfg = tomllib.load(open('c.toml', 'rb'))",
        "import toml\ncfg = toml.load('c.toml')",
        "import configparser\ncfg = configparser.ConfigParser()\ncfg.read('c.ini')",
    ],
)
def test_a_loaded_value_keeps_its_place(load):
    (count,) = loader_counts(load + "\nuse(int(cfg['data']['workers']))", files=FILES)
    assert (count.value, marked(count.origin.span)) == (12, "12")
    assert where(count.origin.span).startswith("c.")


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("use(cfg['data'].get('absent', 3))", 3),
        ("cfg.update(yaml.safe_load(open('more.yaml')))\nuse(cfg['data']['workers'])", 5),
        ("cfg.update(yaml.safe_load(open('missing.yaml')))\nuse(cfg['data']['workers'])", None),
        ("use(yaml.safe_load(open('missing.yaml')).get('workers', 3))", None),
        ("from easydict import EasyDict\nuse(EasyDict(cfg).data.workers)", 12),
        ("import munch\nuse(munch.munchify(cfg).data.workers)", 12),
        ("from box import Box\nuse(Box.from_yaml(filename='c.yaml').data.workers)", 12),
        ("import addict\nc = addict.Dict()\nc.a.b = 7\nuse(c.a.b)", 7),
        ("import ml_collections as m\nc = m.ConfigDict()\nc.a = dict(b=7)\nuse(c.a.b)", 7),
        ("from easydict import EasyDict\nclass C(EasyDict): pass\nuse(C(cfg).data.workers)", 12),
        (
            "import configparser as c\np = c.ConfigParser()\np.read(['c.ini'])\n"
            "use(p.getint('data', 'workers'))",
            12,
        ),
        (
            "import configparser as c\np = c.ConfigParser()\np.read('c.ini')\n"
            "use(p['data'].getint('n', 3))",
            3,
        ),
        ("import dotenv, os\ndotenv.load_dotenv()\nuse(int(os.getenv('WORKERS', 2)))", 12),
        ("import dotenv\nuse(int(dotenv.dotenv_values('.env')['WORKERS']))", 12),
    ],
)
def test_what_code_does_with_a_config(code, expected):
    assert workers(LOAD + code, files=FILES) == [expected]


@pytest.mark.parametrize(("override", "expected"), [("", 4), ("override=True", 12)])
def test_the_environment_wins_over_dotenv_unless_overridden(override, expected):
    script = f"import dotenv, os\ndotenv.load_dotenv({override})\nuse(int(os.environ['WORKERS']))"
    assert workers(script, files=FILES, variables="WORKERS=4") == [expected]


YACS = """
import copy, sys
from yacs.config import CfgNode as CN
_C = CN()
_C.DATA = CN()
_C.DATA.WORKERS = 2
_C.DATA.TEST_WORKERS = 3
cfg = _C.clone()
cfg.merge_from_file(sys.argv[1])
cfg.merge_from_list(sys.argv[2:])
cfg.freeze()
use(cfg.DATA.WORKERS)
use(copy.deepcopy(cfg).DATA.TEST_WORKERS)
use(_C.DATA.WORKERS)
"""


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [("y.yaml", [9, 3, 2]), ("y.yaml DATA.WORKERS 20", [20, 3, 2]), ("no.yaml", [None, None, 2])],
)
def test_yacs(arguments, expected):
    assert workers(YACS, arguments, {"y.yaml": "DATA:\n  WORKERS: 9\n"}) == expected


MMENGINE = """
import argparse
from mmengine.config import Config, DictAction
from mmengine.runner import Runner
parser = argparse.ArgumentParser()
parser.add_argument('config')
parser.add_argument('--cfg-options', nargs='+', action=DictAction)
args = parser.parse_args()
cfg = Config.fromfile(args.config)
if args.cfg_options is not None:
    cfg.merge_from_dict(args.cfg_options)
Runner.from_cfg(cfg).train()
"""
BASE = """
n = 6
train_dataloader = dict(batch_size=2, num_workers=2)
val_dataloader = dict(num_workers=3)
"""


@pytest.mark.parametrize(
    ("config", "arguments", "expected"),
    [
        ("_base_ = './base.py'", "", [2, 3]),
        ("_base_ = ['base.py']\ntrain_dataloader = dict(num_workers=16)", "", [16, 3]),
        ("_base_ = 'base.py'", "--cfg-options a=1 train_dataloader.num_workers=32", [32, 3]),
        ("_base_ = 'base.py'\ntrain_dataloader = dict(num_workers={{_base_.n}})", "", [6, 3]),
        ("_base_ = 'base.py'\n_base_.train_dataloader.num_workers = 7", "", [7, 3]),
        ("_base_ = 'base.py'\nval_dataloader = dict(_delete_=True, batch_size=1)", "", [2]),
        ("_base_ = ['base.py', 'mmdet::x.py']", "", [2, 3]),
        ("_base_ = 'own.py'", "", [None]),
        (
            "from mmengine.config import read_base\nwith read_base():\n  from .base import *\n"
            "train_dataloader.update(num_workers=n)",
            "",
            [6, 3],
        ),
    ],
)
def test_mmengine(config, arguments, expected):
    files = {"configs/base.py": BASE, "configs/own.py": config}
    assert workers(MMENGINE, f"configs/own.py {arguments}", files) == expected


def test_a_registry_builds_what_a_config_names():
    script = """
        from mmengine import Registry
        THINGS = Registry('thing')
        @THINGS.register_module()
        class Thing:
            def __init__(self, n=1): use(n)
        THINGS.build(dict(type='Thing', n=5))
    """
    assert workers(script) == [5]


@pytest.mark.parametrize(
    "code",
    [
        "class A(dict):\n  __getattr__ = dict.__getitem__\ndata = A(cfg['data'])",
        "class A(dict):\n  __getattr__ = dict.get\ndata = A(cfg['data'])",
        "class A(dict):\n  def __init__(self, d):\n    super().__init__(d)\n"
        "    self.__dict__ = self\ndata = A(cfg['data'])",
        "import json, types\ndef hook(d): return types.SimpleNamespace(**d)\n"
        "data = json.load(open('c.json'), object_hook=hook).data",
        "import json, munch\ndata = json.loads(json.dumps(cfg), object_hook=munch.Munch).data",
        "import wandb\nwandb.init(config=cfg['data'])\ndata = wandb.config",
    ],
)
def test_home_made_attribute_access(code):
    assert workers(f"{LOAD}{code}\nuse(data.workers)", files=FILES) == [12]


def test_a_sweep_may_set_any_of_wandbs_settings():
    script = "import wandb\nwandb.agent('id', lambda: use(wandb.init(config={'n': 9}).config.n))"
    assert workers(script) == [None]


@pytest.mark.parametrize(
    ("arguments", "expected"), [("", 2), ("--config a.txt", 12), ("--config a.txt --N_jobs 5", 5)]
)
def test_configargparse(arguments, expected):
    script = """
        import configargparse
        parser = configargparse.ArgumentParser()
        parser.add_argument("--config", is_config_file=True)
        parser.add_argument("--N_jobs", type=int, default=2)
        use(parser.parse_args().N_jobs)
    """
    assert workers(script, arguments, {"a.txt": "fast\nN_jobs = 12  # many\n"}) == [expected]


@pytest.mark.parametrize(("count", "expected"), [(32, ["configs/big.py:2"]), (2, [])])
def test_an_mmengine_config_that_nothing_names_is_judged_on_every_gpu(count, expected):
    files = {
        "configs/base.py": BASE,
        "configs/big.py": f"_base_ = 'base.py'\ntrain_dataloader = dict(num_workers={count})",
    }
    findings = check(files, machine(cores=64, gpus=8))
    assert [where(f.primary.span) for f in findings if f.severity != "note"] == expected


def test_a_package_loads_every_module_that_stands_for_one_of_its_names():
    """Otherwise a result would depend on which files the process had traced before."""
    for module in PACKAGES:
        importlib.import_module(f"{frameworks.__name__}.{module}")
    for table in (registry.CALLS, registry.VALUES, registry.CONSTRUCTORS, registry.CLASS_METHODS):
        for name, handler in table.items():
            module = getattr(handler, "func", handler).__module__.partition(".frameworks.")[2]
            if module.startswith(("config.", "flags.")) and not name.startswith("mm"):
                assert name.partition(".")[0] in PACKAGES[module].split(), name


def test_a_dictionary_that_contains_itself_ends_as_unknown():
    script = """
        from omegaconf import OmegaConf
        d = {}
        d["a"] = d["b"] = d
        use(OmegaConf.merge(OmegaConf.load("absent.yaml"), d, d).get("n", 3))
    """
    assert workers(script) == [None]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("!python train.py 12", 12),
        ("n = 6\n!python train.py {n}", 6),
        ("n = 6\n!python train.py $n", 6),
        ("%env W=7\n!python train.py $W", 7),
        ("%run train.py 9", 9),
        ("%%bash\nN=5\npython train.py $N", 5),
        ("%cd sub\n!python inner.py", 3),
    ],
)
def test_a_notebook_launches_scripts(source, expected):
    cells = [{"cell_type": "code", "source": source.splitlines(True)}]
    files = {
        "n.ipynb": json.dumps({"cells": cells}, indent=1),
        "sink.py": SINK,
        "train.py": "import sys, sink\nsink.use(int(sys.argv[1]))",
        "sub/inner.py": "import sink\nsink.use(3)",
    }
    job = next(job for job in jobs(files) if job.entry.endswith(".ipynb"))
    assert [count.value for count in loaders_of(job)] == [expected]
