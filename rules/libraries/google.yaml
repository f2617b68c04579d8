library: google
distribution: google-cloud-storage
source: google/cloud/storage/client.py, blob.py and bucket.py
tested: "3.18.2"
calls:
  - names: [google.cloud.storage.Client, "google.cloud.storage.Client.*", google.cloud.storage.Blob, "google.cloud.storage.Blob.*", google.cloud.storage.Bucket, google.cloud.bigquery.Client]
    returns: google.Remote
  - names: [google.Remote.*]
    compute: none
    returns: google.Remote
