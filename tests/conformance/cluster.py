"""A Slurm cluster of one node, on loopback, that lives in a folder and runs as this user."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import support

# The node claims this hardware whatever the machine has, so its tasks are not bound to CPUs.
NODE = support.machine(cores=16, gpus=4)
DAEMONS = ("munged", "slurmctld", "slurmd")
_SEARCHED = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
_SETTINGS = """\
ClusterName=conformance
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
GresTypes=gpu
MpiDefault=none
MailProg=/bin/true
NodeName=localhost NodeAddr=127.0.0.1 Sockets=1 CoresPerSocket=16 ThreadsPerCore=1 Gres=gpu:4
PartitionName=all Nodes=localhost Default=YES State=UP
"""


def is_installed():
    return all(shutil.which(name, path=_SEARCHED) for name in DAEMONS)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@contextmanager
def running(folder):
    """Yields the variables that lead Slurm's commands to it."""
    ports, user = (free_port(), free_port()), getpass.getuser()
    (folder / "slurm.conf").write_text(_SETTINGS.format(folder=folder, ports=ports, user=user))
    # Any files will do as the GPUs' devices.
    (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-3]\n")
    for index in range(NODE.gpus):
        (folder / f"gpu{index}").symlink_to(os.devnull)
    (folder / "munge.key").touch(0o600)
    (folder / "munge.key").write_bytes(os.urandom(128))
    variables = {"SLURM_CONF": str(folder / "slurm.conf")}
    environment = {"PATH": _SEARCHED, **variables}
    munged = ["munged", "--foreground", "--force", f"--socket={folder}/munge.socket"]
    munged += [f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed")]
    with ExitStack() as stack, open(folder / "daemons.log", "w") as log:
        for command in (munged, ["slurmctld", "-D"], ["slurmd", "-D", "-N", "localhost"]):
            daemon = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
            stack.callback(daemon.wait)
            stack.callback(daemon.terminate)
            _wait_until((folder / "munge.socket").exists, folder)
        _wait_until(lambda: "idle" in _answer("sinfo", variables), folder)
        yield variables


def wait_for_jobs(variables):
    _wait_until(lambda: not _answer("squeue", variables), Path(variables["SLURM_CONF"]).parent)


def _answer(command, variables):
    environment = {"PATH": _SEARCHED, **variables}
    return subprocess.run([command, "-h"], env=environment, capture_output=True, text=True).stdout


def _wait_until(holds, folder):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline, (folder / "daemons.log").read_text()
        time.sleep(0.2)
