framework: lerobot
source: lerobot/scripts/lerobot_train.py and configs/train.py
tested: "0.7.1"
programs:
  - names: [lerobot-train, python -m lerobot.scripts.lerobot_train, python lerobot_train.py]
    config: --config_path
    loader: [{key: num_workers}, 4]
