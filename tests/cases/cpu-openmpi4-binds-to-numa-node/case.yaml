source: https://github.com/open-mpi/ompi/blob/v4.1.x/orte/mca/rmaps/base/rmaps_base_map_job.c
story: Open MPI 4.1 binds each of more than two ranks to a NUMA node, although its manual says a socket (4.1.6 with --do-not-launch
  on a synthetic topology). Each rank has 16 cores for its 32 workers.
hardware: {physical_cores: 128, logical_cpus: 128, memory_gib: 1024, gpus: 0, sockets: 2, numa_nodes: 8}
family: cpu
code: CPU003
at: ['solve.py:7', 'solve.py:11', 'solve.py:12', 'run.sh:2']
needs: [mpi-default-binding]
