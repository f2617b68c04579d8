story: A memory map passed to spawned ranks is pickled whole.
hardware: {physical_cores: 32, logical_cpus: 64, memory_gib: 128, gpus: 4}
family: mem
code: MEM004
at: ['lm.py:13', 'lm.py:14']
