library: tensorflow
source: tensorflow/core/common_runtime/process_util.h and process_util.cc
tested: "2.22.0"
loads: [openblas]
aliases:
  tensorflow.compat.v1: tensorflow
  tensorflow.compat.v2: tensorflow
  tensorflow.keras: keras
  tensorflow.lite.Interpreter: ai_edge_litert.interpreter.Interpreter
  tensorflow.python.keras: keras
calls:
  - names: [tensorflow.config.threading.set_intra_op_parallelism_threads]
    params: [num_threads]
    set_threads: {runtimes: tensorflow, count: {arg: num_threads}}
  - names: [tensorflow.Session]
    params: [target, graph, config]
  - names: [tensorflow.Session.run]
    compute: {runtime: tensorflow, threads: {arg: config, key: intra_op_parallelism_threads}, prefers_gpu: true}
    returns: {type: number, runs_graph: true}
  - names: [tensorflow.InteractiveSession]
    params: [target, graph, config]
    returns: tensorflow.Session
  # In graph mode each call adds a node, which stays for as long as the graph does.
  - names:
      - tensorflow.assign*
      - tensorflow.Variable.assign*
      - tensorflow.reduce_*
      - tensorflow.argmax
      - tensorflow.cast
      - tensorflow.constant
      - tensorflow.convert_to_tensor
      - tensorflow.equal
      - tensorflow.gradients
      - tensorflow.one_hot
      - tensorflow.reshape
      - tensorflow.image.*
      - tensorflow.nn.softmax*
      - tensorflow.summary.scalar
      - tensorflow.summary.merge*
      - tensorflow.*_variables_initializer
      - tensorflow.train.*Optimizer.minimize
      - tensorflow.data.Iterator.get_next
      - tensorflow.train.*_decay
      - tensorflow.train.cosine_decay_restarts
      - tensorflow.train.piecewise_constant
      - tensorflow.train.*Optimizer.apply_gradients
      - tensorflow.train.*Optimizer.compute_gradients
      - tensorflow.train.ExponentialMovingAverage.apply
      - tensorflow.variables_initializer
      - tensorflow.summary.histogram
      - tensorflow.summary.image
      - tensorflow.summary.text
      - tensorflow.losses.*_error
      - tensorflow.losses.*_loss
      - tensorflow.losses.*cross_entropy
      - tensorflow.metrics.accuracy
      - tensorflow.metrics.auc
      - tensorflow.metrics.mean*
      - tensorflow.metrics.precision
      - tensorflow.metrics.recall
      - tensorflow.nn.sigmoid*
      - tensorflow.nn.sparse_softmax*
      - tensorflow.nn.log_softmax
      - tensorflow.nn.relu
      - tensorflow.nn.l2_*
      - tensorflow.nn.*top_k
      - tensorflow.nn.embedding_lookup
      - tensorflow.nn.ctc_*
      - tensorflow.math.*
      - tensorflow.random_*
      - tensorflow.random.normal
      - tensorflow.random.uniform
      - tensorflow.random.categorical
      - tensorflow.random.shuffle
      - tensorflow.truncated_normal
      - tensorflow.multinomial
      - tensorflow.clip_by_*
      - tensorflow.scatter_*
      - tensorflow.add
      - tensorflow.add_n
      - tensorflow.subtract
      - tensorflow.multiply
      - tensorflow.divide
      - tensorflow.square
      - tensorflow.sqrt
      - tensorflow.exp
      - tensorflow.log
      - tensorflow.abs
      - tensorflow.sigmoid
      - tensorflow.tanh
      - tensorflow.round
      - tensorflow.maximum
      - tensorflow.minimum
      - tensorflow.argmin
      - tensorflow.norm
      - tensorflow.where
      - tensorflow.gather
      - tensorflow.gather_nd
      - tensorflow.slice
      - tensorflow.stack
      - tensorflow.squeeze
      - tensorflow.expand_dims
      - tensorflow.transpose
      - tensorflow.tile
      - tensorflow.pad
      - tensorflow.zeros
      - tensorflow.zeros_like
      - tensorflow.ones
      - tensorflow.ones_like
      - tensorflow.identity
      - tensorflow.group
      - tensorflow.placeholder
      - tensorflow.read_file
      - tensorflow.io.read_file
      - tensorflow.io.decode_*
      - tensorflow.confusion_matrix
      - tensorflow.edit_distance
    returns:
      type: number
      costly: in_graph
      remedy: build the operation once, above the loop, and feed what changes through a placeholder
  - names: [tensorflow.train.Saver]
    returns: {costly: in_graph, remedy: "make the saver once, above the loop"}
  - names: [tensorflow.train.Saver.save, tensorflow.train.Saver.restore]
    returns: {type: number, runs_graph: true}
  - names: [tensorflow.matmul, tensorflow.linalg.matmul, tensorflow.nn.conv*, tensorflow.GradientTape.gradient]
    compute: {runtime: tensorflow, prefers_gpu: true}
  - names: [tensorflow.function]
    params: [func]
    returns: {value: {arg: func}, costly: in_hot_loop, remedy: "wrap it once, above the loop, so that it is traced once"}
  - names: [tensorflow.saved_model.load]
    returns: {type: keras.Model, costly: in_any_loop, remedy: "load it once, above the loop"}
  - names: [tensorflow.reset_default_graph, tensorflow.Graph]
    returns: {clears: true}
  - names: [tensorflow.data.TFRecordDataset, tensorflow.data.TextLineDataset, tensorflow.data.FixedLengthRecordDataset]
    params: [filenames]
    returns: &dataset {type: tensorflow.data.Dataset, batches: true}
  - names: [tensorflow.data.Dataset.list_files]
    params: [file_pattern]
    returns: *dataset
  - names: [tensorflow.data.Dataset.*, tensorflow.data.*Dataset]
    returns: *dataset
  - names: [tensorflow.concat]
    params: [values]
    returns: {joins: {arg: values}, remedy: "append the pieces to a list, and concatenate once after the loop"}
