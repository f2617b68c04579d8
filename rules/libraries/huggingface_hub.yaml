library: huggingface_hub
distribution: huggingface-hub
source: huggingface_hub/file_download.py, _snapshot_download.py, hf_api.py and inference/_client.py
tested: "2.8.0"
calls:
  - names: ["huggingface_hub.*_download", "huggingface_hub.upload_*", "huggingface_hub.HfApi.*", "huggingface_hub.InferenceClient.*"]
    compute: none
