framework: verl
source: verl/trainer/main_ppo.py, ppo/ray_trainer.py, sft_trainer.py, fsdp_sft_trainer.py and config/
tested: "0.8.0.dev"
note: In PPO one process loads the data for all ranks. Rollout servers and reward workers are not counted.
programs:
  - names: python -m verl.trainer.main_ppo
    config: --config-name
    own_configs: [ppo_trainer*, ppo_megatron_trainer*]
    on_ray: true
    ranks: &ranks [{key: trainer.n_gpus_per_node}, 8]
    loader: [{key: data.dataloader_num_workers}, 8]
    loader_shared_by: *ranks
    pools:
      label: verl's filter of long prompts
      count: {key: data.filter_overlong_prompts_workers, when: {data.filter_overlong_prompts: true}}
  - names: [python -m verl.trainer.sft_trainer, python -m verl.trainer.fsdp_sft_trainer]
    loader: 8
