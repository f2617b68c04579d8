library: gcsfs
source: gcsfs/extended_gcsfs.py
tested: "2026.12.0"
calls:
  - names: [gcsfs.GCSFileSystem]
    returns: gcsfs.Remote
  - names: [gcsfs.Remote.*]
    compute: none
    returns: gcsfs.Remote
