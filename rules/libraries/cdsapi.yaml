library: cdsapi
source: none needed, as these calls only wait for a server
tested: "0.7.7"
calls:
  - names: [cdsapi.Client]
    returns: cdsapi.Remote
  - names: [cdsapi.Remote.*]
    compute: none
    returns: cdsapi.Remote
