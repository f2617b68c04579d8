story: The same pickle is read again for every sample.
hardware: {physical_cores: 16, logical_cpus: 32, memory_gib: 128, gpus: 1}
family: gc
code: GC002
at: ['qa.py:8', 'qa.py:16']
