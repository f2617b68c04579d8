"""A secret at each `§` of a project appears in nothing that perflint prints or stores."""

import json
import os
import random
import re
import string
from pathlib import Path

import pytest
from commands import perflint
from support import write

from perflint.cli.check import FORMATS

LOADER = """\
import argparse, numpy as np
from torch.utils.data import DataLoader
p = argparse.ArgumentParser("§"); p.add_argument("--workers", type=int, default=64, help="§")  # §
p.add_argument("--id", default="§")
args = p.parse_known_args()[0]
rows = np.load("https://me:§@host.example/x.npy?sig=§")
for batch in DataLoader(open('§'), 256, num_workers=args.workers, collate_fn=f(b"§", {"a": "§"})):
    print(batch, f"{batch} §", '''§
§''')
"""
SOLVE = 'import numpy as np\nfor i in range(999): np.linalg.svd(np.load("§"))\n'
START = "python train.py § --workers 64 --id § --db=pg://me:p@/§@h/x -x§ a.b=§ A.B §"
CELL = ["import torch\n", "%env ID=§\n", "login('§'); torch.set_num_threads(64)  # §\n", "!get §"]
PROJECTS = {
    "python": {"train.py": LOADER},
    "notebook": {
        "a.ipynb": json.dumps(
            {"cells": [{"cell_type": "code", "outputs": [{"text": "§"}], "source": CELL}]}, indent=1
        )
    },
    "shell": {
        "train.py": LOADER,
        "run.sh": """\
            ID=§; W=64; other='§ §' # §
            ARGS=(--id § "§")
            X=§ Y="${Y:-§}" torchrun --nproc-per-node 2 --rdzv-id § train.py --id \\
              § --workers "$W" --x "$(cat <<< §)" 'a=§' --y={"k":"§"} > §
            python § --workers § --id §
            OMP_NUM_THREADS=§ python -m absent § --num_workers 64
            source §; cd §; sh -c "run § --id §"
            """,
    },
    "slurm": {
        "train.py": LOADER,
        "job.sbatch": f"#!/bin/bash\n#SBATCH -c 2 -A § --export=ALL,A=§\nsrun {START}\n",
    },
    "make": {
        "train.py": LOADER,
        "Makefile": f"ID ?= §\nW := 64 # §\nall:\n\t{START} --workers $(W)\n",
    },
    "procfile": {"train.py": LOADER, "Procfile": f"web: A=§ {START}\n"},
    "docker": {
        "solve.py": SOLVE,
        "Dockerfile": "FROM python:§\nCOPY . .\nARG A=§\nENV B=§ OMP_NUM_THREADS=64 C='§'\n"
        'ENV D §\nCMD ["python", "solve.py", "§", "--id", "§"]\n',
        "run.sh": "docker run --cpus 2 -e A=§ -v $PWD:/a -w /a me:§@r/i python solve.py §\n",
    },
    "compose": {
        "solve.py": SOLVE,
        ".env": "A=§\nTHREADS=64 # §\nB='§'\n",
        "compose.yaml": """\
            services:
              a:
                image: §
                environment: {a: §, OMP_NUM_THREADS: "${THREADS}", b: "§"}
                command: python solve.py § --id §
                cpus: 2 # §
            """,
    },
    "kubernetes": {
        "solve.py": SOLVE,
        "pod.yaml": """\
            apiVersion: v1
            kind: Pod
            spec:
              containers:
              - image: §
                env: [{"name":"a","value":"§"},{"name":"OMP_NUM_THREADS","value":"64"},
                  {name: b, value: §}]
                command: [python, solve.py, §, --id, "§"]
                resources: {limits: {cpu: 2}, x: § §}
            """,
    },
    "configs": {
        "a.py": """\
            import json, tomllib, torch, yaml
            from torch.utils.data import DataLoader
            torch.set_num_threads(json.load(open("a.json"))["threads"])
            for _ in DataLoader(x, num_workers=yaml.safe_load(open("a.yaml"))["workers"]): pass
            for _ in DataLoader(x, num_workers=tomllib.load(open("a.toml", "rb"))["t"]["n"]): pass
            """,
        "a.json": '{"a": "§", "threads": 64,\n "b": ["§", {"c": "§"}]}\n',
        "a.yaml": "a: |\n  §\nworkers: 64  # §\nb:\n- §\n",
        "a.toml": 'a = "§"\nt = {a = "§", n = 64, b = ["§"]}\nc = \'§\'\n',
    },
    "julia": {
        "a.jl": 'using LinearAlgebra\nENV["A"] = "§"; BLAS.set_num_threads(64) #= § =# # §\n'
        'A = svd(rand(900, 900)\' * f("§", `get §`, "$(g("§"))", raw"§"))\n'
    },
    "errors": {
        "compose.yaml": "services:\n  a:\n    image: x\n    b: *§\n",
        "pod.yaml": "apiVersion: v1\ncontainers: !§!§ [§\n",
        "a.py": 'import torch\nx = "§" "§\n',
        "b.py": "import torch, tomllib\ntorch.set_num_threads(tomllib.load(open('a.toml'))['n'])\n",
        "a.toml": 'a = "§"\na = §\n',
    },
}
ALPHABETS = [
    string.ascii_letters + string.digits,
    string.ascii_lowercase,
    string.ascii_uppercase + string.digits,
    string.ascii_letters + "-_./+@",
]


