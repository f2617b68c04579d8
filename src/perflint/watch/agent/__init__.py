"""The agent that runs inside each Python process of a watched job, from Python 3.8 on.

It imports only what every interpreter has loaded or built in, so it can neither shadow a module
of the job nor change the order of the job's imports. It uses no signal, timer or random number.
"""

from __future__ import annotations

import atexit

from . import libraries, patching, processes, trial
from .sampler import Sampler
from .state import state


def start(spool: str) -> None:
    """Raises if the watcher has gone, and then nothing has been changed."""
    state.connect(spool)
    sampler = Sampler()
    processes.install(sampler)
    atexit.register(sampler.finish)  # first, so that it runs last
    libraries.install()
    trial.hold_variables()
    patching.watch_imports()
    sampler.begin(forked=False)
