library: composer
distribution: mosaicml
source: composer/trainer/trainer.py and composer/utils/dist.py
tested: "0.32.1"
loads: [torch, openblas]
aliases:
  composer.trainer.Trainer: composer.Trainer
  composer.trainer.trainer.Trainer: composer.Trainer
calls:
  - names: [composer.Trainer]
    returns: {type: composer.Trainer, device: [{arg: device}, auto]}
  - names: [composer.utils.dist.get_global_rank, composer.utils.dist.get_local_rank]
    returns: {rank: true}
  - names: [composer.utils.dist.barrier]
    barrier: true
