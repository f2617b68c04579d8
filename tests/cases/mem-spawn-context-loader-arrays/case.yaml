story: Spawned loader workers each get a copy of a NumPy array.
hardware: {physical_cores: 16, logical_cpus: 32, memory_gib: 64, gpus: 1}
family: mem
code: MEM004
at: ['eeg.py:7', 'eeg.py:19', 'eeg.py:20']
