import ast
import json
import textwrap
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import machine, project

from perflint.advice.writing import write
from perflint.api import Session

PROBED = machine(8, source="probe")
RANKS = """\
import torch
import torch.multiprocessing as mp


def train(rank):
    torch.randn(64, 64) @ torch.randn(64, 64)


if __name__ == "__main__":
    mp.spawn(train, nprocs=4)
"""
SOLVE = "import numpy as np\n\nnp.linalg.svd(np.ones((900, 900)))\n"
SWEEP = "for seed in 1 2 3 4; do\n    python solve.py $seed &\ndone\nwait\n"
POOL = """
def work(path):
    return np.linalg.svd(np.load(path))


if __name__ == "__main__":
    with multiprocessing.Pool(8) as pool:
        pool.map(work, open("paths.txt"))
"""
LOADER = """\
import torch
import yaml

config = yaml.safe_load(open("config.yaml"))
for batch in torch.utils.data.DataLoader(range(9), num_workers=config["workers"]):
    batch.cuda()
"""


def run_fix(folder, hardware=None, unsafe=True):
    with Session([folder], hardware=hardware or machine(8), processes=1, cache=False) as session:
        outcome = session.fix(unsafe)
    assert write(outcome.changes) == []
    return outcome


def fixed(files, name, hardware=None, unsafe=True):
    """A file's text after fixing, which must leave no finding and nothing for a second run."""
    folder = project(files)
    outcome = run_fix(folder, hardware, unsafe)
    assert (outcome.refused, outcome.remaining) == ([], [])
    assert [Path(change.path).name for change in outcome.changes] == [name]
    assert run_fix(folder, hardware, unsafe).changes == []
    return Path(folder, name).read_bytes().decode()


def notebook(*cells):
    stored = [{"cell_type": "code", "source": cell.splitlines(keepends=True)} for cell in cells]
    return json.dumps({"cells": stored, "metadata": {}, "nbformat": 4}, indent=1)


def test_a_variable_is_exported():
    script = "OMP_NUM_THREADS=2  # each\n" + SWEEP
    assert (
        fixed({"run.sh": script, "solve.py": SOLVE}, "run.sh", unsafe=False) == "export " + script
    )


def test_variables_move_above_the_import_with_their_comments():
    variables = (
        'os.environ["OMP_NUM_THREADS"] = "1"  # one each\nos.environ["MKL_NUM_THREADS"] = "1"\n'
    )
    before = (
        f'"""Docs."""\nimport multiprocessing\nimport numpy as np\nimport os\n{variables}{POOL}'
    )
    after = (
        f'"""Docs."""\nimport multiprocessing\nimport os\n{variables}\nimport numpy as np\n{POOL}'
    )
    assert fixed({"job.py": before}, "job.py", unsafe=False) == after


def test_an_export_through_a_child_shell_becomes_an_assignment():
    before = 'import os\nos.system("export OMP_NUM_THREADS=2")\n' + RANKS
    after = 'import os\nos.environ["OMP_NUM_THREADS"] = "2"\n' + RANKS
    assert fixed({"job.py": before}, "job.py", unsafe=False) == after


def test_an_import_goes_above_a_line_that_also_loads_the_library():
    before = f"import multiprocessing, numpy as np\n{POOL}"
    text = fixed({"job.py": before}, "job.py")
    assert text == f'import os\n\nos.environ["OPENBLAS_NUM_THREADS"] = "1"\n{before}'


def test_the_advice_names_the_edit_where_the_obvious_one_is_ruled_out():
    script = f"OMP_NUM_THREADS=2\n{SWEEP}nproc\n"
    ((finding, fix),) = run_fix(project({"run.sh": script, "solve.py": SOLVE})).applied
    assert finding.advice.startswith(fix.description)
    assert "OPENBLAS_NUM_THREADS=2" in fix.description


def test_a_count_waits_for_unsafe_fixes():
    outcome = run_fix(project({"job.py": RANKS}), unsafe=False)
    assert (outcome.changes, outcome.unsafe_available) == ([], 1)


