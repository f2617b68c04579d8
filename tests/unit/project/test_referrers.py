import pytest
import support

from perflint.project.referrers import referrers

PROJECT = {
    "pyproject.toml": '[project.scripts]\nfit-it = "pkg.cli:main"',
    "pkg/__init__.py": "",
    "pkg/loader.py": "",
    "pkg/cli.py": "from . import (\n    other,\n    loader,\n)\n",
    "unrelated.py": "loader = 'a loader'\nprint(loader, 'data/loader/', 'loader.json')\n",
    "by_name.py": "target = 'pkg.loader.Loader'\n",
    "sweep.py": "import subprocess\nsubprocess.run(f'bash jobs/fit.sh {seed}', shell=True)\n",
    "jobs/fit.sh": "source env.sh\nfit-it\n",
    "jobs/env.sh": "export A=1\n",
    "app.py": "@hydra.main(config_path='conf')\ndef main(): ...\n",
    "conf/data/big.yaml": "workers: 4\n",
    ".env": "A=1",
    "compose.yaml": "services:\n  a: {build: .}\n",
    "Dockerfile": "FROM python\n",
}


def found(project, target):
    files = support.files_of(project)
    path = f"{files.root}/{target}"
    return set(map(support.name_of, referrers([path], set(files.listing) - {path}, files)))


@pytest.mark.parametrize(
    ("target", "expected"),
    [
        ("pkg/loader.py", {"pkg/cli.py", "by_name.py", "jobs/fit.sh", "sweep.py"}),
        ("pkg/__init__.py", {"by_name.py"}),
        ("jobs/env.sh", {"jobs/fit.sh", "sweep.py"}),
        ("conf/data/big.yaml", {"app.py"}),
        (".env", {"compose.yaml"}),
        ("Dockerfile", {"compose.yaml"}),
    ],
)
def test_whatever_may_lead_to_a_file_is_found(target, expected):
    assert expected <= found(PROJECT, target)


def test_a_variable_or_a_sentence_is_no_reference():
    assert "unrelated.py" not in found(PROJECT, "pkg/loader.py")
    assert found(PROJECT, "unrelated.py") == set()


def test_a_config_that_names_a_module_leads_on_only_through_hydra():
    project = {
        **PROJECT,
        "conf/data/big.yaml": "_target_: pkg.loader.Loader\n",
        "lister.py": "folder = 'conf'\n",
    }
    assert {"app.py", "lister.py"} & found(project, "pkg/loader.py") == {"app.py"}
    assert {"app.py", "lister.py"} <= found(project, "conf/data/big.yaml")


def test_a_name_with_hyphens_is_matched_whole():
    project = {"a-coco.py": "", "b.py": "_base_ = './a-coco.py'", "c.py": "_base_ = 'z-coco.py'"}
    assert found(project, "a-coco.py") == {"b.py"}


def test_a_script_chosen_by_a_glob_may_be_any():
    project = {"all.sh": "for f in exp/*.py; do python $f; done", "exp/one.py": ""}
    assert found(project, "exp/one.py") == {"all.sh"}


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ({"a.sh": "bash other/*.sh"}, set()),
        ({"a.sh": "bash exp/fit_$SIZE.sh"}, {"a.sh"}),
        ({"a.sh": "bash eval_${SIZE}.sh"}, set()),
        ({"a.sh": "source conf/$1.sh"}, set()),
        ({"a.sh": "bash $1.sh", "b.sh": "bash a.sh exp/fit_big"}, {"b.sh"}),
        ({"a.sh": "bash $NAME.sh", "b.sh": "NAME=fit_big", "c.sh": ". b.sh"}, {"b.sh", "c.sh"}),
        ({"a.sh": "# see exp/fit_big.sh"}, set()),
        ({"a.py": 'import subprocess\ndef f():\n    """As in\n    fit_big.sh."""\n'}, set()),
        ({"a.py": 'import subprocess\nline = """\nbash fit_big.sh\n"""\n'}, {"a.py"}),
        ({".github/workflows/model.yml": "run: exp/fit_big.sh"}, set()),
        ({"model.yml": "run: exp/fit_big.sh", "a.py": "key = 'model'"}, {"model.yml"}),
        ({"model.yml": "run: exp/fit_big.sh", "a.py": "open('model.yml')"}, {"model.yml", "a.py"}),
    ],
)
def test_a_launch_script_brings_in_only_what_can_run_it(others, expected):
    assert found({"exp/fit_big.sh": "", **others}, "exp/fit_big.sh") == expected


NAMESAKES = {
    "lib/__init__.py": "",
    "lib/utils.py": "",
    "lib/a/__init__.py": "",
    "lib/a/utils.py": "",
    "lib/a/relative.py": "from .utils import f\n",
    "lib/a/upward.py": "from .. import utils\n",
    "lib/a/sibling.py": "import utils\n",
    "absolute.py": "from lib.a import (\n    utils,\n)\n",
    "starred.py": "from lib.utils import *\n",
    "elsewhere/plain.py": "import os, utils\n",
    "elsewhere/moved.py": "import sys; sys.path.append('../lib/a')\nimport utils\n",
    "elsewhere/runs.py": "import subprocess\nsubprocess.run(['python', '-m', 'lib.a.utils'])\n",
    "elsewhere/talks.py": "import subprocess\nprint('see the utils')\n",
    "utils.sh": "",
    "one/logger.py": "",
    "one/main.py": "import logger\n",
    "two/logger.py": "",
    "two/main.py": "import logger\n",
}


def test_an_import_leads_to_its_own_module_and_to_no_namesake():
    assert found(NAMESAKES, "lib/a/utils.py") == {
        *("lib/a/relative.py", "lib/a/sibling.py", "absolute.py"),
        *("elsewhere/moved.py", "elsewhere/runs.py"),
    }
    assert {"lib/a/upward.py", "starred.py"} <= found(NAMESAKES, "lib/utils.py")
    assert {"lib/a/relative.py", "absolute.py"}.isdisjoint(found(NAMESAKES, "lib/utils.py"))
    assert found(NAMESAKES, "one/logger.py") == {"one/main.py"}


def test_a_shell_script_cannot_be_imported():
    assert found(NAMESAKES, "utils.sh") == set()


@pytest.mark.parametrize(
    ("name", "text", "leads"),
    [
        ("run.sh", "cd tools && python -m train", True),
        ("run.sh", "STAGE=train\npython -m $STAGE", True),
        ("run.sh", "torchrun --module tools.train", True),
        ("run.sh", "cd tools; gunicorn train:app", True),
        ("job.yaml", "args:\n  - -m\n  - train\n", True),
        ("Dockerfile", 'CMD ["python", "tools/train.py"]', True),
        ("run.sh", "echo train > train.txt; python -m other", False),
        (".gitignore", "*.py\ntrain.py\n", False),
    ],
)
def test_a_launch_file_names_a_module_as_a_command_would(name, text, leads):
    assert (name in found({"tools/train.py": "", name: text}, "tools/train.py")) is leads
