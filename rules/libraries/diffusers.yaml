library: diffusers
source: diffusers/pipelines/pipeline_utils.py and models/modeling_utils.py
tested: "0.43.0"
covers: [loading]
loads: [torch, openblas]
calls:
  - names: [diffusers.*Pipeline.from_pretrained, diffusers.AutoPipelineBlocks.from_pretrained]
    params: [pretrained_model_name_or_path]
    returns: diffusers.DiffusionPipeline
    load: &weights
      kind: model
      path: {arg: pretrained_model_name_or_path}
      device: {arg: device_map}
      # A repository holds several components, and often several variants of each.
      partial_if: [quantization_config, subfolder, variant]
      remedy: pass device_map so that the weights go straight to the GPU, or load on one rank at a time
  - names: [diffusers.AutoPipelineFor*.from_pretrained]
    params: [pretrained_model_or_path]
    returns: diffusers.DiffusionPipeline
    load: &automatic {<<: *weights, path: {arg: pretrained_model_or_path}}
  - names: [diffusers.AutoModel.from_pretrained]
    params: [pretrained_model_or_path]
    returns: torch.nn.Module
    load: *automatic
  - names: [diffusers.*Model.from_pretrained, diffusers.Autoencoder*.from_pretrained]
    params: [pretrained_model_name_or_path]
    returns: torch.nn.Module
    load: *weights
  - names: [diffusers.DiffusionPipeline.to]
    params: [device]
    returns: {value: {arg: self}, device: {arg: device}}
