story: The multiprocessing backend sets no inner limit.
hardware: {physical_cores: 20, logical_cpus: 40, memory_gib: 128, gpus: 0}
family: cpu
code: CPU002
at: ['granger.py:7', 'granger.py:10', 'granger.py:11']
demand: 400
budget: 40
