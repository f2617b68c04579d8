source: https://github.com/microsoft/DeepSpeed/blob/master/deepspeed/launcher/runner.py
story: Over several hosts DeepSpeed starts its ranks through pdsh, and forwards only some prefixes (NCCL, PYTHON and a
  few more) and .deepspeed_env. The exported thread limit is lost, and each of 8 ranks starts 64 BLAS threads.
hardware: {physical_cores: 64, logical_cpus: 64, memory_gib: 512, gpus: 8}
family: cpu
code: CPU005
at: ['train.py:11', 'run.sh:1', 'run.sh:2']
demand: 512
budget: 64
needs: [deepspeed-env-forwarding]
