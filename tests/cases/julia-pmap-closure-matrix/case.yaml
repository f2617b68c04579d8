story: A closure sends the matrix with each pmap task.
hardware: {physical_cores: 16, logical_cpus: 32, memory_gib: 64, gpus: 0}
family: mem
code: MEM004
at: ['boot.jl:5', 'boot.jl:6', 'boot.jl:7']
