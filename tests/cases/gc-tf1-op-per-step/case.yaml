source: https://github.com/onejiin/CycleGAN-VC2/issues/4
story: A method adds graph nodes on every training step.
hardware: {physical_cores: 8, logical_cpus: 16, memory_gib: 32, gpus: 1}
family: gc
code: GC006
at: ['vc.py:12', 'vc.py:18']
