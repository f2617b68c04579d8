import pytest
from support import marked
from training import LAPTOP, crowding, evidence

ESTIMATOR = """
    from sagemaker.pytorch import PyTorch

    estimator = PyTorch(
        "train.py", instance_type="ml.g5.12xlarge", hyperparameters={"workers": WORKERS}, OPTIONS
    )
    estimator.fit("s3://data")
"""


def submitting(workers, options=""):
    return {"go.py": ESTIMATOR.replace("WORKERS", str(workers)).replace("OPTIONS", options)}


@pytest.mark.parametrize(
    ("distribution", "ranks"),
    [
        (None, 1),
        ({"torch_distributed": {"enabled": True}}, 4),
        ({"torch_distributed": {"enabled": False}}, 1),
        ({"smdistributed": {"dataparallel": {"enabled": True}}}, 4),
        ({"mpi": {"enabled": True, "processes_per_host": 2}}, 2),
    ],
)
def test_an_estimator_runs_its_script_on_its_instance(distribution, ranks):
    (finding,) = crowding(submitting(64, f"distribution={distribution}"), LAPTOP)
    assert (finding.evidence.demand, finding.evidence.budget) == (ranks * 65, 48)
    assert marked(finding.primary.span) == "64"
    assert crowding(submitting(10, f"distribution={distribution}"), LAPTOP) == []


def test_chosen_hardware_outranks_the_instance():
    assert evidence(submitting(200)) == [(201, 96)]


def test_an_unknown_hyperparameter_is_quiet():
    assert crowding(submitting("input()"), LAPTOP) == []


def test_a_model_trainer():
    source = """
        from sagemaker.train import ModelTrainer
        from sagemaker.train.configs import Compute, SourceCode
        from sagemaker.train.distributed import Torchrun

        ModelTrainer(
            source_code=SourceCode(source_dir=".", entry_script="train.py"),
            compute=Compute(instance_type="ml.p4d.24xlarge"),
            distributed=Torchrun(),
            hyperparameters={"workers": 32},
        ).train()
    """
    assert evidence({"go.py": source}, LAPTOP) == [(8 * 33, 96)]
