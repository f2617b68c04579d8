source: https://arrow.apache.org/docs/python/generated/pyarrow.cpu_count.html
story: 'pyarrow 20 sizes its pool from the host and not from the affinity mask: 32 threads on 4 CPUs.'
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU004
at: ['run.sbatch:2', 'run.sbatch:4', 'totals.py:4', 'totals.py:5']
demand: 32
budget: 4
needs: [arrow-by-version]
