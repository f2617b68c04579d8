source: https://github.com/facebookincubator/submitit/blob/main/submitit/local/local.py
story: submitit's local executor starts a process for each job as it is submitted, with no queue. The sweep's 8 runs take
  32 BLAS threads each.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU002
at: ['run.sh:1', 'fit.py:5', 'fit.py:8']
demand: 256
budget: 32
needs: [hydra-submitit-local]