def test_a_missing_limit_is_an_expression_at_the_start_of_each_process():
    limit = "    # No more than 1/4 of the CPUs that the job may use.\n"
    limit += "    torch.set_num_threads(max(1, len(os.sched_getaffinity(0)) // 4))\n"
    expected = "import os\n\n" + RANKS.replace("(rank):\n", "(rank):\n" + limit)
    assert fixed({"job.py": RANKS}, "job.py", PROBED) == expected


def test_the_expression_suits_the_platform():
    text = fixed({"job.py": RANKS}, "job.py", machine(8, os="macos", source="probe"))
    assert "max(1, (os.cpu_count() or 1) // 4)" in text


def test_a_limit_goes_where_the_script_fans_out():
    text = fixed({"run.sh": SWEEP, "solve.py": SOLVE}, "run.sh", PROBED)
    assert "    cpu_share=$(($(OMP_NUM_THREADS='' nproc) / 4))\n" in text
    assert "    export OPENBLAS_NUM_THREADS=$((cpu_share < 1 ? 1 : cpu_share))\n" in text


def test_a_bare_number_is_written_for_declared_hardware_only():
    files = {"train.py": LOADER, "config.yaml": "workers: 32  # per rank\n"}
    assert fixed(files, "config.yaml") == "workers: 7  # per rank\n"
    bounded = 'min(config["workers"], max(1, len(os.sched_getaffinity(0)) - 1))'
    assert f"num_workers={bounded}" in fixed(files, "train.py", PROBED)


def test_a_constant_that_sets_two_counts_is_changed_at_the_one_site():
    before = "N = 4\n" + RANKS.replace("nprocs=4", "nprocs=N")
    before = before.replace("(rank):\n", "(rank):\n    torch.set_num_threads(N)\n")
    text = fixed({"job.py": before}, "job.py")
    assert "N = 4\n" in text
    assert "nprocs=N" in text


@pytest.mark.parametrize(
    ("value", "new"), [('"8"', '"2"'), ("str(8)", "str(2)"), ("str(os.cpu_count())", "str(2)")]
)
def test_a_variable_set_in_python_stays_a_string(value, new):
    before = f'import os\nos.environ["OMP_NUM_THREADS"] = {value}\n' + RANKS
    assert fixed({"job.py": before}, "job.py") == before.replace(value, new)


def test_a_directive_moves_above_the_first_command():
    late = "#SBATCH --cpus-per-task=4\n"
    before = f"#!/bin/bash\n#SBATCH -N 1\nset -e\n{late}python solve.py\n"
    after = f"#!/bin/bash\n#SBATCH -N 1\n{late}set -e\npython solve.py\n"
    assert fixed({"job.sbatch": before, "solve.py": SOLVE}, "job.sbatch") == after


def test_a_misspelt_name_is_corrected():
    before = "export OMP_NUM_THREAD=2\n" + SWEEP
    text = fixed({"run.sh": before, "solve.py": SOLVE}, "run.sh")
    assert text == before.replace("THREAD", "THREADS")


def test_a_container_gets_the_variable_on_its_command_line():
    before = 'docker run --cpus 2 -v "$PWD":/app -w /app image python solve.py\n'
    text = fixed({"run.sh": before, "solve.py": SOLVE}, "run.sh")
    assert text == before.replace("run ", "run -e OPENBLAS_NUM_THREADS=2 ")


def test_a_pool_of_default_size_gets_a_count():
    code = "import multiprocessing\nimport os\n\nwith multiprocessing.Pool() as pool:\n"
    code += "    pool.map(abs, range(999))\n"
    text = fixed({"run.sh": "taskset -c 0,1 python job.py\n", "job.py": code}, "job.py")
    assert text == code.replace("Pool()", "Pool(processes=2)")


