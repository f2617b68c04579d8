framework: Composer and LLM Foundry
source: llmfoundry/cli/cli.py, command_utils/train.py and data/; composer/trainer/trainer.py
tested: llm-foundry 0.22.0, composer 0.32.1
note: "`composer` is a launcher. A script of the project that uses its Trainer is traced, through its library model."
programs:
  - names: [llmfoundry train, python train.py]
    when: {max_duration: "*", train_loader.num_workers: "*"}
    config: operand
    loader: {key: train_loader.num_workers}
