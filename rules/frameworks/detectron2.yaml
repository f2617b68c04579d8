framework: detectron2
source: tools/train_net.py, detectron2/engine/defaults.py, data/build.py and config/defaults.py
tested: "0.6"
programs:
  - names: [python train_net.py, python plain_train_net.py]
    when: {config_file: "*.yaml"}
    config: --config-file
    ranks: [{flag: --num-gpus}, 1]
    joins: true
    loader: [{key: DATALOADER.NUM_WORKERS}, 4]
