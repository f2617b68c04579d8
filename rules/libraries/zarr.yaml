library: zarr
source: zarr/api/synchronous.py
tested: "3.1.6"
covers: [loading]
loads: [openblas]
calls:
  - names: [zarr.load]
    params: [store, path]
    load: {kind: array, path: {arg: store}, partial_if: path, remedy: "use zarr.open, which reads only the chunks that are indexed"}
