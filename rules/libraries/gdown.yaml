library: gdown
source: gdown/download.py and download_folder.py
tested: "7.0.1"
calls:
  - names: ["gdown.download*"]
    compute: none
