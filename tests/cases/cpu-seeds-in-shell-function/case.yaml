source: https://github.com/pytorch/pytorch/issues/3021
story: Four CPU trainings run at once from a shell function, each with all cores.
hardware: {physical_cores: 16, logical_cpus: 16, memory_gib: 32, gpus: 0}
family: cpu
code: CPU002
at: ['seeds.sh:2', 'seeds.sh:5', 'seeds.sh:7', 'seeds.sh:8', 'ntm.py:14', 'ntm.py:16']
demand: 64
budget: 16
