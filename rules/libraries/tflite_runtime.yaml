library: tflite_runtime
distribution: tflite-runtime
source: the model of ai_edge_litert, which is its present name
tested: "2.14.0"
loads: [openblas]
aliases:
  tflite_runtime: ai_edge_litert
