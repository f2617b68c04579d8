library: transformers
source: transformers/trainer.py, training_args.py, modeling_utils.py and pipelines
tested: "5.27.1"
loads: [torch, openblas]
aliases:
  transformers.trainer: transformers
  transformers.training_args: transformers
  transformers.trainer_callback: transformers
  transformers.modeling_utils: transformers
  transformers.pipelines: transformers
  transformers.Seq2SeqTrainer: transformers.Trainer
  transformers.Seq2SeqTrainingArguments: transformers.TrainingArguments
calls:
  - names: [transformers.TrainingArguments.main_process_first]
    returns: {first_rank_first: true}
  - names: [transformers.TrainingArguments.should_save, transformers.TrainingArguments.should_log]
    attribute: true
    returns: {is_first_rank: true}
  - names: [transformers.AutoTokenizer.from_pretrained, transformers.*TokenizerFast.from_pretrained]
    returns: {type: transformers.Tokenizer, costly: in_hot_loop, remedy: &once "load it once, above the loop"}
  # Before release 5, a model's own tokenizer class is written in Python and starts no threads.
  - names: [transformers.*Tokenizer.from_pretrained]
    versions: "<5"
    returns: {type: transformers.PreTrainedTokenizer, costly: in_hot_loop, remedy: *once}
  - names: [transformers.*Tokenizer.from_pretrained]
    returns: {type: transformers.Tokenizer, costly: in_hot_loop, remedy: *once}
  - names: [transformers.PreTrainedTokenizer.__call__, transformers.PreTrainedTokenizer.*encode*, transformers.PreTrainedTokenizer.tokenize]
    compute: serial
  - names: [transformers.*Processor.from_pretrained, transformers.*FeatureExtractor.from_pretrained]
    returns: {type: transformers.Processor, costly: in_hot_loop, remedy: *once}
  - names: [transformers.Tokenizer.__call__, transformers.Tokenizer.batch_encode_plus]
    params: [text]
    compute: {runtime: tokenizers, serial_unless: {arg: text, many: true}, serial_if_false: use_fast, seconds: 0.0008}
  # These encode a batch of one, which is enough to switch the pool off in forked children.
  - names: [transformers.Tokenizer.encode*, transformers.Tokenizer.tokenize]
    compute: {runtime: tokenizers, size: 1}

  - names: [transformers.AutoModel*.from_pretrained, transformers.*Model.from_pretrained, transformers.*For*.from_pretrained]
    params: [pretrained_model_name_or_path]
    returns: {type: transformers.PreTrainedModel, costly: in_hot_loop, remedy: *once}
    load:
      kind: model
      path: {arg: pretrained_model_name_or_path}
      device: {arg: device_map}
      partial_if: [quantization_config, load_in_8bit, load_in_4bit, tp_plan]
      remedy: load the weights on the first rank only and build the others on the meta device, or pass device_map so that they go straight to the GPU
  - names: [transformers.AutoModel*.from_config, transformers.*Model, "transformers.*For[A-Z]*"]
    returns: transformers.PreTrainedModel
  - names: [transformers.PreTrainedModel]
    returns: torch.nn.Module
  - names: [transformers.DataCollator*]
  - names: [transformers.PreTrainedModel.generate]
    calls: {arg: self}
    returns: {type: torch.Tensor, detached: true}
  - names: [transformers.pipeline]
    params: [task, model]
    returns: {type: transformers.Pipeline, costly: in_hot_loop, remedy: *once}
  - names: [transformers.Pipeline.__call__]
    compute: {runtime: torch, device: [{arg: device}, {arg: device_map}, auto]}

  - names: [transformers.TrainingArguments]
    params: [output_dir]
    remembered: true
  - names: [transformers.HfDeepSpeedConfig, transformers.*.HfDeepSpeedConfig]
    params: [config_file_or_dict]
    remembered: true
  - names: [transformers.TrainingArguments.local_rank, transformers.TrainingArguments.*process_index]
    attribute: true
    returns: {rank: true}
  - names: [transformers.TrainingArguments.should_save, transformers.TrainingArguments.should_log]
    attribute: true
    returns: {is_first_rank: true}
  - names: [transformers.TrainingArguments.world_size]
    attribute: true
    returns: {world_size: true}
  - names: [transformers.Trainer]
    params: [model, args, data_collator, train_dataset, eval_dataset]
    returns:
      type: transformers.Trainer
      # `no_cuda` is the name before release 5.
      device: &device [{arg: args, key: use_cpu, truth: true, means: cpu}, {arg: args, key: no_cuda, truth: true, means: cpu}, auto]
    step_hooks: [training_step, compute_loss, prediction_step]
  - names: [transformers.TrainerCallback]
    step_hooks: [on_step_begin, on_step_end, on_substep_end, on_pre_optimizer_step, on_optimizer_step, on_prediction_step]
  - names: [transformers.Trainer.train]
    compute: {runtime: torch, device: *device, fits: true}
    pool: &loader
      kind: loader
      count: [{arg: args, key: dataloader_num_workers}, 0]
      daemons: true
      captures: [{arg: train_dataset}, {arg: data_collator}]
      child_threads: {torch: 1}
      runs:
        - {arg: train_dataset, method: __getitem__, per: task}
        - {arg: train_dataset, method: __iter__, per: task}
        - {arg: data_collator, per: task}
    calls:
      - {arg: callbacks, method: on_train_begin, given: &event [{arg: args}, {arg: state}, {arg: control}]}
      - {arg: callbacks, method: on_step_begin, per: step, given: *event}
      - {arg: self, method: training_step, per: step, given: &step [{arg: model}, {arg: inputs}]}
      - {arg: callbacks, method: on_substep_end, per: step, given: *event}
      - {arg: callbacks, method: on_step_end, per: step, given: *event}
  - names: [transformers.Trainer.evaluate]
    params: [eval_dataset]
    pool:
      <<: *loader
      captures: [{arg: eval_dataset}, {arg: data_collator}]
      runs: [{arg: eval_dataset, method: __getitem__, per: task}, {arg: data_collator, per: task}]
    calls: &predicts {arg: self, method: prediction_step, per: step, given: *step}
  - names: [transformers.Trainer.predict]
    params: [test_dataset]
    pool:
      <<: *loader
      captures: [{arg: test_dataset}, {arg: data_collator}]
      runs: [{arg: test_dataset, method: __getitem__, per: task}, {arg: data_collator, per: task}]
    calls: *predicts
  - names: [transformers.Trainer.training_step, transformers.Trainer.prediction_step]
    params: [model, inputs]
    calls: {arg: self, method: compute_loss, given: *step}
  - names: [transformers.Trainer.compute_loss]
    params: [model]
    calls: {arg: model}
  - names: [transformers.Trainer.is_world_process_zero, transformers.Trainer.is_local_process_zero]
    returns: {is_first_rank: true}
