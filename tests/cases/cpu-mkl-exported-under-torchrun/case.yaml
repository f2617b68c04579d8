story: A sourced file exports MKL_NUM_THREADS, which beats torchrun's limit.
hardware: {physical_cores: 32, logical_cpus: 64, memory_gib: 256, gpus: 0}
family: cpu
code: CPU002
at: ['scripts/env.sh:1', 'scripts/run.sh:5', 'rec/train.py:7']
demand: 128
budget: 64
