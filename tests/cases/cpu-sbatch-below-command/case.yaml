story: The CPU request stands below a command and is ignored.
hardware: {physical_cores: 32, logical_cpus: 64, memory_gib: 256, gpus: 0}
family: cpu
code: CPU005
at: ['fit.sbatch:4', 'fit.sbatch:5', 'fit.py:5']
budget: 1
