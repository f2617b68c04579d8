import pytest
from programs import TORCH_WORK, demands, program


@pytest.mark.parametrize(
    ("scaling", "loop", "expected"),
    [
        ("num_workers=2, use_gpu=True", "feed(config['n'])", [2 * (1 + 6)]),
        ("num_workers=16, use_gpu=True", "feed(config['n'])", [4 * (1 + 6)]),
        ("num_workers=4", "work()", []),
        ("num_workers=4, resources_per_worker={'CPU': 2}", "work()", []),
        ("num_workers=4", "work(torch.set_num_threads(8))", [4 * 8]),
    ],
)
def test_ray_train_s_ranks_on_one_node(scaling, loop, expected):
    body = f"""
        from ray.train import ScalingConfig
        from ray.train.torch import TorchTrainer
        TorchTrainer(
            lambda config: {loop},
            train_loop_config=dict(n=6),
            scaling_config=ScalingConfig({scaling}),
        ).fit()
    """
    assert demands(program(TORCH_WORK, body), gpus=4) == expected


@pytest.mark.parametrize(
    ("options", "expected"),
    [("concurrency=3", [3 * 4]), ("concurrency=(2, 8)", []), ("concurrency=8, num_cpus=4", [])],
)
def test_ray_data_s_actors(options, expected):
    body = f"""
        import ray
        class Stage:
            def __init__(self):
                torch.set_num_threads(4)
            def __call__(self, batch):
                work()
        ray.data.read_parquet("rows").map_batches(Stage, {options}).write_parquet("out")
    """
    assert demands(program(TORCH_WORK, body)) == expected
