import pytest
import support

SIZES = {"big.*": {"size": "8 GB", "records": 4_000_000}}


@pytest.mark.parametrize(
    ("stages", "demands"),
    [
        ("cache()", [4 * 8 * 10**9]),
        ("map(str).cache().shard(4, rank)", [4 * 8 * 10**9]),
        ("shuffle(1_000_000)", [4 * 1_000_000 * 2000]),
        ("shard(4, rank).cache()", []),
        ("cache('/scratch/cache')", []),
        ("cache(sys.stdin.read())", []),
        ("shuffle(10_000)", []),
    ],
)
def test_each_rank_has_its_own_tf_data_cache_and_buffer(stages, demands):
    code = f"""
        import os, sys
        import tensorflow as tf
        rank = int(os.environ["RANK"])
        for batch in tf.data.TFRecordDataset(["big.tfrecord"]).{stages}.batch(8):
            pass
        """
    files = {"main.py": code, "run.sh": "torchrun --nproc-per-node 4 main.py"}
    found = support.check(files, support.machine(gpus=4), sizes=SIZES)
    assert [each.evidence.demand for each in found if each.code == "MEM003"] == demands
