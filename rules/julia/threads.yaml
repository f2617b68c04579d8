modules:
  [OhMyThreads, ChunkSplitters, FFTW, LoopVectorization, ThreadPools, MPI,
   SlurmClusterManager, ClusterManagers, Hwloc, ThreadPinning, CpuId]
source: >-
  the definitions in each package
tested: >-
  OhMyThreads 0.8, ChunkSplitters 3.2, ThreadsX 0.1, Folds 0.2, ThreadPools 2.1, FFTW 1.10,
  LoopVectorization 0.12, MPI 0.20, Hwloc 3.3, ThreadPinning 1.1, CpuId 0.3
macros:
  transparent: [turbo, avx]
calls:
  - names:
      [tmap, tforeach, tmapreduce, ThreadsX.map, ThreadsX.foreach, ThreadsX.mapreduce,
       ThreadsX.sum, Folds.map, Folds.mapreduce, Folds.sum, Folds.foreach, ThreadsX.count,
       ThreadsX.maximum, ThreadsX.minimum, ThreadsX.mapi, qmap, qforeach, bmap, bforeach,
       Threads.foreach]
    calls: threaded
  - {names: [num_physical_cores, ncores], hardware: host_cores}
  - {names: [num_virtual_cores, ncputhreads], hardware: logical_cpus}
  - {names: [cpucores], hardware: socket_cores}
  - {names: [cputhreads], hardware: socket_cpus}
  - {names: [chunks, index_chunks], returns: parts}
  - {names: [fft, ifft, rfft, irfft, bfft, dct], returns: array, compute: julia-fftw}
  - names: [plan_fft, plan_fft!, plan_ifft, plan_ifft!, plan_rfft, plan_irfft, plan_bfft]
    returns: plan
  - {names: [fft!, ifft!], returns: first, writes: 0, compute: julia-fftw}
