library: tflite_runtime
distribution: tflite-runtime
source: tflite_runtime/interpreter.py, which ai_edge_litert continues
tested: "2.14.0"
loads: [openblas]
aliases:
  tflite_runtime: ai_edge_litert
