library: ai_edge_litert
distribution: ai-edge-litert
source: ai_edge_litert/interpreter.py
tested: "2.4.1"
loads: [openblas]
calls:
  - names: [ai_edge_litert.interpreter.Interpreter]
    params: [model_path, model_content, experimental_delegates, num_threads]
  - names: [ai_edge_litert.interpreter.Interpreter.invoke]
    compute: {runtime: native, threads: [{arg: num_threads}, 1], on_gpu: experimental_delegates}
