framework: torchtune
source: torchtune/_cli/run.py, _recipe_registry.py and recipes/
tested: "0.6.1"
note: "`tune run` is a launcher. The bundled recipes load data in the rank itself, whatever the config says."
programs:
  - names:
      - python full_finetune_distributed
      - python full_finetune_single_device
      - python full_dpo_distributed
      - python lora_finetune_distributed
      - python lora_finetune_single_device
      - python lora_dpo_distributed
      - python lora_dpo_single_device
      - python ppo_full_finetune_single_device
      - python qat_distributed
      - python qat_lora_finetune_distributed
      - python knowledge_distillation_distributed
      - python knowledge_distillation_single_device
    config: --config
