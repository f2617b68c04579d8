library: s3fs
source: s3fs/core.py
tested: "2026.9.0"
calls:
  - names: [s3fs.S3FileSystem]
    returns: s3fs.Remote
  - names: [s3fs.Remote.*]
    compute: none
    returns: s3fs.Remote
