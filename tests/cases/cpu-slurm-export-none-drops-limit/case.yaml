source: https://slurm.schedmd.com/sbatch.html
story: sbatch --export=NONE sets SLURM_EXPORT_ENV, which srun obeys, so the script's own export never reaches the task.
  Each of 16 workers starts 16 BLAS threads.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU005
at: ['solve.py:7', 'solve.py:11', 'solve.py:12', 'job.sbatch:5', 'job.sbatch:6']
demand: 256
budget: 16
needs: [slurm-export-env]
