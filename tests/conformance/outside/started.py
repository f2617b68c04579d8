"""Records how this process was started. The launchers' scenarios run or import it."""

import json
import os
import sys
from pathlib import Path


def record():
    """Beside this file, since a launcher may drop any variable that would name another place."""
    entry = {"pid": os.getpid(), "args": sys.argv[1:], "env": dict(os.environ)}
    with open(Path(__file__).with_name("starts.log"), "a") as log:
        log.write(json.dumps(entry) + "\n")


if __name__ == "__main__":
    record()
