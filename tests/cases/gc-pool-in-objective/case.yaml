story: An optimiser's objective starts a process pool on each evaluation.
hardware: {physical_cores: 16, logical_cpus: 16, memory_gib: 64, gpus: 0}
family: gc
code: GC006
at: ['fit.py:13', 'fit.py:20']
