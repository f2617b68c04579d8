library: pl_bolts
distribution: lightning-bolts
source: pl_bolts/datamodules/vision_datamodule.py
tested: "0.7.0"
loads: [torch, openblas]
calls:
  - names: ["pl_bolts.datamodules.*DataModule"]
    pool:
      kind: loader
      count: [{arg: num_workers}, 0]
      daemons: true
      child_threads: {torch: 1}
