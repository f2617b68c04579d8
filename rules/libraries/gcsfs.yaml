library: gcsfs
source: none needed, as these calls only wait for a server
tested: "2026.12.0"
calls:
  - names: [gcsfs.GCSFileSystem]
    returns: gcsfs.Remote
  - names: [gcsfs.Remote.*]
    compute: none
    returns: gcsfs.Remote
