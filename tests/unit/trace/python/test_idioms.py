"""Idioms of public training code, each beside the nearest variant that deserves a warning."""

import textwrap

import pytest
import support

HEADER = """\
import argparse, gc, os, threading
import multiprocessing as mp
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import torch
from torch.utils.data import DataLoader
from elsewhere import mystery

model = torch.nn.Linear(9, 9)
"""


def codes(code):
    """On 8 CPUs."""
    findings = support.check({"main.py": HEADER + textwrap.dedent(code)})
    return sorted({finding.code for finding in findings if str(finding.severity) != "note"})


# The rule, the code with a gap, what fills it harmlessly, and what fills it with a fault.
PAIRS = {
    "a loop that saves a figure is short": (
        "GC004",
        """
        rows = pd.DataFrame()
        for name in mystery.names:
            rows = pd.concat([rows, mystery.table(name)])
            GAP
        """,
        "plt.savefig(name)",
        "print(name)",
    ),
    "a loop over a comma-separated setting is short": (
        "GC006",
        """
        for name in GAP:
            with mp.Pool(2) as pool:
                pool.map(print, mystery.lines(name))
        """,
        'mystery.splits.split(",")',
        "range(500)",
    ),
    "scores grow beside generated tokens": (
        "GC004",
        """
        tokens, scores = torch.zeros(1, 1), torch.zeros(1, 1)
        for _ in range(500):
            with torch.no_grad():
                new = mystery.head(model(torch.ones(9)))
                scores = torch.cat([scores, new])
                GAP
        """,
        "tokens = torch.cat([tokens, model(tokens)])",
        "pass",
    ),
    "a thread for an errand": (
        "CPU003",
        """
        def draw():
            np.sort(mystery.image)
        for batch in DataLoader(mystery.data):
            GAP
        """,
        "; ".join(["threading.Thread(target=draw).start()"] * 12),
        "[mp.Process(target=draw).start() for _ in range(12)]",
    ),
    "workers capped by the length of the data": (
        "CPU003",
        """
        class Images(torch.utils.data.Dataset):
            def __len__(self): return len(mystery.files)
            def __getitem__(self, index): return index
        data = Images()
        for batch in DataLoader(data, num_workers=min(GAP, len(data))):
            pass
        """,
        "4",
        "32",
    ),
    "a script that imports itself": (
        "CPU003",
        """
        def train():
            for batch in DataLoader(mystery.data, num_workers=GAP):
                pass
        def start():
            from main import train as again
            again()
        if __name__ == "__main__":
            start()
        """,
        "4",
        "32",
    ),
    "the first rank and the others use one loader": (
        "CPU003",
        """
        def epoch(loader):
            for batch in loader:
                pass
        def run(rank):
            loader = DataLoader(mystery.data, num_workers=GAP)
            if rank == 0:
                epoch(loader)
            else:
                epoch(loader)
        torch.multiprocessing.spawn(run, nprocs=4)
        """,
        "1",
        "6",
    ),
    "a whole output is kept": (
        "GC005",
        """
        def epoch(module, batches):
            kept = []
            for batch in batches:
                output = module.step(batch)
                output["loss"].backward()
                GAP
                kept.append(output)
        """,
        'output["loss"] = output["loss"].detach()',
        "pass",
    ),
    "a term of the loss is kept": (
        "GC005",
        """
        def epoch(module, batches):
            kept = []
            for batch in batches:
                fit, penalty = module.losses(batch)
                loss = fit + penalty if module.penalised else fit
                loss.backward()
                kept.append(GAP)
        """,
        "penalty.item()",
        "penalty",
    ),
    "a library's data module": (
        "CPU003",
        """
        import lightning
        from pl_bolts.datamodules import CIFAR10DataModule
        lightning.Trainer().fit(mystery.model, CIFAR10DataModule(num_workers=GAP))
        """,
        "4",
        "32",
    ),
    "a step that has a loop of its own": (
        "GC003",
        """
        def fit(batches):
            for step, batch in enumerate(batches):
                for row, length in enumerate(batch.lengths):
                    batch.labels[row, length:] = -100
                model(batch).backward()
                GAP gc.collect()
        """,
        "if step % 10 == 0:",
        "if True:",
    ),
    "background threads outside a loop": (
        "CPU003",
        """
        def draw():
            np.sort(mystery.image)
        GAP
        """,
        "; ".join(["threading.Thread(target=draw, daemon=True).start()"] * 12),
        "[threading.Thread(target=draw, daemon=True).start() for _ in range(12)]",
    ),
    "validation that draws its batches with next": (
        "CPU003",
        """
        held_out = iter(DataLoader(mystery.held_out, num_workers=7))
        for batch in DataLoader(mystery.data, num_workers=7):
            for _ in range(GAP):
                next(held_out)
        """,
        "mystery.batches",
        "2",
    ),
    "a count in an option, in a function that no job calls": (
        "CPU001",
        """
        import onnxruntime
        def time_model(path, inputs):
            options = onnxruntime.SessionOptions()
            options.intra_op_num_threads = GAP
            session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
            session.run(None, inputs)
        """,
        "4",
        "32",
    ),
    "backward in an inner loop": (
        "GC003",
        """
        def profile(layers, x):
            for layer in layers:
                try:
                    GAP
                        layer(x).backward()
                finally:
                    gc.collect()
        """,
        "for _ in range(10):",
        "with torch.enable_grad():",
    ),
}


@pytest.mark.parametrize(("rule", "code", "harmless", "faulty"), PAIRS.values(), ids=PAIRS)
def test_only_the_fault_is_reported(rule, code, harmless, faulty):
    assert codes(code.replace("GAP", harmless)) == []
    assert codes(code.replace("GAP", faulty)) == [rule]


