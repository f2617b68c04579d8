source: https://github.com/huggingface/tokenizers
story: tokenizers 1.0 encodes through Tokenizer.compile(), on a pool that only set_max_threads sizes. RAYON_NUM_THREADS
  and TOKENIZERS_PARALLELISM changed nothing in runs of 1.0.1, so 16 workers take 32 threads each.
hardware: {physical_cores: 32, logical_cpus: 32, memory_gib: 128, gpus: 0}
family: cpu
code: CPU005
at: ['run.sh:1', 'encode.py:9', 'encode.py:13', 'encode.py:14']
demand: 512
budget: 32
needs: [tokenizers-by-version]
