library: gdown
source: none needed, as these calls only wait for a server
tested: "7.0.1"
calls:
  - names: ["gdown.download*"]
    compute: none
