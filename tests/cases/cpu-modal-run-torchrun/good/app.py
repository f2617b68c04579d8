import subprocess

import modal

app = modal.App(
    "fit",
    image=modal.Image.debian_slim()
    .pip_install("torch")
    .add_local_file("train.py", "/root/train.py"),
)


@app.function(gpu="A100:8", cpu=48)
def fit():
    subprocess.run(["torchrun", "--nproc-per-node=8", "train.py", "--workers", "8"], check=True)
