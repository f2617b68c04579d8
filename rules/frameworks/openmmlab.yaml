framework: MMEngine and mmcv 1.x
source: mim/commands/train.py; mmengine/runner/runner.py; mmdet/apis/train.py and datasets/builder.py
tested: openmim 0.3.9, mmengine 0.10.7, mmdet 2.28.2
note: A project's own `tools/train.py` is traced, and so is a config that nothing launches.
programs:
  - names: mim train
    unless: {launcher: slurm, l: slurm}
    ranks:
      - {flag: [--gpus, -G], when: {launcher: pytorch}}
      - {flag: [--gpus, -G], when: {l: pytorch}}
    python: |
      import argparse
      from mmengine import Config, DictAction
      from mmengine.runner import Runner

      parser = argparse.ArgumentParser()
      parser.add_argument("package")
      parser.add_argument("config")
      parser.add_argument("--gpus", "-G")
      parser.add_argument("--launcher", "-l")
      parser.add_argument("--cfg-options", nargs="+", action=DictAction)
      args, _ = parser.parse_known_args()
      config = Config.fromfile(args.config)
      if args.cfg_options is not None:
          config.merge_from_dict(args.cfg_options)
      if "train_dataloader" in config:
          Runner.from_cfg(config).train()
      else:
          import mmdet.apis
          mmdet.apis.train_detector(None, [], config)
