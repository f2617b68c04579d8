import pytest
from support import where
from training import LAPTOP, crowding, evidence

APP = """
import subprocess
import modal

app = modal.App(image=modal.Image.debian_slim().env({"PET_NPROC_PER_NODE": "4"}).pip_install())

@app.function(gpu="A100:4", CPU)
def fit(workers: int = 64):
    subprocess.run(["torchrun", "train.py", "--workers", str(workers)])
"""


@pytest.mark.parametrize(("cpu", "limit"), [("", 34), ("cpu=8", 48), ("cpu=(2, 6)", 12)])
def test_a_function_is_a_job_within_modals_limit(cpu, limit):
    assert evidence({"app.py": APP.replace("CPU", cpu)}, LAPTOP) == [(4 * 65, limit)]


def test_an_unknown_request_is_quiet():
    assert crowding({"app.py": APP.replace("CPU", "cpu=float(input())")}, LAPTOP) == []


@pytest.mark.parametrize("target", ["app.py", "app.py::fit", "-m app::app.fit"])
def test_modal_run_passes_its_flags(target):
    files = {"app.py": APP.replace("CPU", "cpu=8")}
    assert crowding({**files, "go.sh": f"modal run --detach {target} --workers 4"}) == []
    (finding,) = crowding({**files, "go.sh": f"modal run {target} --workers=100"})
    assert finding.evidence.demand == 4 * 101
    assert "go.sh:1" in [where(label.span) for label in (finding.primary, *finding.related)]


@pytest.mark.parametrize(("call", "expected"), [("remote(4)", []), ("spawn(32)", [(4 * 33, 48)])])
def test_an_entry_point_gives_the_arguments(call, expected):
    source = (
        APP.replace("CPU", "cpu=8") + f"\n@app.local_entrypoint()\ndef main():\n    fit.{call}\n"
    )
    assert evidence({"app.py": source}) == expected


def test_a_class_runs_its_hooks_and_methods():
    source = """
        import modal
        from torch.distributed.run import parse_args, run

        app = modal.App()

        @app.cls(gpu="L4:2", cpu=4)
        class Trainer:
            @modal.method()
            def go(self):
                run(parse_args(["--nproc-per-node=gpu", "train.py", "--workers", self.workers]))

            @modal.enter()
            def prepare(self):
                self.workers = "50"
    """
    assert evidence({"app.py": source}) == [(2 * 51, 40)]


def test_lightning_starts_its_ranks_inside_the_container():
    source = """
        import lightning, modal, torch

        app = modal.App()

        @app.function(gpu="L4:2", cpu=4)
        def fit():
            loader = torch.utils.data.DataLoader([], num_workers=50)
            lightning.Trainer(devices=2).fit(lightning.LightningModule(), loader)
    """
    assert evidence({"app.py": source}) == [(2 * 51, 40)]
