"""Starts perflint's agent in a watched job's interpreter, then runs the job's own sitecustomize.

Any Python may read this file, so it keeps to syntax that all of them accept.
"""

# mypy: ignore-errors
import os
import sys


def _start_agent(folder):
    from _frozen_importlib import module_from_spec
    from _frozen_importlib_external import spec_from_file_location

    # Under a name of its own, since perflint need not be installed where the job runs.
    path = os.path.join(os.path.dirname(folder), "agent", "__init__.py")
    spec = spec_from_file_location("_perflint_agent", path)
    sys.modules[spec.name] = agent = module_from_spec(spec)
    spec.loader.exec_module(agent)
    agent.start(os.environ["PERFLINT_WATCH"])


def _main():
    folder = os.path.dirname(os.path.abspath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != folder]
    if sys.version_info >= (3, 8) and "_perflint_agent" not in sys.modules:
        try:
            _start_agent(folder)
        except Exception:
            sys.modules.pop("_perflint_agent", None)  # the job runs on without it
    own = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        sys.modules["sitecustomize"] = own
        if getattr(error, "name", "sitecustomize") != "sitecustomize":
            raise


_main()
