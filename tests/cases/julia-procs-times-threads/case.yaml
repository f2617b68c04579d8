story: Eight workers each get eight threads.
hardware: {physical_cores: 16, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU003
at: ['go.sh:1', 'scan.jl:5', 'scan.jl:11']
demand: 64
budget: 32
