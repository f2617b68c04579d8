"""Short names for processes, which hold none of a command's arguments."""

import os
import re
from collections.abc import Sequence

_INTERPRETER = re.compile(r"(?i)(python|pypy|julia|bash|sh|dash|zsh)[\d.]*(\.exe)?")
_NAME = re.compile(r"[\w.+-]{1,40}")
_HELPERS = ("resource_tracker", "semaphore_tracker", "forkserver", "torch_shm_manager")
_TAKE_VALUES = ("-X", "-W", "-L", "-t", "-p", "--threads", "--procs")


def name_of(command: Sequence[str]) -> str:
    """Such as "python train.py"."""
    program = os.path.basename(command[0].partition(" ")[0]) if command else ""
    program = program if _NAME.fullmatch(program) else "process"
    words = iter(command[1:] if _INTERPRETER.fullmatch(program) else ())
    for word in words:
        if word in ("-c", "-e", "-E", "--eval"):
            break
        if word in _TAKE_VALUES:
            next(words, "")
        elif not word.startswith("-"):
            script = os.path.basename(word)
            return f"{program} {script}" if _NAME.fullmatch(script) else program
    return program


def helper_name(command: Sequence[str]) -> str:
    """What a library's own housekeeping process is called, if it is one."""
    text = " ".join(command[:8])[:400]
    return next((name for name in _HELPERS if name in text and "--multi" not in text), "")


def hosts_agent(name: str) -> bool:
    return name.lower().startswith(("python", "pypy", "julia"))
