"""The limits that a library puts on its own threads and workers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from perflint.core.command import Environment, Setting
from perflint.core.values import Basis, Const, Origin
from perflint.models.library import Library
from perflint.trace.python.machine.process import Process

if TYPE_CHECKING:
    pass


def library_limit(name: str, value: int | str, by: str) -> Setting:
    """A limit that a library puts on its own workers."""
    return Setting(name, Const(value, Origin(label=f"set by {by}", basis=Basis.DEFAULT)))


def with_defaults(env: Environment, values: Mapping[str, int | str], by: str) -> Environment:
    """An environment with the variables that a library sets unless the user has."""
    unset = (name for name in values if env.get(name) is None)
    return env.with_settings(*(library_limit(name, values[name], by) for name in unset))


def limit_on_import(process: Process, library: Library) -> None:
    """What a library does to the threads of its process when it is first imported."""
    name = library.library
    if ("imported", name) not in process.state:
        process.put(("imported", name), True)
        process.put("env", with_defaults(process.env, library.env_on_import, name))
        for runtime, threads in library.threads_on_import.items():
            process.chosen_on_import[runtime] = library_limit(runtime, threads, name)
            process.choose(runtime, process.chosen_on_import[runtime])
