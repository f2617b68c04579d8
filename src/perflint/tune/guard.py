"""Keeps trials from overwriting or resuming from the user's files, and from reaching a tracker."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import islice

from perflint.core.errors import PerflintError
from perflint.core.own_files import shown_path
from perflint.models.conventions import is_named
from perflint.project.discovery import project_root
from perflint.project.disk import is_within
from perflint.tune import confinement
from perflint.tune.confinement import Confinement

MOST_FOLDERS, MOST_ENTRIES = 20_000, 2_000  # searched for checkpoints, and in each folder
# These hand the work to a daemon or another machine, where no guard of ours holds.
_ELSEWHERE = (
    "sbatch",
    "srun",
    "qsub",
    "bsub",
    "ssh",
    "docker",
    "podman",
    "kubectl",
    "sky",
    "modal",
)
_SYSTEM = ("/dev", "/proc")
_CACHES = ("~/.cache", "~/.triton", "~/.nv", "~/.julia/compiled", "~/.julia/logs")
_SAVED = re.compile(r"\.(pth?|safetensors|bin|h5|keras|pkl|tar|npz|msgpack|jld2|bson|jls|joblib)")
_CODE = (".py", ".jl", ".sh", ".ipynb")
_NO_TRACKERS = {
    "WANDB_MODE": "disabled",
    "COMET_MODE": "DISABLED",
    "NEPTUNE_MODE": "debug",
    "CLEARML_OFFLINE_MODE": "1",
    "SWANLAB_MODE": "disabled",
}


class Guard:
    """Raises PerflintError where it cannot keep its promise."""

    def __init__(
        self,
        command: Sequence[str],
        scratch: str,
        writable: Sequence[str] = (),
        readable: Sequence[str] = (),
        network: bool = False,
    ) -> None:
        self._scratch, self._network = scratch, network
        self.writable = [os.path.realpath(path) for path in writable]
        self.readable = [*self.writable, *map(os.path.realpath, readable)]
        if os.path.basename(command[0]) in _ELSEWHERE:
            raise PerflintError(
                f"{command[0]} starts the job where its writes cannot be guarded; "
                "run `perflint tune` there, on the command that trains"
            )
        own = self._outermost([os.path.realpath(project_root(os.getcwd())), *_named(command)])
        found = (path for folder in own for path in _checkpoints(folder))
        self.hidden = [path for path in found if not self.may_read(path)]
        self.folders = self._layered(own)
        self.addresses = None if network else confinement.own_addresses()
        if not self._works(Confinement(addresses=self.addresses)):
            self.addresses = None
        self.is_sealed = confinement.landlock_version() > 0
        self._refuse_if_unsafe()

    @property
    def refuses_trackers(self) -> bool:
        """With the network open, only the agent can keep a trial from a tracker."""
        return self.addresses is None and not self._network

    def may_read(self, path: str) -> bool:
        return any(is_within(path, allowed) for allowed in self.readable)

    def terms(self) -> Iterator[str]:
        """What the user agrees to."""
        if not self.is_sealed:
            yield "this system cannot restrict writes: a trial can write wherever you can"
        elif self.folders:
            yield "what a trial writes in the project goes to a private layer, and is discarded"
        else:
            yield "a trial that writes to the project or elsewhere fails"
        if self.writable:
            yield f"it may really write to {listed(self.writable)}"
        if self.hidden:
            yield f"it will not see, and so cannot resume from, {listed(self.hidden)}"
        if self._network:
            yield "it may use the network; trackers are switched off by their variables alone"
        else:
            yield "it has no network" if self.addresses is not None else "it may use no tracker"

    def for_trial(self, folder: str) -> tuple[Confinement, dict[str, str]]:
        """`folder` is the trial's own, and empty."""
        layers = [(at, os.path.join(folder, f"layer{n}")) for n, at in enumerate(self.folders)]
        for at, layer in layers:
            confinement.prepare_layer(layer, at, [p for p in self.hidden if is_within(p, at)])
        os.mkdir(temporary := os.path.join(folder, "t"))
        variables = {
            **_NO_TRACKERS,
            "TMPDIR": temporary,
            "MLFLOW_TRACKING_URI": f"sqlite:///{temporary}/mlflow.db",
            "DOCKER_HOST": f"unix://{temporary}/none",
        }
        caches = (os.path.realpath(os.path.expanduser(path)) for path in _CACHES)
        harmless = [at for at in caches if os.path.isdir(at) and not is_within(os.getcwd(), at)]
        allowed = [*self.writable, self._scratch, *_SYSTEM, *harmless]
        return Confinement(layers, allowed if self.is_sealed else None, self.addresses), variables

    def hide_outputs(self, folder: str) -> bool:
        """Hides the existing files that a trial rewrote, as it may read them too. Whether any."""
        before = len(self.hidden)
        for number, at in enumerate(self.folders):
            upper = os.path.join(folder, f"layer{number}", "upper")
            for parent, _, names in os.walk(upper):
                for written in (os.path.join(parent, name) for name in names):
                    path = os.path.join(at, os.path.relpath(written, upper))
                    is_output = os.path.isfile(written) and not path.endswith((".pyc", *_CODE))
                    if is_output and os.path.isfile(path):
                        self.hide(path)
        return len(self.hidden) > before

    def hide(self, path: str) -> bool:
        """Whether it was visible, and now is not."""
        is_covered = any(is_within(path, at) for at in self.folders)
        if not is_covered or self.may_read(path) or any(is_within(path, at) for at in self.hidden):
            return False
        self.hidden.append(path)
        return True

    def _refuse_if_unsafe(self) -> None:
        if not self.is_sealed and not self.writable:
            raise PerflintError(
                "this system cannot restrict what a trial writes, which takes Linux 5.13 with "
                "Landlock; point the job's outputs at a spare folder, and name it with --writable"
            )
        exposed = [p for p in self.hidden if not any(is_within(p, at) for at in self.folders)]
        if exposed:
            raise PerflintError(
                f"a trial might resume from {listed(exposed)}, which cannot be hidden here; "
                "move it, or allow that with --readable PATH"
            )

    def _outermost(self, folders: Sequence[str]) -> list[str]:
        """Of those that an overlay can cover and the user has not opened."""
        open_ = [*self.writable, *_SYSTEM]
        kept = [at for at in dict.fromkeys(folders) if not any(is_within(at, w) for w in open_)]
        return [a for a in kept if not any(a != b and is_within(a, b) for b in kept)]

    def _layered(self, own: Sequence[str]) -> list[str]:
        """The folders that take an overlay here. One with mounts below it may not."""
        candidates = [
            at for at in (os.path.realpath("/tmp"), *own) if not is_within(self._scratch, at)
        ]
        folders = []
        for number, at in enumerate(candidates if sys.platform == "linux" else ()):
            layer = os.path.join(self._scratch, f"probe{number}")
            try:
                confinement.prepare_layer(layer, at, [os.path.join(at, ".perflint-probe")])
            except OSError:
                continue
            if not _has_mounts_below(at) and self._works(Confinement([(at, layer)])):
                folders.append(at)
            remove(layer)
        return self._outermost(folders)

    def _works(self, probe: Confinement) -> bool:
        if sys.platform != "linux":
            return False
        try:
            return not subprocess.call([sys.executable, "-ISc", ""], preexec_fn=probe.enter)
        except (OSError, subprocess.SubprocessError):
            return False


