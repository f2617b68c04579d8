code: GC006
name: rebuilt-in-loop
severity: warning
summary: Something that is costly to set up is made again on each pass.
explanation: |
  A process pool starts its workers, a loader's iterator starts its own, and a `jit` function
  compiles, each time it is made. Under spawn every worker also imports the program again.
  TensorFlow operations and Keras models stay registered after their last use, so making them in a
  loop also leaks.

  A forked pool starts in a few hundredths of a second. It is a note beside a long map, and for
  each item of a loop of unknown length.

  Make it once, above the loop. Between Keras models, call `keras.backend.clear_session()`.
quiet:
  - Thread pools, and joblib, which reuses its workers
  - A forked pool once an epoch
  - A `jit` inside a compiled function, and `process_map` in a loop of unknown length
  - '`clear_session()` on each pass'
  - What is made on first use and then kept, or made from a network that is new on each pass
  - A pool of one process, and Keras models in workers that are replaced after each task
examples:
  - language: python
    hardware: {physical_cores: 8, logical_cpus: 8, memory_gib: 32}
    faulty:
      evolve.py: |
        import multiprocessing


        def fitness(genome):
            return genome * genome


        if __name__ == "__main__":
            for generation in range(200):
                with multiprocessing.Pool(2) as pool:
                    best = max(pool.map(fitness, range(64)))
            print(best)
    fixed:
      evolve.py: |
        import multiprocessing


        def fitness(genome):
            return genome * genome


        if __name__ == "__main__":
            with multiprocessing.Pool(2) as pool:
                for generation in range(200):
                    best = max(pool.map(fitness, range(64)))
            print(best)
evidence: |
  Python 3.11.7: the faulty example takes 7.2 (7.2 to 7.8) times the time of the fixed one, 2.0 s
  against 0.27 s, with the same output. Times are wall time after imports, as medians of 3
  interleaved pairs.

  Measured by `make evidence` on Linux, 2 cores, 25.3 GB.
