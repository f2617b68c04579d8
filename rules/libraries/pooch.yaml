library: pooch
source: pooch/core.py
tested: "1.9.0"
calls:
  - names: [pooch.retrieve]
    compute: none
