library: onnxruntime
source: onnxruntime.ai/docs/performance/tune-performance/threading.html
tested: "1.32.0"
loads: [openblas]
calls:
  - names: [onnxruntime.set_global_thread_pool_sizes]
    params: [intra_op_num_threads]
    set_threads: {runtimes: onnxruntime, count: {arg: intra_op_num_threads}}
  - names: [onnxruntime.SessionOptions]
  - names: [onnxruntime.InferenceSession]
    params: [path_or_bytes, sess_options, providers]
    returns: {costly: in_hot_loop, remedy: "make the session once, above the loop"}
  - names: [onnxruntime.InferenceSession.run*]
    compute:
      runtime: onnxruntime
      threads: {arg: sess_options, key: intra_op_num_threads}
      on_gpu: {arg: providers, among: [CUDA, Tensorrt, ROCM, MIGraphX, Dml, CoreML]}
