# Launchers that come with Julia's packages.
launchers:
  # It runs the mpiexec that MPI.jl was built for, which varies, so no binding is assumed.
  - names: mpiexecjl
    source: bin/mpiexecjl of MPI.jl
    tested: MPI.jl 0.20.26
    single_dash: true
    switches: [-project, -l, -verbose, -oversubscribe, -allow-run-as-root]
    options: [-n, -np, -ppn, -f, -hosts]
    pairs: [-genv, -env]
    mechanism: mpi
    role: ranks
    rank_variables: [PMI_RANK, PMI_SIZE, MPI_LOCALRANKID, MPI_LOCALNRANKS]
