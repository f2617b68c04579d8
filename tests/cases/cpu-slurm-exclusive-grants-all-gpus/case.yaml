source: https://slurm.schedmd.com/sbatch.html
story: --exclusive grants all of the node's GRES as well as its CPUs, so torchrun finds 8 GPUs and starts 8 ranks with
  32 loader workers each.
hardware: {physical_cores: 64, logical_cpus: 64, memory_gib: 512, gpus: 8}
family: cpu
code: CPU003
at: ['train.py:6', 'train.py:8', 'job.sbatch:6']
needs: [slurm-exclusive-gres]
