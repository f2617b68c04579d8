code: CPU005
name: ineffective-thread-setting
severity: error
summary: A thread setting has no effect.
explanation: |
  Native libraries read their variables once, when they load, and ignore in silence what they do
  not understand. A setting is lost when it comes after the import, is not exported, is made in a
  child shell, is misspelt, is empty or not a number, is overridden by a stronger one, or is meant
  for another library than the busy one. An `#SBATCH` line below the first command is a comment.

  When the lost setting is why the job is over its budget, the finding carries the job's
  arithmetic. Otherwise it is a warning, or a note if another limit took its place and fits.
quiet:
  - A late variable that is meant for spawned children, which load the library afresh
  - A variable that the busy library ignores, when that library fits or is limited another way
examples:
  - language: python
    hardware: {physical_cores: 2, logical_cpus: 2, memory_gib: 64}
    faulty:
      whiten.py: |
        import multiprocessing
        import os

        import numpy as np

        os.environ["OMP_NUM_THREADS"] = "1"


        def work(seed):
            block = np.random.default_rng(seed).random((256, 256))
            return sum((block @ block).trace() for _ in range(200))


        if __name__ == "__main__":
            with multiprocessing.get_context("fork").Pool(2) as pool:
                print(sum(pool.map(work, range(8))))
    fixed:
      whiten.py: |
        import multiprocessing
        import os

        os.environ["OMP_NUM_THREADS"] = "1"

        import numpy as np


        def work(seed):
            block = np.random.default_rng(seed).random((256, 256))
            return sum((block @ block).trace() for _ in range(200))


        if __name__ == "__main__":
            with multiprocessing.get_context("fork").Pool(2) as pool:
                print(sum(pool.map(work, range(8))))
evidence: |
  Python 3.11.7, NumPy 2.4.6: the faulty example takes 2.9 (2.8 to 3.0) times the time of the fixed
  one, 1.2 s against 0.42 s, with the same output. Times are wall time after imports, as medians of
  3 interleaved pairs. The loop makes 100 passes in place of 200.

  Measured by `make evidence` on Linux, 2 cores, 25.3 GB.
