code: MEM003
name: loaded-by-every-rank
severity: error
summary: Every rank or worker loads the same bulk data into its own memory.
explanation: |
  Launched ranks share nothing but mapped files, so a load at the top of the script happens once
  for each of them. Map the file, give each rank its own shard, or load a model on one rank and
  send it to the others. A worker that loads a file on first use has a copy too, and so has a
  rank whose tf.data pipeline calls `cache()`, or fills a shuffle buffer, before `shard()`.
  A lazy file counts once all of it is read: xarray's `load()`, `collect()` on an unfiltered Polars
  scan, an Arrow reader without a memory map, or h5py's `driver="core"`.

  The copies are an error when the job cannot fit in memory, a warning above a tenth of it, and
  not reported below. With no size, a graph or the whole training data gets a warning, and other
  arrays and tables a note. Declare sizes under `[tool.perflint.sizes]`.

  Only a whole file has a size. A member of an archive that is read whole is taken to be the bulk
  of it, so a large member with a name such as `labels` is missed, and a small one with an unusual
  name is given the file's size. An array that a loop fills with one file for each row counts as
  loaded.
quiet:
  - Memory maps
  - Shards that are named by rank, and loads behind a rank-0 guard
  - Loads behind a value that cannot be followed and has a rank's usual name, such as `local_rank`
  - Small files and settings
  - Members of an `.npz`, HDF5 or Zarr file whose names, such as `labels` or `mean`, suggest that they are small
  - A selection from a lazy data set or scan, whose size is not known
  - What torch loads under `FakeTensorMode`
  - Models and checkpoints of unknown size
  - Models loaded under ZeRO stage 3 or FSDP's efficient loading, or with a GPU or `meta` as the default device
  - A missing cache file that is built under a lock, or by the first rank before the others
examples:
  - language: python
    hardware: {physical_cores: 4, logical_cpus: 4, memory_gib: 8}
    faulty:
      perflint.toml: |
        [sizes]
        "features.npy" = { size = "400 MiB" }
      run.sh: |
        torchrun --standalone --nproc-per-node 4 train.py
      train.py: |
        import numpy as np

        features = np.load("features.npy")
        print(features.sum())
    fixed:
      train.py: |
        import numpy as np

        features = np.load("features.npy", mmap_mode="r")
        print(features.sum())
  - language: julia
    hardware: {physical_cores: 4, logical_cpus: 4, memory_gib: 8}
    faulty:
      score.jl: |
        using Distributed

        addprocs(4)

        @everywhere begin
            using Mmap

            const FEATURES = read!("features.f32", Array{Float32}(undef, (1024, 102_400)))
            total(part) = sum(@view FEATURES[:, part:4:end])
        end

        println(sum(pmap(total, 1:4)))
    fixed:
      score.jl: |
        using Distributed

        addprocs(4)

        @everywhere begin
            using Mmap

            const FEATURES = Mmap.mmap("features.f32", Matrix{Float32}, (1024, 102_400))
            total(part) = sum(@view FEATURES[:, part:4:end])
        end

        println(sum(pmap(total, 1:4)))
evidence: |
  Python 3.11.7, NumPy 2.4.6: the faulty example takes 2.8 times the PSS of the fixed one, 2 GB
  against 695 MB, with the same output. PSS is summed over all processes while the data is held, in
  one run of each. From 2 to 4 workers, each adds 419 MB more than in the fixed example; perflint
  predicts 419 MB.

  Julia 1.12.5: the faulty example takes 1.9 times the PSS of the fixed one, 3.3 GB against 1.7 GB,
  with the same output. PSS is summed over all processes at its sampled peak, in one run of each.

  Measured by `make evidence` on Linux, 2 cores, 25.3 GB.
