story: OMP_NUM_THREADS is meant for OpenCV, which ignores it.
hardware: {physical_cores: 16, logical_cpus: 32, memory_gib: 64, gpus: 0}
family: cpu
code: CPU005
at: ['blur.py:3', 'blur.py:12', 'blur.py:16']
demand: 512
budget: 32
