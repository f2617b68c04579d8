framework: torchtitan
source: torchtitan/config/job_config.py and manager.py; components/data/loader.py in 0.4.0
tested: "0.2.2 and 0.4.0"
note: From 0.4 its Grain loader reads with threads, and starts no workers.
programs:
  - &train
    names: python -m torchtitan.train
    config: --job.config_file
    loader: {key: [training.dataloader.num_workers, dataloader.num_workers]}
  - <<: *train
    names: python train.py
    when: {job.config_file: "*"}
