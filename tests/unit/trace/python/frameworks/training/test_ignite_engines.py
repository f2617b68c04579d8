import pytest
from support import cpu_demands


@pytest.mark.parametrize(("workers", "expected"), [(16, [4 * (1 + 4)]), (4, []), ("n()", [])])
def test_ignite_shares_workers_among_ranks(workers, expected):
    source = f"""
        import ignite.distributed as idist
        from ignite.engine import Engine
        def train(rank):
            loader = idist.auto_dataloader(range(999), num_workers={workers})
            Engine(lambda engine, batch: batch.cuda()).run(loader)
        with idist.Parallel("nccl", nproc_per_node=4) as parallel:
            parallel.run(train)
    """
    assert cpu_demands(source, gpus=4) == expected
