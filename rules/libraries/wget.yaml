library: wget
source: none needed, as these calls only wait for a server
tested: "3.2"
calls:
  - names: [wget.download]
    compute: none
