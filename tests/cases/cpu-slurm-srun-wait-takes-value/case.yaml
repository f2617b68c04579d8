source: https://slurm.schedmd.com/srun.html
story: srun's --wait takes a number of seconds, unlike sbatch's. The task is 16 workers with 16 BLAS threads each.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU002
at: ['solve.py:7', 'solve.py:11', 'solve.py:12', 'job.sbatch:4']
demand: 256
budget: 16
needs: [srun-options]
