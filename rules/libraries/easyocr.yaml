library: easyocr
source: easyocr/easyocr.py
tested: "1.7.2"
loads: [torch, openblas]
calls:
  - names: [easyocr.Reader]
    params: [lang_list, gpu]
  - names: [easyocr.Reader.readtext*, easyocr.Reader.detect, easyocr.Reader.recognize]
    compute: {runtime: torch, device: [{arg: gpu, truth: false, means: cpu}, auto]}
