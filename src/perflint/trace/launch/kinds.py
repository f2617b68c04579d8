"""Tells launch files from other files. Every file of a project is asked, so this imports little."""

from __future__ import annotations

import os
import re
from enum import Enum, auto

from perflint.core.errors import Unreadable
from perflint.project.files import Files

SUFFIXES = (
    ".sh",
    ".bash",
    ".zsh",
    ".sbatch",
    ".slurm",
    ".slrm",
    ".pbs",
    ".qsub",
    ".lsf",
    ".bsub",
    ".sge",
)
SHEBANG = re.compile(r"#!.*\b(?:ba|z|da|k|a)?sh\b")
_OTHER_SCRIPTS = ("", ".job", ".sub", ".batch", ".sl", ".srun", ".script", ".run", ".sb", ".cmd")
_DIRECTIVE = re.compile(r"^#(SBATCH\s|PBS\s|BSUB\s|\$ -)", re.MULTILINE)
_MAKEFILE = re.compile(r"(GNUm|[Mm])akefile")
# Most Makefiles only build code or pages.
_STARTS_CODE = re.compile(r"(?i)python|julia|\.(py|jl|sh|mk)\b|docker|corn\b| run\b|sbatch")
_DOCKERFILE = re.compile(r"(.*\.)?(docker|container)file([._-][\w.-]*)?", re.IGNORECASE)
_NOT_DOCKERFILES = (".py", ".md", ".rst", ".txt", ".dockerignore", ".j2", ".jinja", ".yml", ".yaml")
_GUNICORN = re.compile(r"gunicorn([._-]\w+)?([._-]conf(ig)?)?\.py")
_GUNICORN_SETTING = re.compile(r"^[ \t]*(workers|bind|wsgi_app|worker_class)\s*[:=]", re.MULTILINE)
_PROGRAM = re.compile(r"^\[program:", re.MULTILINE)
_UWSGI = re.compile(r"^\[uwsgi\]", re.MULTILINE)
_YAML = re.compile(r"\.ya?ml([-._](template|tmpl|tpl|in|envsubst))?$", re.IGNORECASE)
_WORKLOAD = re.compile(r"\bcontainers?[\"']?\s*:|\bkind[\"']?\s*:\s*[\"']?(Train|Ray)Job\b")
_TOP_KEY = re.compile(r"^[\"']?([\w-]+)[\"']?[ \t]*:", re.MULTILINE)
# SkyPilot refuses a task with any other key.
_TASK_KEYS = """
    name workdir event_callback num_nodes job resources file_mounts service pool setup run envs
    secrets managed_secrets inputs outputs file_mounts_mapping config volumes execution experimental
"""
_SERVICES = re.compile(r"^[\"']?services[\"']?\s*:", re.MULTILINE)


class LaunchKind(Enum):
    SHELL = auto()
    BATCH_PYTHON = auto()  # a Python file with a scheduler's directives
    GUNICORN = auto()
    MAKEFILE = auto()
    PROCFILE = auto()
    SUPERVISOR = auto()
    UWSGI = auto()
    SYSTEMD = auto()
    DOCKERFILE = auto()
    COMPOSE = auto()
    KUBERNETES = auto()
    SKYPILOT = auto()


def launch_kind(path: str, files: Files) -> LaunchKind | None:
    name = os.path.basename(path)
    suffix = os.path.splitext(name)[1].lower()
    if suffix in SUFFIXES:
        return LaunchKind.SHELL
    if _DOCKERFILE.fullmatch(name) and suffix not in _NOT_DOCKERFILES:
        return LaunchKind.DOCKERFILE
    if _MAKEFILE.fullmatch(name):
        return LaunchKind.MAKEFILE if _STARTS_CODE.search(text_or_empty(path, files)) else None
    if name == "Procfile":
        return LaunchKind.PROCFILE
    if suffix in (".conf", ".ini"):
        text = text_or_empty(path, files)
        if _PROGRAM.search(text):
            return LaunchKind.SUPERVISOR
        return LaunchKind.UWSGI if _UWSGI.search(text) else None
    if suffix == ".service":
        return LaunchKind.SYSTEMD if "ExecStart" in text_or_empty(path, files) else None
    if suffix == ".py":
        if _DIRECTIVE.search(files.head(path)):
            return LaunchKind.BATCH_PYTHON
        configures = _GUNICORN.fullmatch(name) and _GUNICORN_SETTING.search(
            text_or_empty(path, files)
        )
        return LaunchKind.GUNICORN if configures else None
    if _YAML.search(name):
        return _manifest_kind(name, text_or_empty(path, files))
    if suffix in _OTHER_SCRIPTS:
        head = files.head(path)
        is_script = SHEBANG.match(head) or (_DIRECTIVE.search(head) and "python" not in head[:40])
        return LaunchKind.SHELL if is_script else None
    return None


def text_or_empty(path: str, files: Files) -> str:
    try:
        return files.text(path)
    except Unreadable:
        return ""


def is_workload(text: str) -> bool:
    return "apiVersion" in text and _WORKLOAD.search(text) is not None


def _manifest_kind(name: str, text: str) -> LaunchKind | None:
    def has(key: str) -> bool:
        return re.search(rf"\b{key}[\"']?\s*:", text) is not None

    if is_workload(text):
        return LaunchKind.KUBERNETES
    keys = set(_TOP_KEY.findall(text)) if "run" in text else set()
    if "run" in keys and keys - {"run", "name", "config"} and keys <= set(_TASK_KEYS.split()):
        return LaunchKind.SKYPILOT
    if re.match(r"(docker-)?compose\b", name) or (_SERVICES.search(text) and has("(image|build)")):
        return LaunchKind.COMPOSE
    return None
