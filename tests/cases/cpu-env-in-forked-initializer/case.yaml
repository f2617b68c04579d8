story: The limit is set in a forked worker's initializer, after NumPy has loaded.
hardware: {physical_cores: 12, logical_cpus: 24, memory_gib: 64, gpus: 0}
family: cpu
code: CPU005
at: ['boot.py:10', 'boot.py:15', 'boot.py:19', 'boot.py:20']
demand: 288
budget: 24
