story: eval() does not switch autograd off, so the outputs keep their graphs.
hardware: {physical_cores: 16, logical_cpus: 32, memory_gib: 128, gpus: 1}
family: gc
code: GC005
at: ['val.py:9']
