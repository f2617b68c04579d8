# What `make signatures` cannot learn from the models.

# A smaller build, or the one that holds the Python files.
distributions:
  cupy: cupy-cuda12x
  cv2: opencv-python-headless
  tensorflow: tensorflow-cpu
  xgboost: xgboost-cpu

not_downloaded:
  detectron2: it is published only as a repository
  psycopg2: its source archive keeps the package under another name
  pyspark: its model names no call
  stdlib: the conformance suite compares it with the running interpreter

# Further real classes whose methods a type of the models has.
stand_ins:
  grain.Dataset: [grain.IterDataset]
  implicit.Model: [implicit.cpu.als.AlternatingLeastSquares]
  mpi4py.MPI.COMM_WORLD: [mpi4py.MPI.Intracomm]
  mpi4py.MPI.C[Oo]*: [mpi4py.MPI.Intracomm]
  nibabel.Image: [nibabel.Nifti1Image]
  polars.DataFrame: [polars.Series, polars.dataframe.group_by.GroupBy]
  polars.WholeScan: [polars.LazyFrame]
  transformers.Tokenizer: [transformers.tokenization_utils_base.PreTrainedTokenizerBase]

# By reason: names, or `name(parameter)`, that rightly differ. One that excuses nothing is an error.
excused:
  compiled, with no stub:
    - annoy.AnnoyIndex.*
    - ctranslate2.Model.*
    - cupy.MemoryPool.free_all_blocks
    - cv2.SIFT_create
    - duckdb.DuckDBPyConnection.cursor
    - hnswlib.Index.*
    - pyarrow.Table*
    - pyarrow.dataset.Dataset.*
    - scipy.linalg.blas.*gemm
    - ujson.load*
  made when the library runs:
    - boto3.Service.*
    - cloudpickle.load*
    - deepspeed.Accelerator.empty_cache
    - deepspeed.DeepSpeedEngine.*_rank
    - dgl.DGLGraph.sample_neighbors
    - grain.MapDataset.source
    - jax.Compiled.__call__
    - numpy.?_.__getitem__
    - scanpy.tl.pca
    - sentencepiece.SentencePieceTrainer.train
    - tensorflow.keras
  of an earlier release:
    - cv2.CascadeClassifier*
    - cv2.HOGDescriptor.detectMultiScale
    - deepspeed.add_tuning_arguments
    - dgl.dataloading.????DataLoader*
    - dgl.dataloading.pytorch
    - keras.backend.tensorflow_backend.set_session
    - lightning.core.lightning
    - lightning.utilities.distributed.rank_zero_only
    - openvino.runtime
    - pandas.DataFrame.*append
    - pandas.DataFrame.applymap
    - sklearn.externals.joblib
    - sklearn.utils.parallel_backend
    - tokenizers.*Tokenizer.decode_batch
    - tokenizers.*Tokenizer.train*
    - transformers.Tokenizer.batch_encode_plus
  added by another distribution:
    - google.cloud.bigquery.Client
    - pandas.DataFrame.p*_*
  a type of the models, or a pattern for them all:
    - pyarrow.ipc.CopyingReader*
    - SimpleITK.*.SetGlobalDefaultNumberOfThreads
    - sklearn.*.set_params
    - torch.utils.data.Subsets.__getitem__
    - transformers.*HfDeepSpeedConfig
  a function that hides the module of its name:
    - nemo.core.config.hydra_runner.hydra_runner
  one of several overloads:
    - openvino.Core.set_property(device_name)
    - torch.Tensor.to(device)
  a value that the library makes, and hands to the project's code:
    - transformers.Trainer.train(*)
  read by a part that several entries share, and never given:
    - pandas.read_excel(*)
    - pandas.read_pickle(*)
    - pebble.ThreadPool(context)
  matched by a pattern that is meant for its neighbours:
    - gym.wrappers.LazyFrames(env)
    - transformers.trainer.PeftModel.from_pretrained(*)
  a default that is no count:
    - decord.VideoReader(num_threads)
    - sklearn.model_selection.HalvingRandomSearchCV(n_candidates)
  read only as a keyword:
    - gym.vector.*AsyncVectorEnv(*)
    - numpy.concatenate(tup)
    - torchvision.datasets.*(*)
  keyword-only, whatever the stub says:
    - torch.Tensor.new_ones(*)
    - torch.*tensor(device)
