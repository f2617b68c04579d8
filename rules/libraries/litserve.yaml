library: litserve
source: litserve/server.py and connector.py
tested: "0.2.19"
aliases:
  litserve.server: litserve
calls:
  - names: [litserve.LitServer]
    params: [lit_api, accelerator, devices, workers_per_device]
  - names: [litserve.LitServer.run]
    pool:
      kind: litserve
      count: [{arg: workers_per_device}, 1]
      start_method: spawn
      runs:
        - {arg: lit_api, method: setup, given: {arg: accelerator}}
        - {arg: lit_api, method: decode_request, per: task}
        - {arg: lit_api, method: predict, per: task}
