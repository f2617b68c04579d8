source: https://slurm.schedmd.com/srun.html
story: An --export list without ALL passes only the listed and the SLURM variables, so the thread limit is lost.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU005
at: ['solve.py:7', 'solve.py:11', 'solve.py:12', 'job.sbatch:4', 'job.sbatch:5']
demand: 256
budget: 16
needs: [slurm-export-env]
