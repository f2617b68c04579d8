source: https://github.com/huggingface/transformers/blob/main/src/transformers/trainer.py
story: Trainer.predict names its first parameter test_dataset. Each of 16 loader workers runs a BLAS call on 32 threads.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 1}
family: cpu
code: CPU002
at: ['score.py:11', 'score.py:16', 'score.py:17']
needs: [parameter-name]
