import pytest
from config_support import workers

RECORDS = """
from dataclasses import dataclass, field
from typing import Annotated, Optional

@dataclass
class Data:
    num_workers: int = 2

@dataclass
class Config:
    data: Data = field(default_factory=lambda: Data(num_workers=3))
    debug: bool = False
"""
# Each takes --num_workers or its dashed form, whose default is 2.
FLAT = {
    "click": "import click\n@click.command()\n@click.option('-j', '--num-workers', default=2)\n"
    "def main(num_workers): use(num_workers)\nmain()",
    "typer": "import typer\ndef main(num_workers: int = 2): use(num_workers)\ntyper.run(main)",
    "typer option": "import typer\napp = typer.Typer()\n@app.command()\n"
    "def main(n: int = typer.Option(2, '--num-workers')): use(n)\napp()",
    "typer annotated": "import typer\napp = typer.Typer()\n@app.command()\n"
    "def main(n: Annotated[int, typer.Option('--num-workers')] = 2): use(n)\napp()",
    "fire": "import fire\ndef main(num_workers=2): use(num_workers)\nfire.Fire(main)",
    "fire kwargs": "import fire\ndef main(**kw): use(Data(**kw).num_workers)\nfire.Fire(main)",
    "tyro": "import tyro\nuse(tyro.cli(Data).num_workers)",
    "absl": "from absl import app, flags\nflags.DEFINE_integer('num_workers', 2, '')\n"
    "app.run(lambda argv: use(flags.FLAGS.num_workers))",
    "absl holder": "from absl import flags\n"
    "N = flags.DEFINE_integer('num_workers', 2, '')\nuse(N.value)",
    "simple_parsing": "import simple_parsing\nuse(simple_parsing.parse(Data).num_workers)",
    "simple_parsing parser": "import simple_parsing\np = simple_parsing.ArgumentParser()\n"
    "p.add_arguments(Data, dest='data')\nuse(p.parse_args().data.num_workers)",
    "jsonargparse": "import jsonargparse\ndef main(num_workers: int = 2): use(num_workers)\n"
    "jsonargparse.CLI(main)",
    "transformers": "from transformers import HfArgumentParser\n"
    "data, _ = HfArgumentParser((Data, Config)).parse_args_into_dataclasses()\n"
    "use(data.num_workers)",
}


@pytest.mark.parametrize("library", FLAT)
@pytest.mark.parametrize(
    ("arguments", "expected"), [("", 2), ("{} 12", 12), ("{}=12", 12), ("{} $(cat n)", None)]
)
def test_a_flag_or_its_default(library, arguments, expected):
    flag = "--num-workers" if library.startswith(("click", "typer", "tyro")) else "--num_workers"
    assert workers(RECORDS + FLAT[library], arguments.format(flag)) == [expected]


DRACCUS = (
    "import draccus\n@draccus.wrap()\ndef main(cfg: Config): use(cfg.data.num_workers)\nmain()"
)
TYRO = "import tyro\nc = tyro.cli(Config)\nuse(1 if c.debug else c.data.num_workers)"


@pytest.mark.parametrize(
    ("script", "arguments", "expected"),
    [
        (TYRO, "", 3),
        (TYRO, "--data.num-workers 9 --no-debug", 9),
        (TYRO, "--debug --data.num-workers 9", 1),
        (DRACCUS, "--config_path c.yaml", 7),
        (DRACCUS, "--data.num_workers=9 --config_path c.yaml", 9),
        (DRACCUS, "--config_path absent.yaml", None),
        ("import simple_parsing as s\nuse(s.parse(Config).data.num_workers)", "--num_workers 9", 9),
    ],
)
def test_nested_records(script, arguments, expected):
    assert workers(RECORDS + script, arguments, {"c.yaml": "data:\n  num_workers: 7"}) == [expected]


GROUP = """
import click
@click.group()
@click.option("--scale", type=int, default=1, envvar="SCALE")
@click.pass_context
def cli(ctx, scale):
    ctx.ensure_object(dict)
    ctx.obj["scale"] = scale

@cli.command()
@click.option("--fast/--slow", default=False)
@click.argument("n", type=int)
@click.pass_obj
def run_all(obj, fast, n):
    use(obj["scale"] * n * (2 if fast else 1))

@cli.command("other")
def second():
    use(7)

cli()
"""


@pytest.mark.parametrize(
    ("variables", "arguments", "expected"),
    [
        ("", "run-all 3", [3]),
        ("", "--scale 4 run-all --fast 3", [24]),
        ("SCALE=5", "run-all 3", [15]),
        ("", "other", [7]),
        ("", "", [None, 7]),
    ],
)
def test_a_click_group(variables, arguments, expected):
    assert workers(GROUP, arguments, variables=variables) == expected


def test_fire_picks_a_method():
    script = """
        import fire
        class App:
            def __init__(self, scale=1): self.scale = scale
            def train(self, n): use(self.scale * n)
            def test(self): use(7)
        fire.Fire(App)
    """
    assert workers(script, "train 3 --scale 4") == [12]


