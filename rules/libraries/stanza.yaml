library: stanza
source: stanza/pipeline/core.py
tested: "1.15.1"
loads: [torch, openblas]
calls:
  - names: [stanza.Pipeline]
  - names: [stanza.Pipeline.__call__, stanza.Pipeline.process, stanza.Pipeline.bulk_process]
    compute: {runtime: torch, device: [{arg: device}, {arg: use_gpu, truth: false, means: cpu}, auto]}
