library: azure
distribution: azure-storage-blob
source: none needed, as these calls only wait for a server
tested: "12.31.1"
calls:
  - names: ["azure.storage.*.*Client", "azure.storage.*.*Client.from_*"]
    returns: azure.Remote
  - names: [azure.Remote.*]
    compute: none
    returns: azure.Remote
