library: google
distribution: google-cloud-storage
source: none needed, as these calls only wait for a server
tested: "3.18.2"
calls:
  - names: [google.cloud.storage.Client, "google.cloud.storage.Client.*", google.cloud.storage.Blob, "google.cloud.storage.Blob.*", google.cloud.storage.Bucket, google.cloud.bigquery.Client]
    returns: google.Remote
  - names: [google.Remote.*]
    compute: none
    returns: google.Remote
