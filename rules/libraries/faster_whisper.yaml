library: faster_whisper
distribution: faster-whisper
source: faster_whisper/transcribe.py
tested: "1.2.1"
loads: [openblas]
calls:
  - names: [faster_whisper.WhisperModel]
    params: [model_size_or_path, device, device_index, compute_type, cpu_threads, num_workers]
    returns: {type: faster_whisper.WhisperModel, costly: in_hot_loop, remedy: "load it once, above the loop"}
  - names: [faster_whisper.WhisperModel.transcribe]
    compute: {runtime: ctranslate2, threads: {arg: cpu_threads}, replicas: [{arg: num_workers}, 1], device: [{arg: device}, auto]}
