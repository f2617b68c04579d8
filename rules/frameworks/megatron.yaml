framework: Megatron-LM
source: megatron/training/arguments.py, training/datasets/data_samplers.py and pretrain_gpt.py
tested: "0.20"
note: Only the first rank of each tensor-parallel group loads data. The node is taken to hold the first pipeline stage.
programs:
  - names:
      - python pretrain_gpt.py
      - python pretrain_hybrid.py
      - python pretrain_mamba.py
      - python pretrain_vlm.py
    when: {micro_batch_size: "*"}
    loader: [{flag: --num-workers}, 2]
    loader_shared_by: {flag: --tensor-model-parallel-size}