def test_a_config_flag_loads_a_python_file():
    script = """
        from ml_collections import config_flags
        CONFIG = config_flags.DEFINE_config_file("config")
        use(CONFIG.value.a); use(CONFIG.value.b)
    """
    config = "import ml_collections as m\ndef get_config():\n  return m.ConfigDict(dict(a=3, b=4))"
    assert workers(script, "--config c.py --config.b=9", {"c.py": config}) == [3, 9]


def test_training_arguments_take_their_flags():
    script = """
        from transformers import HfArgumentParser, TrainingArguments
        (args,) = HfArgumentParser(TrainingArguments).parse_args_into_dataclasses()
        use(args.dataloader_num_workers)
    """
    assert workers(script, "--bf16 --dataloader_num_workers 16") == [16]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("use(Config().data.num_workers)", 3),
        ("use(Data(5).num_workers)", 5),
        ("use(Data.__dataclass_fields__['num_workers'].default)", 2),
        ("import unread\nuse(Data(**unread.options).num_workers)", None),
        ("import dataclasses as d\nuse(d.replace(Data(), num_workers=6).num_workers)", 6),
        ("import dataclasses as d\nuse(d.asdict(Config())['data']['num_workers'])", 3),
        (
            "@dataclass\nclass D(Data):\n  k: int = 4\n"
            "  def __post_init__(self): self.num_workers *= self.k\nuse(D().num_workers)",
            8,
        ),
        ("import attrs\n@attrs.define\nclass A:\n  n: int = attrs.field(default=4)\nuse(A().n)", 4),
        (
            "from typing import NamedTuple\nclass T(NamedTuple):\n  a: int\n  n: int = 4\n"
            "a, n = T(1)\nuse(n)",
            4,
        ),
        ("import collections\nuse(collections.namedtuple('T', 'a n')(1, n=4).n)", 4),
    ],
)
def test_records(code, expected):
    assert workers(RECORDS + code) == [expected]


PYDANTIC = """
from pydantic import BaseModel, Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

class Data(BaseModel):
    workers: int = Field(2, ge=0)

    @field_validator("workers")
    @classmethod
    def clamp(cls, value):
        return min(value, 20)

class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_file=".env", env_prefix="APP_", env_nested_delimiter="__")
    n: int = 1
    n_more: int = 3
    jobs: int = Field(default=4, alias="JOBS")
    data: Data = Data()
"""


@pytest.mark.parametrize(
    ("variables", "expression", "expected"),
    [
        ("", "Settings().n", 12),
        ("", "Settings().n_more", 3),
        ("APP_N=6", "Settings().n", 6),
        ("APP_N=6", "Settings(n=7).n", 7),
        ("", "Settings(_env_file=None).n", 1),
        ("JOBS=9", "Settings().jobs", 9),
        ("APP_DATA__WORKERS=8", "Settings().data.workers", 8),
        ("", "Data.model_validate({'workers': '64'}).workers", 20),
        ("", "Settings(data={'workers': 5}).model_dump()['data']['workers']", 5),
    ],
)
def test_pydantic(variables, expression, expected):
    files = {".env": "APP_N=12\n"}
    assert workers(f"{PYDANTIC}use({expression})", "", files, variables) == [expected]


LIGHTNING = """
import lightning as L
from lightning.pytorch.cli import LightningCLI
from torch.utils.data import DataLoader

class Model(L.LightningModule):
    def __init__(self, width: int = 5): super().__init__()
    def training_step(self, batch, index): pass

class Data(L.LightningDataModule):
    def __init__(self, n: int = 2):
        super().__init__()
        self.n = n
    def train_dataloader(self): return DataLoader([1], num_workers=self.n)

class Linked(LightningCLI):
    def add_arguments_to_parser(self, parser):
        parser.link_arguments("model.width", "data.n")
"""


@pytest.mark.parametrize(
    ("call", "arguments", "expected"),
    [
        ("LightningCLI(Model, Data)", "fit", 2),
        ("LightningCLI(Model, Data)", "fit -c plain.yaml", 8),
        ("LightningCLI(Model, Data)", "fit --config plain.yaml --data.n=16", 16),
        ("LightningCLI(Model, Data)", "fit --data.n 16 --config plain.yaml", 8),
        ("LightningCLI(Model, Data)", "fit --config absent.yaml", None),
        ("LightningCLI(Model)", "fit --config named.yaml", 9),
        ("LightningCLI(Model)", "fit --data Data --data.init_args.n 3", 3),
        ("Linked(Model, Data)", "fit --model.width 7", 7),
    ],
)
def test_lightning_cli(call, arguments, expected):
    files = {
        "plain.yaml": "data:\n  n: 8",
        "named.yaml": "data:\n  class_path: train.Data\n  init_args:\n    n: 9",
    }
    assert workers(LIGHTNING + call, arguments, files) == [expected]
