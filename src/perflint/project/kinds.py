"""What a file's name says about its part in a job."""

import os
from enum import Enum, auto

from perflint.project.pins import is_pin_file


class Kind(Enum):
    PYTHON = auto()  # notebooks too
    JULIA = auto()
    CONFIG = auto()  # may be read by a job, and never starts one
    OTHER = auto()  # may start a job: only its content can tell
    INERT = auto()  # data, prose, and languages that are not traced


_CONFIG = ".json .jsonc .toml .cfg .ini .gin .env .lock"
_INERT = """
    .md .rst .mdx .qmd .adoc .tex .bib .pdf .html .htm .css .scss .svg .cff .po .mo .log .out
    .err .png .jpg .jpeg .gif .bmp .ico .tif .tiff .webp .wav .mp3 .flac .ogg .mp4 .avi .mov .ttf
    .woff2 .csv .tsv .jsonl .xml .parquet .arrow .feather .npy .npz .pkl .pickle .pt .pth .ckpt .bin
    .h5 .hdf5 .safetensors .onnx .pb .tfrecord .mat .jld2 .db .sqlite .dcm .nii .xlsx .docx
    .zip .gz .tgz .bz2 .xz .zst .tar .7z .whl .egg .so .dylib .dll .a .o .exe .pyc .pyd .jar
    .pyi .pyx .pxd .c .cc .cpp .cxx .h .hpp .cu .cuh .rs .go .java .js .jsx .ts .tsx .map .lua
"""
_BY_SUFFIX = {
    **dict.fromkeys((".py", ".pyw", ".ipynb"), Kind.PYTHON),
    ".jl": Kind.JULIA,
    **dict.fromkeys(_CONFIG.split(), Kind.CONFIG),
    **dict.fromkeys(_INERT.split(), Kind.INERT),
}
SHELL_SUFFIXES = (".sh", ".bash", ".sbatch", ".slurm")


def kind_of(path: str) -> Kind:
    name = os.path.basename(path)
    suffix = os.path.splitext(name)[1].lower()
    if name.startswith("Dockerfile.") and suffix != ".md":
        return Kind.OTHER  # Dockerfile.cu, Dockerfile.arrow
    if suffix == ".ini" and ("supervisor" in name or "wsgi" in name):
        return Kind.OTHER
    if suffix == ".txt":
        # Labels and vocabularies come by the thousand, and a few people submit job.txt to Slurm.
        if is_pin_file(path):
            return Kind.CONFIG
        is_job = any(word in name.lower() for word in ("job", "slurm", "sbatch", "submit", "args"))
        return Kind.OTHER if is_job else Kind.INERT
    return _BY_SUFFIX.get(suffix, Kind.OTHER)
