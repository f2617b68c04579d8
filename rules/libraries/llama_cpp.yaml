library: llama_cpp
distribution: llama-cpp-python
source: llama_cpp/llama.py
tested: "0.3.38"
loads: [openblas]
aliases:
  llama_cpp.llama: llama_cpp
calls:
  - names: [llama_cpp.Llama, llama_cpp.Llama.from_pretrained]
    returns: {type: llama_cpp.Llama, costly: in_hot_loop, remedy: "load it once, above the loop"}
  - names: [llama_cpp.Llama.__call__, llama_cpp.Llama.create_*completion, llama_cpp.Llama.generate]
    compute: {runtime: llama, threads: {arg: n_threads}, on_gpu: n_gpu_layers}
  - names: [llama_cpp.Llama.embed, llama_cpp.Llama.create_embedding]
    compute: {runtime: llama, threads: [{arg: n_threads_batch}, {hardware: logical_cpus}], on_gpu: n_gpu_layers}
