library: aiohttp
source: aiohttp/client.py
tested: "3.14.5"
calls:
  - names: [aiohttp.ClientSession]
    compute: none
