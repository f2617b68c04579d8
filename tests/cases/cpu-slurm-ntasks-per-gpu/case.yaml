source: https://slurm.schedmd.com/sbatch.html
story: --ntasks-per-gpu=1 with 8 GPUs makes 8 tasks of 8 CPUs each, and each starts 32 loader workers.
hardware: {physical_cores: 64, logical_cpus: 64, memory_gib: 512, gpus: 8}
family: cpu
code: CPU003
at: ['train.py:6', 'train.py:8', 'job.sbatch:4', 'job.sbatch:5', 'job.sbatch:7']
needs: [slurm-ntasks-per-gpu]
