story: Neither an object array nor gc.freeze stops the workers from copying the captions.
hardware: {physical_cores: 16, logical_cpus: 32, memory_gib: 64, gpus: 1}
family: mem
code: MEM005
at: ['cap.py:8', 'cap.py:9', 'cap.py:20']
