story: A data module gives every rank as many workers as the node has CPUs.
hardware: {physical_cores: 32, logical_cpus: 64, memory_gib: 256, gpus: 4}
family: cpu
code: CPU003
at: ['data.py:8', 'data.py:13', 'train.py:15']
demand: 260
budget: 64
