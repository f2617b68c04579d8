framework: NeMo
source: nemo/core/config/hydra_runner.py, and the scripts and configs in examples/asr
tested: "2.6"
note: A script of the project that uses NeMo is traced, through its library model.
programs:
  - names: python speech_to_text_*.py
    config: --config-name
    joins: true
    ranks: {key: trainer.devices, words: {auto: gpus, "-1": gpus}}
    loader: {key: model.train_ds.num_workers}