@pytest.mark.parametrize(
    ("given", "filled"),
    [
        ("None", "{}"),
        ("processes=None", "processes={}"),
        ("count", "count or {}"),
        ("8 if count else None", "(8 if count else None) or {}"),
    ],
)
def test_a_pool_that_is_given_none_gets_a_count_in_its_place(given, filled):
    code = "import multiprocessing\nimport os\n\ncount = None\n"
    code += "multiprocessing.Pool(GAP).map(abs, range(999))\n"
    files = {"run.sh": "taskset -c 0,1 python job.py\n", "job.py": code.replace("GAP", given)}
    expected = code.replace("GAP", filled.format(2))
    assert fixed(files, "job.py") == expected


def test_a_pod_gets_a_variable_beside_its_limit():
    manifest = """\
        apiVersion: v1
        kind: Pod
        spec:
          containers:
            - image: solver
              command: [python, solve.py]
              resources: {limits: {cpu: 2}}
        """
    text = fixed({"pod.yaml": manifest, "solve.py": SOLVE}, "pod.yaml", PROBED)
    added = (
        '      env:\n        - name: OPENBLAS_NUM_THREADS\n          value: "2"\n      resources'
    )
    assert text == textwrap.dedent(manifest).replace("      resources", added)


def test_a_compose_service_gets_a_variable():
    compose = "services:\n  a:\n    image: x\n    command: python solve.py\n    cpus: 2\n"
    compose += "    environment:\n      - SEED=1\n"
    text = fixed({"compose.yaml": compose, "solve.py": SOLVE}, "compose.yaml")
    assert text == compose.replace("- SEED", "- OPENBLAS_NUM_THREADS=2\n      - SEED")


def test_a_dockerfiles_word_becomes_a_number():
    image = 'FROM python\nCOPY solve.py .\nENV OMP_NUM_THREADS all\nCMD ["python", "solve.py"]\n'
    assert fixed({"Dockerfile": image, "solve.py": SOLVE}, "Dockerfile") == image.replace(
        "all", "8"
    )


def test_a_notebook_keeps_one_string_for_each_line():
    cells = ("import multiprocessing\nimport numpy as np", "%env OMP_NUM_THREADS=1\nx = 1", POOL)
    text = fixed({"job.ipynb": notebook(*cells)}, "job.ipynb", unsafe=False)
    first = "import multiprocessing\n%env OMP_NUM_THREADS=1\n\nimport numpy as np"
    assert text == notebook(first, "x = 1", POOL)


def test_a_julia_count_becomes_an_expression():
    before = "using LinearAlgebra\nBLAS.set_num_threads(64)\nsvd(rand(500, 500))\n"
    after = before.replace("64", "min(64, max(1, Sys.CPU_THREADS ÷ 2))")
    after = after.replace("BLAS", "# No more than 1/2 of the CPUs that the job may use.\nBLAS")
    assert fixed({"a.jl": before}, "a.jl", machine(8, 16, source="probe")) == after


@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("latin-1", "\n")])
def test_every_other_byte_is_kept(encoding, end):
    def stored(count):
        text = f"# coding: {encoding}\n# é \nimport os, torch\ntorch.set_num_threads({count})\t# x"
        return text.replace("\n", end).encode(encoding)

    folder = project({"a.py": stored(64)})
    run_fix(folder)
    assert Path(folder, "a.py").read_bytes() == stored(8)


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(
    st.integers(2, 8),
    st.sampled_from(["", "torch.set_num_threads(16)", "torch.set_num_threads(THREADS)"]),
    st.sampled_from(["", '"""Docs."""\n', "from __future__ import annotations\n", "import os\n"]),
    st.sampled_from(["    ", "\t"]),
)
def test_fixed_files_parse_and_a_second_run_changes_nothing(ranks, call, header, indent):
    text = RANKS.replace("=4", f"={ranks}").replace("(rank):\n", f"(rank):\n    {call}\n")
    text = header + text.replace("\n\n\ndef", "\nTHREADS = 12\ndef").replace("    ", indent)
    compile(ast.parse(fixed({"job.py": text}, "job.py", PROBED)), "job.py", "exec")
