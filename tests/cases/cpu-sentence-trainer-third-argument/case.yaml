source: https://github.com/UKPLab/sentence-transformers
story: SentenceTransformerTrainer's third parameter is train_dataset, where Trainer's is data_collator. Each of 16 loader
  workers runs a BLAS call on 32 threads.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 1}
family: cpu
code: CPU002
at: ['embed.py:7', 'embed.py:12', 'embed.py:13']
needs: [parameter-order]
