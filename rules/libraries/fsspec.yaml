library: fsspec
source: fsspec/registry.py
tested: "2026.9.0"
calls:
  - names: [fsspec.filesystem]
    returns: fsspec.Remote
  - names: [fsspec.Remote.*]
    compute: none
    returns: fsspec.Remote
