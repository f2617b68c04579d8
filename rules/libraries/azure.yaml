library: azure
distribution: azure-storage-blob
source: azure/storage/blob/_blob_client.py and _container_client.py
tested: "12.31.1"
calls:
  - names: ["azure.storage.*.*Client", "azure.storage.*.*Client.from_*"]
    returns: azure.Remote
  - names: [azure.Remote.*]
    compute: none
    returns: azure.Remote
