library: urllib3
source: urllib3/__init__.py and _request_methods.py
tested: "2.8.1"
calls:
  - names: [urllib3.request, urllib3.PoolManager.request]
    compute: none
