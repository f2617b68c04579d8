library: minio
source: none needed, as these calls only wait for a server
tested: "7.2.20"
calls:
  - names: [minio.Minio]
    returns: minio.Remote
  - names: [minio.Remote.*]
    compute: none
    returns: minio.Remote
