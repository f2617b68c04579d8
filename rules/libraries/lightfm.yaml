library: lightfm
source: lightfm/lightfm.py and evaluation.py
tested: "1.17"
loads: [openblas]
calls:
  - names: [lightfm.LightFM.fit*, lightfm.LightFM.predict*, lightfm.evaluation.*]
    compute: {runtime: native, threads: [{arg: num_threads, own: true}, 1], fits: true}
