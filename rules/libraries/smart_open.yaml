library: smart_open
source: smart_open/smart_open_lib.py
tested: "10.1.0"
calls:
  - names: [smart_open.open]
    compute: none
