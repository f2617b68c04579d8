library: huggingface_hub
distribution: huggingface-hub
source: none needed, as these calls only wait for a server
tested: "2.8.0"
calls:
  - names: ["huggingface_hub.*_download", "huggingface_hub.upload_*", "huggingface_hub.HfApi.*", "huggingface_hub.InferenceClient.*"]
    compute: none