def remove(folder: str) -> None:
    """An overlay leaves a folder of its own that nobody may enter."""
    for parent, names, _ in os.walk(folder):
        for name in names:
            if not os.path.islink(path := os.path.join(parent, name)) and not os.access(path, 7):
                os.chmod(path, 0o700)
    shutil.rmtree(folder, ignore_errors=True)


def listed(paths: Sequence[str]) -> str:
    names = [shown_path(path) if is_within(path, os.getcwd()) else path for path in paths]
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


def _has_mounts_below(folder: str) -> bool:
    """An overlay would show their mount points empty."""
    import psutil

    mounts = (partition.mountpoint for partition in psutil.disk_partitions(all=True))
    return any(at != folder and is_within(at, folder) for at in mounts)


def _named(command: Sequence[str]) -> Iterator[str]:
    """The folders that a command's arguments name, or name something in."""
    for word in command[1:]:
        value = word.rpartition("=")[2]
        if os.sep in value and "://" not in value and len(value.split()) == 1:
            path = os.path.realpath(os.path.expanduser(value))
            while not os.path.isdir(path):
                path = os.path.dirname(path)
            if path.count(os.sep) > 1:
                yield path


def _checkpoints(top: str) -> Iterator[str]:
    """What looks like a checkpoint, nearest first."""
    pending = deque([top])
    for _ in range(MOST_FOLDERS):
        if not pending:
            return
        try:
            with os.scandir(folder := pending.popleft()) as listing:
                entries = sorted(islice(listing, MOST_ENTRIES), key=lambda entry: entry.name)
        except OSError:
            continue
        names = [entry.name for entry in entries]
        if "pyvenv.cfg" in names or "conda-meta" in names:
            continue
        has_code = any(name.endswith(_CODE) for name in names)
        if is_named("checkpoint", os.path.basename(folder)) and not has_code and folder != top:
            # A numbered one is a checkpoint itself. Any other holds them, and the job may need it.
            is_one = folder[-1].isdecimal()
            yield from [folder] if is_one else (entry.path for entry in entries)
            continue
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                if not entry.name.startswith((".", "__pycache__", "node_modules")):
                    pending.append(entry.path)
            elif _is_checkpoint(*os.path.splitext(entry.name)):
                yield entry.path


def _is_checkpoint(stem: str, suffix: str) -> bool:
    if is_named("checkpoint", stem) and suffix in ("", ".json", ".txt"):
        return True
    is_state = is_named("checkpoint", stem) or is_named("saved_state", stem)
    return suffix == ".ckpt" or (is_state and bool(_SAVED.fullmatch(suffix)))
