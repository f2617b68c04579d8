import pytest
from programs import POOL_WORK, code
from support import cpu_demands


@pytest.mark.parametrize(
    ("builder", "expected"),
    [
        ("master('local[*]')", []),
        ("master('local[24]')", [24]),
        ("master('local[4]').config('spark.executorEnv.OMP_NUM_THREADS', '8')", [32]),
        ("master('local[24]').config('spark.task.cpus', n())", []),
        ("master('yarn').config('spark.executorEnv.OMP_NUM_THREADS', '8')", []),
    ],
)
def test_spark_in_local_mode(builder, expected):
    source = f"""
        from pyspark.sql import SparkSession
        spark = SparkSession.builder.{builder}.getOrCreate()
        spark.sparkContext.parallelize(range(100)).map(work).collect()
    """
    assert cpu_demands(code(POOL_WORK, source)) == expected
