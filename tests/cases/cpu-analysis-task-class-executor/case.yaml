source: https://github.com/HannesStark/boltzgen/pull/97
story: An analysis class fans out over spawned processes that each keep a full BLAS pool.
hardware: {physical_cores: 64, logical_cpus: 64, memory_gib: 256, gpus: 0}
family: cpu
code: CPU002
at: ['analyze.py:13', 'analyze.py:20', 'analyze.py:21', 'metrics.py:6']
demand: 2048
budget: 64
