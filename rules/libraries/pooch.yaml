library: pooch
source: none needed, as these calls only wait for a server
tested: "1.9.0"
calls:
  - names: [pooch.retrieve]
    compute: none