def planted(files, seed):
    """Each place gets a secret of its own, which begins and ends with a letter."""
    chance, secrets = random.Random(seed), []

    def secret(_):
        alphabet = ALPHABETS[(seed + len(secrets)) % len(ALPHABETS)]
        middle = "".join(chance.choices(alphabet, k=chance.randint(8, 16)))
        secrets.append(alphabet[9] + middle + alphabet[16])
        return secrets[-1]

    return {name: re.sub("§", secret, text) for name, text in files.items()}, secrets


def everything_shown(monkeypatch):
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", "summary.log")
    runs = [perflint("check", "--output-format", name) for name in FORMATS]
    runs += [perflint("plan", "--output-format", name) for name in ("text", "json")]
    runs.append(perflint("check", "--diff", "--unsafe-fixes"))
    assert all(run.status < 2 for run in runs)
    assert re.search(r"error\[|warning\[|skipped", runs[0].out)
    runs.append(perflint("check", "--update-baseline", "--baseline", "base.log"))
    runs.append(perflint("check", "--fix", "--unsafe-fixes"))
    stored = [Path(name).read_text() for name in ("summary.log", "base.log")]
    return "\n".join([*(run.out + run.err for run in runs), *stored])


@pytest.mark.parametrize("seed", range(int(os.environ.get("SECRET_SEEDS", "2"))))
@pytest.mark.parametrize("kind", PROJECTS)
def test_no_planted_secret_is_shown(kind, seed, monkeypatch):
    os.remove("train.py")
    files, secrets = planted(PROJECTS[kind], seed)
    write(".", files)
    shown = everything_shown(monkeypatch)
    halves = [half for secret in secrets for half in (secret[:7], secret[-7:])]
    assert [line for line in shown.split("\n") if any(half in line for half in halves)] == []


def test_a_baseline_is_the_same_whatever_the_secrets():
    baselines = set()
    for secret in ("qzv", "vzq"):
        write(".", {"run.sh": f"A={secret}\npython train.py {secret} --workers 64 --id {secret}\n"})
        write(".", {"train.py": LOADER.replace("§", secret)})
        perflint("check", "--update-baseline")
        baselines.add(Path("perflint-baseline.json").read_text())
    assert len(baselines) == 1
    assert "run.sh" in baselines.pop()


@pytest.mark.parametrize(
    ("flag", "name", "text"),
    [
        ("--hardware", "a.yaml", "physical_cores: qzv7\n"),
        ("--hardware", "a.yaml", "physical_cores: *qzv7\n"),
        ("--hardware", "a.env", "A=qzv7\n"),
        ("--config", "a.toml", 'fail-on = "qzv7"\n'),
        ("--config", "a.toml", 'jobs = [["run --id qzv7"]]\n'),
        ("--baseline", "a.json", '{"version": "qzv7"}'),
    ],
)
def test_nor_in_an_error_about_perflints_own_inputs(flag, name, text):
    write(".", {name: text})
    status, _, err = perflint("check", flag, name)
    assert (status, name in err, "qzv7" in err) == (2, True, False)
