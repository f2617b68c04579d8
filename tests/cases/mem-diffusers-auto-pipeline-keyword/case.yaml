source: https://github.com/huggingface/diffusers/blob/main/src/diffusers/pipelines/auto_pipeline.py
story: The AutoPipeline classes name their first parameter pretrained_model_or_path. Each of 8 ranks loads 60 GB of weights
  into the host's 256 GiB.
hardware: {physical_cores: 64, logical_cpus: 64, memory_gib: 256, gpus: 8}
family: mem
code: MEM003
at: ['run.sh:1', 'sample.py:6']
needs: [parameter-name]
