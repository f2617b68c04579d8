"""Frameworks that a project's own script drives. N workers are given to each of two ranks."""

import re

import pytest
from support import check, cpu_demands, machine

LAUNCH = "torchrun --nproc-per-node 2 main.py"
SCRIPTS = {
    "grain loader": """
        import grain.python as grain
        for record in grain.DataLoader(data_source=[], worker_count=N):
            pass
    """,
    "grain dataset": """
        import grain
        rows = grain.MapDataset.source([]).shuffle().map(str).to_iter_dataset().batch(8)
        for batch in rows.mp_prefetch(grain.MultiprocessingOptions(N)):
            pass
    """,
    "composer": """
        import composer, torch
        loader = torch.utils.data.DataLoader([], num_workers=N)
        composer.Trainer(model=None, train_dataloader=loader).fit()
    """,
    "mmdet": """
        import mmcv, mmdet.apis
        mmdet.apis.train_detector(None, [], mmcv.Config(dict(data=dict(workers_per_gpu=N))))
    """,
    "lhotse": """
        import lhotse
        lhotse.load_manifest("cuts").compute_and_store_features_batch(None, "out", num_workers=N)
    """,
}


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_loader(name):
    def demands(count):
        return cpu_demands(re.sub(r"\bN\b", count, SCRIPTS[name]), LAUNCH, gpus=2)

    assert (demands("16"), demands("2"), demands("int(input())")) == ([2 * 17], [], [])


@pytest.mark.parametrize(("limit", "expected"), [("", [4 * 8]), ("torch.set_num_threads(1)", [])])
def test_lhotse_spawns_workers_with_all_of_torchs_threads(limit, expected):
    source = f"""
        import lhotse, torch
        {limit}
        if __name__ == "__main__":
            cuts = lhotse.CutSet.from_manifests()
            cuts.compute_and_store_features(lhotse.Fbank(), "out", num_jobs=4)
    """
    assert cpu_demands(source) == expected


DETECTRON = """
    from detectron2.config import get_cfg
    from detectron2.engine import DefaultTrainer, default_argument_parser, launch

    class Trainer(DefaultTrainer):
        pass

    def main(args):
        cfg = get_cfg()
        cfg.merge_from_file(args.config_file)
        cfg.merge_from_list(args.opts)
        Trainer(cfg).train()

    if __name__ == "__main__":
        args = default_argument_parser().parse_args()
        launch(main, args.num_gpus, args=(args,))
"""


@pytest.mark.parametrize(
    ("config", "opts", "expected"),
    [
        ("DATALOADER: {NUM_WORKERS: 16}", "", [4 * 17]),
        ("DATALOADER: {NUM_WORKERS: 16}", "DATALOADER.NUM_WORKERS 1", []),
        ("VERSION: 2", "", [4 * 5]),
    ],
)
def test_detectron2(config, opts, expected):
    line = f"python main.py --num-gpus 4 --config-file c.yaml {opts}"
    assert cpu_demands(DETECTRON, line, {"c.yaml": config}, gpus=4) == expected


def test_nemo_composes_its_config_with_hydra():
    source = """
        import lightning.pytorch as pl, torch
        from nemo.core.config import hydra_runner
        from nemo.utils.trainer_utils import resolve_trainer_cfg

        @hydra_runner(config_path=".", config_name="c")
        def main(cfg):
            loader = torch.utils.data.DataLoader([], num_workers=cfg.readers)
            pl.Trainer(**resolve_trainer_cfg(cfg.trainer)).fit(pl.LightningModule(), loader)

        main()
    """
    config = {"c.yaml": "{trainer: {devices: 2}, readers: 16}"}
    assert cpu_demands(source, "python main.py", config, gpus=4) == [2 * 17]


@pytest.mark.parametrize(("cache", "expected"), [(True, [80e9]), ("'disk'", []), ("input()", [])])
def test_each_ultralytics_rank_keeps_the_cache(cache, expected):
    source = (
        f"import ultralytics\nultralytics.YOLO().train(data='a.yaml', device=[0, 1], cache={cache})"
    )
    found = check({"main.py": source}, machine(32, gpus=2), sizes={"a.yaml": {"size": "40 GB"}})
    assert [finding.evidence.demand for finding in found] == expected
