source: https://github.com/Lightning-AI/LitServe/blob/main/src/litserve/server.py
story: LitServe starts workers_per_device workers for each device, so 8 GPUs mean 8 processes with 64 BLAS threads each.
hardware: {physical_cores: 64, logical_cpus: 64, memory_gib: 512, gpus: 8}
family: cpu
code: CPU002
at: ['serve.py:10', 'serve.py:14']
demand: 512
budget: 64
needs: [litserve-devices]
