"""Wraps functions of the job's libraries, once the job itself has imported them."""

from __future__ import annotations

import sys
from _weakref import ref

from .stacks import AGENT, OWN, kind_of
from .state import state

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Patch = Callable[[Any], None]

_patches: dict[str, Patch] = {}


def after_import(*names: str) -> Callable[[Patch], Patch]:
    def register(patch: Patch) -> Patch:
        _patches.update(dict.fromkeys(names, patch))
        return patch

    return register


def watch_imports() -> None:
    for name in _patches.keys() & sys.modules.keys():
        safely(_patches[name], sys.modules[name])
    sys.meta_path.insert(0, _Finder())


def safely(action: Callable[..., Any], *arguments: Any) -> Any:
    """A failure of the agent's is dropped. What a signal handler of the job raises is not."""
    try:
        return action(*arguments)
    except Exception as error:
        step = error.__traceback__
        while step is not None:
            code = step.tb_frame.f_code
            takes_signal = code.co_argcount >= 2 or code.co_flags & 0x04  # *args
            if kind_of(code.co_filename) == OWN and takes_signal and code.co_name[:2] != "__":
                raise
            step = step.tb_next
        return None


class Call:
    """A call under way. `before` may change its arguments, and leave a note for `after`."""

    __slots__ = ("args", "failed", "kwargs", "note", "result")

    def __init__(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self.args, self.kwargs, self.failed = args, kwargs, True
        self.note: Any = None
        self.result: Any = None

    def get(self, position: int, name: str) -> Any:
        return self.args[position] if position < len(self.args) else self.kwargs.get(name)

    def set(self, position: int, name: str, value: Any) -> None:
        if position < len(self.args):
            self.args = (*self.args[:position], value, *self.args[position + 1 :])
        else:
            self.kwargs[name] = value


def wrap(
    owner: Any,
    name: str,
    before: Callable[[Call], None] | None = None,
    after: Callable[[Call], None] | None = None,
) -> None:
    original = getattr(owner, name, None)
    if original is None or _is_wrapper(original):
        return

    def wrapper(*args: Any, **kwargs: Any) -> Any:
        call, active = Call(args, kwargs), state.active
        if active and before is not None:
            safely(before, call)
        try:
            call.result = original(*call.args, **call.kwargs)
            call.failed = False
            return call.result
        except BaseException as error:
            _hide_frame(error)
            raise
        finally:
            if active and after is not None:
                safely(after, call)

    # Under the original's name it pickles by reference, and shows the original's signature.
    wrapper.__dict__.update(getattr(original, "__dict__", {}), __wrapped__=original)
    wrapper.__name__, wrapper.__doc__ = name, original.__doc__
    is_method = isinstance(owner, type)
    wrapper.__module__ = owner.__module__ if is_method else owner.__name__
    wrapper.__qualname__ = f"{owner.__qualname__}.{name}" if is_method else name
    setattr(owner, name, wrapper)


def _is_wrapper(function: Any) -> bool:
    code = getattr(function, "__code__", None)
    return code is not None and kind_of(code.co_filename) == AGENT


def _hide_frame(error: BaseException) -> None:
    """The job's tracebacks read as they do without the agent."""
    if error.__traceback__ is not None:
        error.with_traceback(error.__traceback__.tb_next)


class Notes:
    """A value for each of the job's objects, which neither changes them nor keeps them alive."""

    def __init__(self) -> None:
        self._notes: dict[int, tuple[Any, Any]] = {}
        self._prune_at = 64

    def put(self, owner: Any, note: Any) -> None:
        if len(self._notes) > self._prune_at:
            self._notes = {k: v for k, v in self._notes.copy().items() if v[0]() is not None}
            self._prune_at = 64 + 2 * len(self._notes)
        self._notes[id(owner)] = (ref(owner), note)

    def get(self, owner: Any) -> Any:
        entry = self._notes.get(id(owner))
        return entry[1] if entry is not None and entry[0]() is owner else None


class _Finder:
    """Finds nothing itself. It has a patch follow the loader that the other finders choose."""

    def __init__(self) -> None:
        self._finding: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Any:
        if name not in _patches or name in self._finding or not state.active:
            return None
        self._finding.add(name)  # another hook may ask all the finders in turn, as this one does
        try:
            finders = [finder for finder in sys.meta_path if hasattr(finder, "find_spec")]
            specs = (finder.find_spec(name, path, target) for finder in finders)
            spec = next(filter(None, specs), None)
        finally:
            self._finding.discard(name)
        # A loader that knows the module's name serves that module alone.
        if spec is not None and getattr(spec.loader, "name", None) == name:
            safely(_follow, spec.loader, name)
        return spec


def _follow(loader: Any, name: str) -> None:
    execute = loader.exec_module

    def exec_module(module: Any) -> None:
        vars(loader).pop("exec_module", None)
        try:
            execute(module)
        except BaseException as error:
            _hide_frame(error)
            raise
        safely(_patches[name], sys.modules.get(name, module))

    loader.exec_module = exec_module
