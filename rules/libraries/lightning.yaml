library: lightning
source: lightning/pytorch/trainer/connectors/accelerator_connector.py and lightning/fabric/strategies/launchers
tested: "2.6.6"
covers: [ranks]
loads: [torch, openblas]
aliases:
  lightning.pytorch: lightning
  lightning.fabric: lightning
  lightning.trainer.trainer: lightning
  lightning.trainer.Trainer: lightning.Trainer
  lightning.core.module: lightning
  lightning.core.lightning: lightning
  lightning.core.datamodule: lightning
  lightning.core.LightningModule: lightning.LightningModule
  lightning.callbacks.Callback: lightning.Callback
calls:
  - names: ["lightning.*.barrier"]
    barrier: true
  - names: [lightning.Trainer]
  - names: [lightning.utilities.memory.garbage_collection_cuda]
    collect: full
  - names: [lightning.Fabric]
    params: [accelerator, strategy, devices]
  - names: [lightning.LightningModule]
    returns: torch.nn.Module
    step_hooks: [training_step, validation_step, test_step, predict_step, on_train_batch_start, on_train_batch_end]
  - names: [lightning.LightningDataModule]
  - names: [lightning.Callback]
    step_hooks: [on_train_batch_start, on_train_batch_end, on_validation_batch_end]
  - {names: [lightning.Fabric.setup_module], params: [module], returns: {value: {arg: module}}}
  - names: [lightning.Fabric.setup_dataloaders]
    params: [first]
    returns: {value: {arg: first}}
  - names: [lightning.utilities.rank_zero_only, lightning.utilities.rank_zero.rank_zero_only, lightning.utilities.distributed.rank_zero_only]
    returns: {first_rank_only: true}
  - names: ["lightning.*.global_rank", "lightning.*.local_rank"]
    attribute: true
    returns: {rank: true}
  - names: ["lightning.*.world_size"]
    attribute: true
    returns: {world_size: true}
  - names: ["lightning.*.is_global_zero"]
    attribute: true
    returns: {is_first_rank: true}
