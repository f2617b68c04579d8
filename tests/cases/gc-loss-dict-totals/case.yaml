story: A dict of running totals keeps each step's graph.
hardware: {physical_cores: 16, logical_cpus: 32, memory_gib: 128, gpus: 1}
family: gc
code: GC005
at: ['vae.py:23']
