source: https://github.com/BethanyL/DeepKoopman/issues/4
story: A random search builds a Keras model for each experiment.
hardware: {physical_cores: 8, logical_cpus: 16, memory_gib: 32, gpus: 1}
family: gc
code: GC006
at: ['search.py:9', 'search.py:13', 'search.py:19']
