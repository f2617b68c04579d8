source: https://github.com/open-mpi/ompi/blob/v4.1.x/orte/mca/rmaps/base/rmaps_base_map_job.c
story: With --map-by core and no --bind-to, Open MPI 4 and 5 bind each rank to one core, however many ranks there are.
  Each rank's 32 workers share it.
hardware: {physical_cores: 128, logical_cpus: 128, memory_gib: 1024, gpus: 0, sockets: 2, numa_nodes: 8}
family: cpu
code: CPU003
at: ['solve.py:7', 'solve.py:11', 'solve.py:12', 'run.sh:2']
needs: [mpi-binding-follows-mapping]
