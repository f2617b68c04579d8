source: https://slurm.schedmd.com/sbatch.html
story: Slurm sets SLURM_NTASKS_PER_NODE only when --ntasks-per-node was given, so the script's fallback of 8 ranks applies,
  each with 32 loader workers.
hardware: {physical_cores: 64, logical_cpus: 64, memory_gib: 512, gpus: 8}
family: cpu
code: CPU003
at: ['train.py:6', 'train.py:8', 'job.sbatch:4', 'job.sbatch:6']
needs: [slurm-variable-only-if-asked]
