library: wget
source: wget.py
tested: "3.2"
calls:
  - names: [wget.download]
    compute: none
