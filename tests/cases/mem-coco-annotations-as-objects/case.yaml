story: Millions of annotation dicts are read by forked loader workers.
hardware: {physical_cores: 32, logical_cpus: 64, memory_gib: 128, gpus: 1}
family: mem
code: MEM005
at: ['det.py:11', 'det.py:21', 'det.py:28']
