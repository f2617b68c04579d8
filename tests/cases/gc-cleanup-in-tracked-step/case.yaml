source: https://github.com/huggingface/peft/pull/2894
story: A fine-tuning script collects and empties the cache after each step.
hardware: {physical_cores: 16, logical_cpus: 32, memory_gib: 128, gpus: 1}
family: gc
code: GC003
at: ['ft.py:20', 'ft.py:21', 'ft.py:26']
