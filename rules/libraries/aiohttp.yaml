library: aiohttp
source: none needed, as these calls only wait for a server
tested: "3.14.5"
calls:
  - names: [aiohttp.ClientSession]
    compute: none
