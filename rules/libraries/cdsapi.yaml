library: cdsapi
source: cdsapi/api.py
tested: "0.7.7"
calls:
  - names: [cdsapi.Client]
    returns: cdsapi.Remote
  - names: [cdsapi.Remote.*]
    compute: none
    returns: cdsapi.Remote
