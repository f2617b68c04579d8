library: minio
source: minio/api.py
tested: "7.2.20"
calls:
  - names: [minio.Minio]
    returns: minio.Remote
  - names: [minio.Remote.*]
    compute: none
    returns: minio.Remote
