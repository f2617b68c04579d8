library: trl
source: trl/trainer, whose trainers extend transformers.Trainer
tested: "1.20.0"
covers: [workers, training steps]
loads: [torch, openblas]
calls:
  - names: [trl.SFTTrainer, trl.RewardTrainer]
    params: [model, args, data_collator, train_dataset, eval_dataset]
    returns: &trainer {type: transformers.Trainer, device: auto}
  - names: [trl.DPOTrainer, trl.KTOTrainer]
    params: [model, ref_model, args, data_collator, train_dataset, eval_dataset]
    returns: *trainer
  - names: [trl.GRPOTrainer, trl.RLOOTrainer]
    params: [model, reward_funcs, args, train_dataset, eval_dataset]
    returns: *trainer
  - names: [trl.DistillationTrainer]
    params: [model, teacher_model, args, train_dataset, eval_dataset]
    returns: *trainer
  - {names: [trl.AsyncGRPOTrainer], params: [model, reward_funcs, args, train_dataset], returns: *trainer}
  - names: [trl.*Trainer]
    returns: *trainer
