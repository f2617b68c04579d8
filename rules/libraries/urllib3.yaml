library: urllib3
source: none needed, as these calls only wait for a server
tested: "2.8.1"
calls:
  - names: [urllib3.request, urllib3.PoolManager.request]
    compute: none
