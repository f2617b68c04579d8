library: smart_open
source: none needed, as these calls only wait for a server
tested: "10.1.0"
calls:
  - names: [smart_open.open]
    compute: none