NEEDS_A_CONFIG = """
import argparse, json
from torch.utils.data import DataLoader
parser = argparse.ArgumentParser()
parser.add_argument("--config", required=True)
with open(parser.parse_args().config) as file:
    workers = json.load(file)["workers"]
for batch in DataLoader(range(9), num_workers=workers):
    pass
"""


@pytest.mark.parametrize(
    ("readme", "flagged"),
    [
        ("python train.py --seed 1 \\\n  --config big.json", True),
        ("python train.py --config <file>.json\npython train.py --config=big.json", True),
        ("python train.py --config small.json", False),
        ("python pretrain.py --config big.json", False),
    ],
)
def test_a_required_config_is_the_one_that_the_readme_gives(readme, flagged):
    files = {"big.json": '{"workers": 32}', "small.json": '{"workers": 2}'}
    findings = support.check({**files, "train.py": NEEDS_A_CONFIG, "README.md": readme})
    assert [support.where(f.primary.span) for f in findings] == ["big.json:1"] * flagged
    assert all("--config big.json" in " ".join(f.assumptions) for f in findings)


FLUX = """
using Flux
m = Chain(Dense(4 => WIDTH), Dense(WIDTH, 2))
for i in 1:999
    m(rand(4, 32))
end
"""
IN_A_CONTAINER = {
    "one product": ("a.py", "import numpy as np\nnp.linalg.svd(np.load('x.npy'))", "note"),
    "many products": (
        "a.py",
        "import numpy as np\nx = np.load('x.npy')\nfor _ in range(999): np.linalg.svd(x)",
        "error",
    ),
    "a fit by default": ("a.py", "import lightgbm\nlightgbm.train({}, data)", "error"),
    "a tiny network": ("a.jl", FLUX.replace("WIDTH", "10"), "note"),
    "a wide network": ("a.jl", FLUX.replace("WIDTH", "1024"), "error"),
}


@pytest.mark.parametrize(("name", "code", "severity"), IN_A_CONTAINER.values(), ids=IN_A_CONTAINER)
def test_a_default_pool_under_the_machines_quota_matters_if_it_is_kept_busy(name, code, severity):
    findings = support.check({name: code}, support.machine(cores=64, cpu_quota=4))
    assert [str(f.severity) for f in findings if f.code.startswith("CPU")] == [severity]


def test_a_profiler_passes_the_allocation_on_to_its_script():
    script = HEADER + "for batch in DataLoader(mystery.data, num_workers=4): pass"
    batch = "#!/bin/bash\n#SBATCH --cpus-per-task=1\nkernprof -o out.lprof -l train.py"
    findings = support.check({"job.slurm": batch, "train.py": script})
    assert [(f.code, f.evidence.demand, f.evidence.budget) for f in findings] == [("CPU003", 5, 1)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [("OMP_NUM_THREAD", ["CPU005"]), ("OMP_NUM_THREADS", []), ("NUM_THREADS", [])],
)
def test_a_misspelt_variable_is_reported_though_no_pool_is_seen_at_work(name, expected):
    findings = support.check({"run.sh": f"export {name}=2\npython a.py", "a.py": "import torch"})
    assert [finding.code for finding in findings] == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("OMP_NUM_THREADS=4", ["CPU005"]),
        ("export OMP_NUM_THREAD=4", ["CPU005"]),
        ("export OMP_NUM_THREADS=4", []),
        ("OMP_NUM_THREADS=1", []),
    ],
)
def test_a_launchers_own_limit_replaces_one_that_was_not_exported(line, expected):
    script = f"{line}\ntorchrun --nproc_per_node 2 a.py"
    assert [f.code for f in support.check({"run.sh": script, "a.py": "import torch"})] == expected


@pytest.mark.parametrize(("gpus", "severity"), [(1, "note"), (4, "error")])
def test_ranks_that_each_need_a_gpu_are_meant_for_a_larger_machine(gpus, severity):
    script = HEADER + "model.cuda()\nfor batch in DataLoader(mystery.data, num_workers=8): pass"
    files = {"run.sh": "torchrun --nproc_per_node 4 a.py", "a.py": script}
    findings = support.check(files, support.machine(gpus=gpus))
    assert [(f.code, str(f.severity)) for f in findings] == [("CPU003", severity)]


@pytest.mark.parametrize(("other", "runs"), [("inference_mode", 1), ("enable_grad", 2)])
def test_a_function_under_either_of_two_like_decorators_is_traced_once(other, runs):
    code = f"""
@(torch.no_grad if mystery else torch.{other})()
def evaluate():
    mp.Pool(3).map(mystery, range(99))
evaluate()
"""
    (job,) = support.jobs({"main.py": HEADER + code})
    assert len(job.body.groups) == runs


@pytest.mark.parametrize(
    ("first_line", "manifest", "found"),
    [
        ("from .other import name", "", []),
        ("", '[project.scripts]\ngo = "pkg.cli:main"\n', []),
        ("", "", ["CPU002"]),  # run by its path, it never imports its package
    ],
)
def test_a_package_limits_the_threads_of_a_script_that_is_run_by_name(first_line, manifest, found):
    project = {
        "pyproject.toml": manifest,
        "pkg/__init__.py": "import os\nos.environ['OMP_NUM_THREADS'] = '1'\n",
        "pkg/other.py": "name = 1\n",
        "pkg/cli.py": f"""
            {first_line}
            import multiprocessing, numpy
            def main():
                multiprocessing.Pool(8).map(lambda i: numpy.linalg.inv(numpy.eye(900)), range(99))
            if __name__ == "__main__":
                main()
        """,
    }
    assert [finding.code for finding in support.check(project)] == found
