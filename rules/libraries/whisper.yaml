library: whisper
distribution: openai-whisper
source: whisper/__init__.py and model.py
tested: "20250625"
loads: [torch, openblas]
calls:
  - names: [whisper.load_model]
    params: [name, device]
    returns: whisper.Whisper
  - names: [whisper.Whisper.transcribe, whisper.Whisper.decode, whisper.Whisper.detect_language]
    compute: {runtime: torch, device: [{arg: device}, auto]}
