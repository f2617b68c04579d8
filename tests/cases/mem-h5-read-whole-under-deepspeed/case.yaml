story: Each rank reads a whole HDF5 data set.
hardware: {physical_cores: 32, logical_cpus: 64, memory_gib: 256, gpus: 4}
family: mem
code: MEM003
at: ['go.sh:1', 'seg.py:7', 'seg.py:8']
