library: sentence_transformers
distribution: sentence-transformers
source: sentence_transformers/sentence_transformer/model.py and trainer.py
tested: "6.3.0"
loads: [torch, openblas]
aliases:
  sentence_transformers.cross_encoder.CrossEncoder: sentence_transformers.CrossEncoder
  sentence_transformers.SentenceTransformerTrainingArguments: transformers.TrainingArguments
calls:
  - names: [sentence_transformers.SentenceTransformer, sentence_transformers.CrossEncoder]
    params: [model_name_or_path]
    returns: {type: sentence_transformers.Model, costly: in_hot_loop, remedy: "load it once, above the loop"}
    load: {kind: model, path: {arg: model_name_or_path}, device: [{arg: device}, auto]}
  - names: [sentence_transformers.SentenceTransformerTrainer]
    params: [model, args, train_dataset, eval_dataset, loss, evaluator, data_collator]
    returns: {type: transformers.Trainer, device: auto}
  - names: [sentence_transformers.Model]
    returns: torch.nn.Module
  - names: [sentence_transformers.Model.encode*, sentence_transformers.Model.predict]
    calls: {arg: self}
    returns: numpy.ndarray
