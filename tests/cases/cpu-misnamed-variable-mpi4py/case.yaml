story: The thread limit is misspelt, so sixteen unbound ranks keep full pools.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU005
at: ['run.sh:1', 'run.sh:2', 'es.py:7']
demand: 512
budget: 32
