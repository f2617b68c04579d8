source: https://github.com/pytorch/pytorch/pull/103229
story: Hogwild workers are Process subclasses that each keep torch's default pool.
hardware: {physical_cores: 8, logical_cpus: 8, memory_gib: 32, gpus: 0}
family: cpu
code: CPU002
at: ['a3c.py:14', 'a3c.py:16', 'a3c.py:20', 'a3c.py:23', 'a3c.py:24']
demand: 32
budget: 8
