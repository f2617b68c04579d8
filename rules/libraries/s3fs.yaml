library: s3fs
source: none needed, as these calls only wait for a server
tested: "2026.9.0"
calls:
  - names: [s3fs.S3FileSystem]
    returns: s3fs.Remote
  - names: [s3fs.Remote.*]
    compute: none
    returns: s3fs.Remote
