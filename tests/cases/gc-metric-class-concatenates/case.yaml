story: A metric object joins each batch onto everything so far.
hardware: {physical_cores: 16, logical_cpus: 32, memory_gib: 128, gpus: 1}
family: gc
code: GC004
at: ['ev.py:9', 'ev.py:16']
